"""A spotted word, and its form in JSON Lines."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Point = tuple[float, float]


@dataclass(frozen=True)
class Word:
    """Coordinates are (x, y) in the pixels of the image as a viewer shows it."""

    text: str
    score: float  # 0 to 1
    polygon: list[Point]  # clockwise on screen
    anchor: Point
    points: list[Point]  # where the text was read, in reading direction

    @property
    def label(self) -> str:
        return self.text


@dataclass(frozen=True)
class ScriptWord:
    """A word, or a line of Chinese or Japanese, whose script is known but not its text."""

    script: str
    score: float  # 0 to 1, for both the outline and the script
    polygon: list[Point]  # four corners, clockwise on screen

    @property
    def label(self) -> str:
        return self.script


def as_points(array: np.ndarray) -> list[Point]:
    """To a tenth of a pixel."""
    return [(x, y) for x, y in array.astype(float).round(1).tolist()]


def json_line(image: str, width: int, height: int, words: Iterable[Mapping[str, Any]]) -> bytes:
    line = {"image": image, "width": width, "height": height, "words": list(words)}
    return json.dumps(line, separators=(",", ":")).encode() + b"\n"
