"""The JSON Lines that `srsts spot` and `srsts synth` write."""

import re
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from srsts_jax.data.formats.pairing import ImageFinder
from srsts_jax.data.records import Annotation, Record
from srsts_jax.textfiles import opening, parse_lines
from srsts_jax.words import Point

TRUTH_FILE = "truth.jsonl"


class _Word(msgspec.Struct):
    text: str
    polygon: Annotated[list[Point], msgspec.Meta(min_length=1)]
    points: list[Point] = []
    score: float | None = None
    script: str | None = None


class _Line(msgspec.Struct):
    image: str
    words: list[_Word]


def recognises(path: Path) -> bool:
    named = path.suffix.lower() in (".jsonl", ".ndjson")
    return named or bool(re.match(r'\{\s*"(image|words|width|height)"\s*:', opening(path)))


def read(path: Path) -> list[Record]:
    """A relative image path is looked for beside the file, then in the current folder."""
    find = ImageFinder(path)

    def located(image: str) -> Path:
        here = not (path.parent / image).exists() and Path(image).exists()
        return Path(image) if here else find(image)

    lines = parse_lines(path, parse_line)
    return [Record(located(image), words, upright=True) for image, words in lines]


def parse_line(text: str) -> tuple[str, tuple[Annotation, ...]]:
    line = msgspec.json.decode(text, type=_Line)
    return line.image, tuple(
        Annotation.of(
            word.polygon,
            word.text,
            heading=np.subtract(word.points[-1], word.points[0]) if len(word.points) > 1 else None,
            score=word.score,
            script=word.script,
        )
        for word in line.words
    )
