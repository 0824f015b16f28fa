"""The one record type into which every annotation format is read."""

import io
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from srsts_jax.errors import InputError
from srsts_jax.images import decoded

UNREADABLE = "###"
UNKNOWN = "\ufffd"  # stands for a character that the file does not give
_FEWEST_TO_SPLIT = 5
Split = Literal["all", "train", "validation"]


@dataclass(frozen=True, eq=False)
class Annotation:
    polygon: np.ndarray  # [vertices, 2], as the file has them
    text: str  # empty where only the outline is known
    heading: np.ndarray | None = None  # from the word's start to its end, where the file says
    score: float | None = None  # of a prediction
    probabilities: np.ndarray | None = None  # of a prediction: [its characters, the alphabet's]
    script: str | None = None  # such as "Latin", where the file says

    @classmethod
    def of(cls, coordinates: Any, text: str, **details: Any) -> Annotation:
        """From a file's numbers, flat or in pairs. Raises ValueError if they make no polygon."""
        polygon = np.array(coordinates, float)
        if not polygon.size or polygon.size % 2 or not np.isfinite(polygon).all():
            raise ValueError("expected coordinates in pairs of x and y")
        text = unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " ").strip())
        return cls(polygon.reshape(-1, 2), text, **details)

    @property
    def readable(self) -> bool:
        return self.text != UNREADABLE

    @property
    def pointed(self) -> bool:
        """Whether it is a text and a point in the middle of it, with no outline."""
        return self.readable and len(self.polygon) == 1


def corners(x1: float, y1: float, x2: float, y2: float) -> list[float]:
    """The coordinates of the upright box with these opposite corners, clockwise from top left."""
    (left, right), (top, bottom) = sorted((x1, x2)), sorted((y1, y2))
    return [left, top, right, top, right, bottom, left, bottom]


def stated_size(width: float | None, height: float | None) -> tuple[int, int] | None:
    return (round(width), round(height)) if width and height else None


@dataclass(frozen=True, eq=False)
class Record:
    image: Path
    words: tuple[Annotation, ...]
    upright: bool = False  # whether the polygons fit the image after its EXIF rotation
    size: tuple[int, int] | None = None  # the width and height that the truth says it has
    embedded: Callable[[], bytes] | None = None  # gives the file, if `image` is only a name

    @property
    def has_image(self) -> bool:
        return self.embedded is not None or self.image.is_file()

    def encoded(self) -> bytes:
        """The image's file."""
        try:
            return self.embedded() if self.embedded else self.image.read_bytes()
        except OSError as error:
            raise InputError(f"{self.image}: {error.strerror or 'cannot be read'}") from None

    def pixels(self) -> np.ndarray:
        """The image in the frame of its polygons. A stated size overrules `upright`."""
        file = self.encoded()
        for upright in (self.upright, not self.upright):
            pixels = decoded(io.BytesIO(file), upright, self.image)
            if self.size in (None, pixels.shape[1::-1]):
                return pixels
        raise InputError(
            "{}: it is {} x {}, but was annotated at {} x {}".format(
                self.image, *pixels.shape[1::-1], *self.size or ()
            )
        )


class LazyRecords(Sequence[Record]):
    """A large set, whose records are made only when asked for."""

    def __init__(
        self, stems: Sequence[str], read: Callable[[int], Record], numbers: Any = None
    ) -> None:
        self._stems, self._read = stems, read
        self._numbers = np.arange(len(stems)) if numbers is None else numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer):
            return self._read(int(self._numbers[index]))
        return LazyRecords(self._stems, self._read, self._numbers[index])

    def stems(self) -> list[str]:
        return [self._stems[number] for number in self._numbers.tolist()]


def select(
    records: Sequence[Record], split: Split, validation: float, part: tuple[float, float] = (0, 1)
) -> Sequence[Record]:
    """A photo's side of the split depends on its file's stem, so it never changes; only, a set
    of five or more always has one held out.

    The stem also gives its place from 0 to 1, by which `part` takes a share of the photos.
    """
    lazy = isinstance(records, LazyRecords)
    stems = records.stems() if lazy else [one.image.stem for one in records]  # type: ignore[attr-defined]
    hashes = np.array([zlib.crc32(stem.encode(errors="replace")) for stem in stems], np.int64)
    place = hashes % 1009 / 1009
    chosen = (part[0] <= place) & (place < part[1])
    if split != "all":
        held_out = hashes < validation * 2**32
        if validation and len(hashes) >= _FEWEST_TO_SPLIT:
            held_out[hashes.argmin()] = True
        chosen &= held_out == (split == "validation")
    numbers: Any = np.flatnonzero(chosen)
    return records[numbers] if lazy else [records[number] for number in numbers]
