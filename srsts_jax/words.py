"""A spotted word, and its form in JSON Lines."""

from dataclasses import dataclass

import msgspec

Point = tuple[float, float]


@dataclass(frozen=True)
class Word:
    """Coordinates are (x, y) in the pixels of the image as a viewer shows it."""

    text: str
    score: float  # 0 to 1
    polygon: list[Point]  # clockwise on screen
    anchor: Point
    points: list[Point]  # where the text was read, in reading direction


def json_line(image: str, width: int, height: int, words: list[Word]) -> str:
    line = {"image": image, "width": width, "height": height, "words": words}
    return msgspec.json.encode(line).decode() + "\n"
