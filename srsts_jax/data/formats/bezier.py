"""ABCNet's JSON: a cubic curve along each word's top and one back along its bottom."""

import string

import msgspec
import numpy as np

from srsts_jax.alphabet import PRINTABLE
from srsts_jax.data.formats.pairing import ImageFinder, Splits
from srsts_jax.data.records import UNKNOWN, UNREADABLE, Annotation, Record, stated_size

_DEEPSOLO = string.ascii_lowercase + string.digits
_T = np.linspace(0, 1, 10)[:, None]
_BERNSTEIN = np.array([1, 3, 3, 1]) * _T ** np.arange(4) * (1 - _T) ** np.arange(4)[::-1]


class _Word(msgspec.Struct):
    image_id: int | str
    bezier_pts: list[float]
    rec: list[int]  # indices into the characters; the next is an unknown one, and the next pads
    iscrowd: int = 0


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _File(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Word]


def read(text: str, find: ImageFinder) -> Splits:
    file = msgspec.json.decode(text, type=_File)
    highest = max((max(word.rec, default=0) for word in file.annotations), default=0)
    characters = PRINTABLE if highest > len(_DEEPSOLO) + 1 else _DEEPSOLO
    words: dict[int | str, list[Annotation]] = {image.id: [] for image in file.images}
    for index, word in enumerate(file.annotations):
        try:
            if word.image_id not in words:
                raise ValueError(f"image {word.image_id} is not listed")
            words[word.image_id].append(_word(word, characters))
        except ValueError as error:
            raise ValueError(f"{error} - at `$.annotations[{index}]`") from None
    return {
        "": [
            Record(
                find(image.file_name),
                tuple(words[image.id]),
                size=stated_size(image.width, image.height),
            )
            for image in file.images
        ]
    }


def _word(word: _Word, characters: str) -> Annotation:
    if len(word.bezier_pts) != 16:
        raise ValueError("expected 16 numbers in bezier_pts")
    if not all(0 <= number <= len(characters) + 1 for number in word.rec):
        raise ValueError("rec has a class that is not in the 96 or the 37 of ABCNet and DeepSolo")
    table = [*characters, UNKNOWN, ""]
    text = "".join(table[number] for number in word.rec)
    top, bottom = _BERNSTEIN @ np.reshape(word.bezier_pts, (2, 4, 2))
    return Annotation.of(
        [top, bottom],
        UNREADABLE if word.iscrowd or not text.strip(UNKNOWN + " ") else text,
        heading=top[-1] - top[0] + bottom[0] - bottom[-1],
    )
