"""COCO-Text, and TextOCR, which follows its layout."""

from collections import defaultdict

import msgspec

from srsts_jax.data.formats.pairing import ImageFinder, Splits
from srsts_jax.data.records import UNREADABLE, Annotation, Record, corners, stated_size


class _Word(msgspec.Struct):
    image_id: int | str
    utf8_string: str = ""
    legibility: str | None = None  # TextOCR has none, and writes "." for an unreadable word
    mask: list[float] = []
    polygon: list[float] = []  # COCO-Text's first version
    points: list[float] = []  # TextOCR
    bbox: tuple[float, float, float, float] | None = None


class _Image(msgspec.Struct):
    file_name: str = ""
    filename: str = ""
    set: str = ""
    width: float | None = None
    height: float | None = None


class _File(msgspec.Struct):
    imgs: dict[str, _Image]
    anns: dict[str, _Word]


def read(text: str, find: ImageFinder) -> Splits:
    file = msgspec.json.decode(text, type=_File)
    words = defaultdict(list)
    for key, word in file.anns.items():
        if str(word.image_id) not in file.imgs:
            raise ValueError(f"annotation {key} is for image {word.image_id}, which is not listed")
        words[str(word.image_id)].append(_word(word))
    splits = defaultdict(list)
    for key, image in file.imgs.items():
        path, size = find(image.file_name or image.filename or key), (image.width, image.height)
        splits[image.set].append(Record(path, tuple(words[key]), size=stated_size(*size)))
    return dict(splits)


def _word(word: _Word) -> Annotation:
    polygon = word.mask or word.polygon or word.points
    if not polygon and word.bbox:
        left, top, width, height = word.bbox
        polygon = corners(left, top, left + width, top + height)
    legible = word.legibility == "legible" if word.legibility else word.utf8_string != "."
    return Annotation.of(polygon, word.utf8_string if legible and word.utf8_string else UNREADABLE)
