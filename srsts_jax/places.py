"""Paths that may be in a bucket, such as `gs://bucket/runs/a`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, cast

from srsts_jax.errors import InputError


def is_remote(name: str | os.PathLike[str]) -> bool:
    return "://" in str(name)


def place(name: str | os.PathLike[str]) -> Path:
    """A remote one is a `UPath`, which has `Path`'s methods but cannot be given to `open`."""
    if not is_remote(name):
        return Path(name)
    from upath import UPath

    try:
        path = UPath(str(name))
        _ = path.fs
    except ImportError:
        raise InputError(f"{name}: `gs://` paths need gcsfs: install the extra `cloud`") from None
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    return cast(Path, path)


def files_under(folder: Path) -> list[Path]:
    """The files at any depth, sorted, leaving out hidden files and folders."""
    walk = cast(Any, folder).fs.walk(cast(Any, folder).path) if is_remote(folder) else _walk(folder)
    root, files = None, []
    for parent, folders, names in walk:
        root = parent if root is None else root
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        inside = folder.joinpath(*PurePath(parent).relative_to(root).parts)
        files += [inside / name for name in names if name and not name.startswith(".")]
    return sorted(files)


def _walk(folder: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """It follows links, since data sets are often put together from them, but none twice."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders.sort()
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
        else:
            seen.add(real)
            yield parent, folders, names


def write_whole(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, even after a crash or on a full disk."""
    if is_remote(path):
        path.write_bytes(content)
        return
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def local_copy(path: Path) -> Iterator[Path]:
    """The file itself, unless it is remote."""
    if not is_remote(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "copy")).write_bytes(path.read_bytes())
        yield copy
