"""MATLAB files: Total-Text's, one for each image, and SynthText's `gt.mat`."""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from srsts_jax.data.formats.lines import total_text_word
from srsts_jax.data.formats.pairing import ImageFinder, stem_of
from srsts_jax.data.records import Annotation, LazyRecords, Record
from srsts_jax.errors import InputError

SYNTHTEXT_FILE = "gt.mat"
_SYNTHTEXT_VARIABLES = ("imnames", "wordBB", "txt")


def is_synthtext(path: Path) -> bool:
    from scipy.io import whosmat

    if path.name.lower() == SYNTHTEXT_FILE:  # listing the real one's variables is slow
        return True
    return any(name == "wordBB" for name, _, _ in _opened(path, whosmat))


def read_total_text(path: Path) -> tuple[Annotation, ...]:
    variables = _variables(path, ("polygt", "gt"))
    if not variables:
        raise InputError(f"{path}: not Total-Text's truth: it has no variable polygt")
    words = []
    for number, row in enumerate(variables[0], 1):
        try:
            _, x, _, y, text, *_ = row
            words.append(total_text_word(x.ravel(), y.ravel(), "".join(text.ravel())))
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    return tuple(words)


def read_synthtext(path: Path) -> LazyRecords:
    variables = _variables(path, _SYNTHTEXT_VARIABLES)
    if len(variables) < 3 or len({variable.size for variable in variables}) > 1:
        raise InputError(f"{path}: expected imnames, wordBB and txt, with an entry for each image")
    names = ["".join(np.ravel(name)).replace("\\", "/") for name in variables[0].ravel()]
    boxes, texts = variables[1].ravel(), [" ".join(np.ravel(one)) for one in variables[2].ravel()]
    return LazyRecords(
        [*map(stem_of, names)], partial(_synthtext, ImageFinder(path), names, boxes, texts)
    )


def _synthtext(
    find: ImageFinder, names: list[str], boxes: Any, texts: list[str], number: int
) -> Record:
    """`wordBB` is [2, 4, words], without its last axis if there is one word."""
    words = texts[number].split()
    try:
        if boxes[number].size != 8 * len(words):
            raise ValueError(f"{boxes[number].size // 8} boxes for {len(words)} words")
        quads = boxes[number].reshape(2, 4, len(words)).T
        return Record(
            find(names[number]),
            tuple(
                Annotation.of(quad, word, heading=quad[1] - quad[0])
                for quad, word in zip(quads, words, strict=True)
            ),
        )
    except ValueError as error:
        raise InputError(f"{find.truth}, {names[number]}: {error}") from None


def _variables(path: Path, names: tuple[str, ...]) -> list[np.ndarray]:
    from scipy.io import loadmat

    found = _opened(path, partial(loadmat, variable_names=names))
    return [found[name] for name in names if name in found]


def _opened(path: Path, read: Callable[[Any], Any]) -> Any:
    from scipy.io.matlab import MatReadError

    try:
        with path.open("rb") as file:
            return read(file)
    except (
        MatReadError,
        NotImplementedError,
        IndexError,
        OSError,
        TypeError,
        ValueError,
        zlib.error,
    ) as error:
        raise InputError(f"{path}: not a MATLAB file of version 7 or older ({error})") from None
