"""The JSON Lines that `srsts spot` and `srsts synth` write."""

from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from srsts_jax.data.records import Annotation, Record
from srsts_jax.textfiles import parse_lines
from srsts_jax.words import Point

TRUTH_FILE = "truth.jsonl"


class _Word(msgspec.Struct):
    text: str
    polygon: Annotated[list[Point], msgspec.Meta(min_length=1)]
    points: list[Point] = []
    score: float | None = None


class _Line(msgspec.Struct):
    image: str
    words: list[_Word]


def read(path: Path) -> list[Record]:
    """A relative image path is looked for beside the file, then in the current folder."""
    return [
        Record(beside if beside.exists() else Path(image), words, upright=True)
        for image, words in parse_lines(path, parse_line)
        for beside in [path.parent / image]
    ]


def parse_line(text: str) -> tuple[str, tuple[Annotation, ...]]:
    line = msgspec.json.decode(text, type=_Line)
    return line.image, tuple(
        Annotation(
            np.array(word.polygon),
            word.text,
            np.subtract(word.points[-1], word.points[0]) if len(word.points) > 1 else None,
            word.score,
        )
        for word in line.words
    )
