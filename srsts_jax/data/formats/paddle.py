"""PaddleOCR and PPOCRLabel: a line for each image, with its path, a tab and a JSON list."""

import csv
import re
from pathlib import Path

import msgspec

from srsts_jax.data.formats.pairing import ImageFinder
from srsts_jax.data.records import UNREADABLE, Annotation, Record
from srsts_jax.textfiles import opening, parse_lines
from srsts_jax.words import Point

_LINE = re.compile(r'\s*([^\t{]+?\.\w+)\s+("?\[\s*[{\]].*)')


class _Word(msgspec.Struct):
    transcription: str
    points: list[Point]
    difficult: bool = False


def recognises(path: Path) -> bool:
    return path.suffix.lower() in (".txt", ".tsv") and bool(_LINE.match(opening(path)))


def read(path: Path) -> list[Record]:
    find = ImageFinder(path)
    return [Record(find(name), words, upright=True) for name, words in parse_lines(path, _parsed)]


def _parsed(line: str) -> tuple[str, tuple[Annotation, ...]]:
    if not (match := _LINE.match(line)):
        raise ValueError("expected an image's path, a tab and a JSON list")
    # A spreadsheet puts quotes around the list, and doubles those inside it.
    listed = next(csv.reader([match[2]]))[0] if match[2][0] == '"' else match[2]
    return match[1], tuple(
        Annotation.of(word.points, UNREADABLE if ignored else word.transcription)
        for word in msgspec.json.decode(listed, type=list[_Word])
        for ignored in [word.difficult or word.transcription == "*"]
    )
