"""The one record type into which every annotation format is read."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from srsts_jax.images import as_rgb

UNREADABLE = "###"
Split = Literal["all", "train", "validation"]


@dataclass(frozen=True, eq=False)
class Annotation:
    polygon: np.ndarray  # [vertices, 2], as the file has them
    text: str
    heading: np.ndarray | None = None  # from the word's start to its end, where the file says
    score: float | None = None  # of a prediction
    probabilities: np.ndarray | None = None  # of a prediction: [its characters, the alphabet's]

    @property
    def readable(self) -> bool:
        return self.text != UNREADABLE


@dataclass(frozen=True, eq=False)
class Record:
    image: Path
    words: tuple[Annotation, ...]
    upright: bool = False  # whether the polygons fit the image after its EXIF rotation

    def pixels(self) -> np.ndarray:
        """The image in the frame of its polygons."""
        return as_rgb(self.image, self.upright)


def select(records: list[Record], split: Split, validation: float) -> list[Record]:
    """A photo's side of the split depends on its file's stem alone, so it never changes."""
    return [
        record
        for record in records
        if split == "all"
        or (zlib.crc32(record.image.stem.encode()) < validation * 2**32) == (split == "validation")
    ]
