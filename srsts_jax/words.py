"""A spotted word, and its form in JSON Lines."""

import json
from dataclasses import dataclass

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


def as_points(array: np.ndarray) -> list[Point]:
    """To a tenth of a pixel."""
    return [(x, y) for x, y in array.astype(float).round(1).tolist()]


def json_line(image: str, width: int, height: int, words: list[Word]) -> bytes:
    line = {"image": image, "width": width, "height": height, "words": [*map(vars, words)]}
    return json.dumps(line, separators=(",", ":")).encode() + b"\n"
