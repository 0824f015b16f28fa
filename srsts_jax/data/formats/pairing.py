"""Finds the image that an annotation file means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath

from srsts_jax.data.records import Record
from srsts_jax.errors import InputError
from srsts_jax.images import SUFFIXES, images_under

Splits = Mapping[str, Sequence[Record]]  # a set with no splits has the one key ""

_TRUTH_FOLDER = re.compile(r"annot|label|truth|(^|_)(gt|anns?)($|_)", re.IGNORECASE)


def same_name(name: str) -> str:
    """macOS stores an accent apart from its letter; other systems store them as one."""
    return unicodedata.normalize("NFC", name)


def stem_of(name: str) -> str:
    """Of a path with either kind of slash, which may lack its extension."""
    path = PureWindowsPath(same_name(name))
    return path.stem if path.suffix.lower() in SUFFIXES else path.name


class ImageFinder:
    """Looks beside the file, then by stem under its folder; or, if that folder is named as one
    for annotations, under the folder above.
    """

    def __init__(self, truth: Path) -> None:
        self.truth = truth

    def __call__(self, name: str) -> Path:
        """A path that does not exist, if nothing is found: scoring needs no images."""
        beside = self.truth.parent / name.replace("\\", "/")
        if beside.is_file():
            return beside
        candidates = self._by_stem.get(stem_of(name))
        if not candidates:
            named = beside.suffix.lower() in SUFFIXES
            return beside if named else beside.with_name(f"{beside.name}.jpg")
        ranked = sorted(((self._fit(path, name), path) for path in candidates), reverse=True)
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
            raise InputError(f"{self.truth}: {name} may be {ranked[0][1]} or {ranked[1][1]}")
        return ranked[0][1]

    @cached_property
    def _root(self) -> Path:
        folder = self.truth.absolute().parent
        return folder.parent if _TRUTH_FOLDER.search(folder.name) else self.truth.parent

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for path in images_under(self._root):
            paths[same_name(path.stem)].append(path)
        return paths

    def _fit(self, path: Path, name: str) -> tuple[list[bool], int]:
        """The folders in the name count first, then `train`, `val` or `test` in the file's name."""
        wanted, parts = PureWindowsPath(same_name(name)).parts, path.relative_to(self._root).parts
        agreeing = [same_name(a) == b for a, b in zip(parts[-2::-1], wanted[-2::-1], strict=False)]
        words = re.findall("train|val|test", self.truth.stem.lower())
        folders = "/".join(parts[:-1]).lower()
        return [*agreeing, *[False] * len(wanted)][: len(wanted)], sum(map(folders.count, words))
