"""Recognises a data set's format and reads it into records."""

from pathlib import Path

from srsts_jax.data.formats import competition, jsonl
from srsts_jax.data.records import Record
from srsts_jax.errors import InputError


def read_records(path: str | Path) -> list[Record]:
    """Reads a folder of images with one truth file each, or `srsts`'s own JSON Lines."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_file():
        return jsonl.read(path)
    if (path / jsonl.TRUTH_FILE).is_file():
        return jsonl.read(path / jsonl.TRUTH_FILE)
    return competition.read(path)
