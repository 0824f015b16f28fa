"""Picks tensors out of a tree of variables by their paths."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from flax.traverse_util import flatten_dict

from srsts_jax.errors import InputError

Patterns = str | Iterable[str]

_COLLECTIONS = ("params/", "batch_stats/")


def flat(tree: Mapping[str, Any]) -> dict[str, Any]:
    return flatten_dict(dict(tree), sep="/")


def matches(path: str, pattern: str) -> bool:
    """A pattern names a tensor or a module above it, with or without the collection in front."""
    names = [path, path.partition("/")[2]] if path.startswith(_COLLECTIONS) else [path]
    return any(fnmatchcase(f"{name}/", f"{pattern.rstrip('/')}/*") for name in names) or any(
        fnmatchcase(name, pattern) for name in names
    )


def matching(paths: Iterable[str], patterns: Patterns) -> set[str]:
    """A pattern that matches nothing is an error."""
    paths, found = list(paths), set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        own = {path for path in paths if matches(path, pattern)}
        if not own:
            raise InputError(f"no tensor's path matches {pattern!r}; paths are like {paths[-1]}")
        found |= own
    return found
