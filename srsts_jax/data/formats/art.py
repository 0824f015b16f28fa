"""ICDAR 2019 ArT, and LSVT: a list of words under each image's stem."""

import msgspec

from srsts_jax.data.formats.pairing import ImageFinder, Splits
from srsts_jax.data.records import UNREADABLE, Annotation, Record
from srsts_jax.words import Point


class _Word(msgspec.Struct):
    points: list[Point]
    transcription: str = ""
    illegibility: bool = False
    language: str | None = None


def read(text: str, find: ImageFinder) -> Splits:
    images = msgspec.json.decode(text, type=dict[str, list[_Word]])
    return {"": [Record(find(stem), tuple(map(_word, words))) for stem, words in images.items()]}


def _word(word: _Word) -> Annotation:
    text = UNREADABLE if word.illegibility else word.transcription
    return Annotation.of(word.points, text, script=word.language)
