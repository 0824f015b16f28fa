"""The JSON Lines that `srsts spot` and `srsts synth` write."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from PIL import Image

from srsts_jax.data.formats.pairing import ImageFinder
from srsts_jax.data.records import Annotation, Record, stated_size
from srsts_jax.textfiles import opening, parse_lines
from srsts_jax.words import Point, json_line

TRUTH_FILE = "truth.jsonl"

Picture = tuple[str, np.ndarray, list[dict[str, Any]]]  # its stem, pixels and words


class _Word(msgspec.Struct):
    polygon: Annotated[list[Point], msgspec.Meta(min_length=1)]
    text: str | None = None
    points: list[Point] = []
    score: float | None = None
    script: str | None = None

    def __post_init__(self) -> None:
        if self.text is None and self.script is None:
            raise ValueError("a word needs its `text`, or else its `script`")


class _Line(msgspec.Struct):
    image: str
    words: list[_Word]
    width: float | None = None
    height: float | None = None


def recognises(path: Path) -> bool:
    named = path.suffix.lower() in (".jsonl", ".ndjson")
    return named or bool(re.match(r'\{\s*"(image|words|width|height)"\s*:', opening(path)))


def read(path: Path) -> list[Record]:
    """A relative image path is looked for beside the file, then in the current folder."""
    find = ImageFinder(path)

    def located(image: str) -> Path:
        here = not (path.parent / image).exists() and Path(image).exists()
        return Path(image) if here else find(image)

    def record(text: str) -> Record:
        line = msgspec.json.decode(text, type=_Line)
        return Record(located(line.image), _words(line), True, stated_size(line.width, line.height))

    return parse_lines(path, record)


def write_set(folder: Path, pictures: Iterable[Picture]) -> None:
    """The truth file comes last, and whole."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    unfinished = folder / f"{TRUTH_FILE}.unfinished"
    with unfinished.open("wb") as truth:
        for stem, pixels, words in pictures:
            name = f"images/{stem}.jpg"
            Image.fromarray(pixels).save(folder / name, quality=95)
            truth.write(json_line(name, pixels.shape[1], pixels.shape[0], words))
    unfinished.replace(folder / TRUTH_FILE)


def parse_line(text: str) -> tuple[str, tuple[Annotation, ...]]:
    line = msgspec.json.decode(text, type=_Line)
    return line.image, _words(line)


def _words(line: _Line) -> tuple[Annotation, ...]:
    return tuple(
        Annotation.of(
            word.polygon,
            word.text or "",
            heading=np.subtract(word.points[-1], word.points[0]) if len(word.points) > 1 else None,
            score=word.score,
            script=word.script,
        )
        for word in line.words
    )
