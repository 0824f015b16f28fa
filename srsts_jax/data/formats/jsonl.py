"""The JSON Lines that `srsts spot` and `srsts synth` write."""

from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from srsts_jax.data.formats.lines import parse_lines
from srsts_jax.data.records import Annotation, Record
from srsts_jax.words import Point

TRUTH_FILE = "truth.jsonl"


class _Word(msgspec.Struct):
    text: str
    polygon: Annotated[list[Point], msgspec.Meta(min_length=3)]
    points: list[Point] = []


class _Line(msgspec.Struct):
    image: str
    words: list[_Word]


def read(path: Path) -> list[Record]:
    """A relative image path is looked for beside the file, then in the current folder."""
    return parse_lines(path, partial(_parse, folder=path.parent))


def _parse(text: str, folder: Path) -> Record:
    line = msgspec.json.decode(text, type=_Line)
    words = tuple(
        Annotation(
            np.array(word.polygon),
            word.text,
            np.subtract(word.points[-1], word.points[0]) if len(word.points) > 1 else None,
        )
        for word in line.words
    )
    beside = folder / line.image
    return Record(beside if beside.exists() else Path(line.image), words, upright=True)
