"""An image in memory with its words: what augmentation works on and labels are made from."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from srsts_jax import geometry


class Transcript(NamedTuple):
    text: str | None  # None: unreadable, or cut by the edge of the image
    omits_punctuation: bool = False
    pointed: bool = False  # only its middle is known, and its ribbon is a guess
    script: str | None = None


@dataclass
class Scene:
    image: np.ndarray  # [H, W, 3] uint8
    ribbons: np.ndarray = field(  # [words, P, 2, 2]
        default_factory=lambda: np.zeros((0, geometry.STATIONS, 2, 2), np.float32)
    )
    transcripts: list[Transcript] = field(default_factory=list)

    @property
    def readable(self) -> np.ndarray:
        """The indices of the words that have a text."""
        return np.flatnonzero([transcript.text is not None for transcript in self.transcripts])

    def add(self, ribbons: np.ndarray, transcripts: list[Transcript]) -> None:
        self.ribbons = np.concatenate([self.ribbons, ribbons], dtype=np.float32)
        self.transcripts = self.transcripts + transcripts

    def paste(self, other: Scene, left: int, top: int) -> None:
        height, width = other.image.shape[:2]
        self.image[top : top + height, left : left + width] = other.image
        self.add(other.ribbons + np.array([left, top]), other.transcripts)
