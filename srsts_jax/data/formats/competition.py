"""The layouts of ICDAR 2015 and Total-Text: for each image, a text file with a word on each line.

`gt_NAME.txt` holds `x1,y1,...,x4,y4,text`, and the text may contain anything.
`poly_gt_NAME.txt` holds any number of vertices, and so may `NAME.txt`.
"""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from srsts_jax.data.records import UNREADABLE, Annotation, Record
from srsts_jax.errors import InputError
from srsts_jax.images import images_under, is_visible
from srsts_jax.textfiles import parse_lines

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?\s*")
_PREFIX = re.compile(r"^(poly_)?gt_", re.IGNORECASE)


def read(folder: Path) -> list[Record]:
    images = _by_name((path.stem, path) for path in images_under(folder))
    truths = _by_name(
        (name, path)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() == ".txt" and is_visible(path, folder)
        for name in [path.stem if path.stem in images else _PREFIX.sub("", path.stem)]
        if name in images or name != path.stem
    )
    if not images and any(is_visible(path, folder) for path in folder.rglob("*.*")):
        raise InputError(f"{folder}: no images found")
    for name, path in (images | truths).items():
        if name not in truths:
            raise InputError(f"{path}: no truth file, such as gt_{name}.txt, under {folder}")
        if name not in images:
            raise InputError(f"{path}: no image named {name} under {folder}")
    return [Record(path, _read_words(truths[name])) for name, path in images.items()]


def _by_name(named: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for name, path in named:
        if paths.setdefault(name, path) != path:
            raise InputError(
                f"{paths[name]} and {path} are both for {name}: use one split's folder"
            )
    return paths


def _read_words(path: Path) -> tuple[Annotation, ...]:
    return tuple(parse_lines(path, partial(parse_word, quad=path.name.lower().startswith("gt_"))))


def parse_word(line: str, quad: bool, has_text: bool = True) -> Annotation:
    """The coordinates are the numbers that open the line, in pairs, short of its last field.

    With `quad` there are eight, so that a text may open with numbers and commas; only twelve or
    more are still taken for a polygon.
    """
    fields = line.split(",")
    numbers = next(
        (i for i, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields)
    )
    count = min(numbers, len(fields) - has_text) // 2 * 2
    if quad and 8 < count < 12:
        count = 8
    text = ",".join(fields[count:]).strip()
    least = 8 if quad else 2 if text == UNREADABLE else 6
    if count < least:
        raise ValueError(f"expected at least {least} coordinates" + ", then the text" * has_text)
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = re.sub(r'\\(["\\])', r"\1", text[1:-1])
    return Annotation(np.array(fields[:count], float).reshape(-1, 2), text)
