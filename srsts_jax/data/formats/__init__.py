"""Recognises a data set's format and reads it into records."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from srsts_jax.data.formats import built, documents, jsonl, matlab, paddle, per_image
from srsts_jax.data.formats.pairing import Splits
from srsts_jax.data.records import Record
from srsts_jax.errors import InputError
from srsts_jax.places import files_under, place


def read_records(data: str | os.PathLike[str], preferred: str | None = None) -> Sequence[Record]:
    """Reads a folder, an annotation file or a TFDS name. docs/own_data.md lists the formats.

    Of a set with several splits it reads the one named, as in `DATA@SPLIT`, or else the
    `preferred` one, or with no preference all of them.
    """
    name, split = str(data), None
    if not place(name).exists() and (named := re.fullmatch(r"(.+)@(\w+)", name)):
        name, split = named.groups()
    splits = _splits(name)
    for records in splits.values():
        _refuse_repeats(name, records)
    if split is None and len(splits) == 1:
        return next(iter(splits.values()))
    if (split or preferred) is None:
        return [record for records in splits.values() for record in records]
    if (split or preferred) not in splits:
        choices = " or ".join(f"{name}@{one}" if one else name for one in splits)
        raise InputError(f"{name} has no {split or preferred} split: ask for {choices}")
    return splits[split or preferred or ""]


def _refuse_repeats(name: str, records: Sequence[Record]) -> None:
    """A missing photo's words would otherwise go onto another of the same name."""
    counts = Counter(record.image for record in records) if isinstance(records, list) else Counter()
    for image, count in counts.most_common(1):
        if count > 1 and image.exists():
            raise InputError(f"{name}: {count} entries lead to {image}; is another photo missing?")


def _splits(name: str) -> Splits:
    path = place(name)
    if not path.exists():
        return built.read_named(name)
    if not path.is_dir():
        return _read_file(path)
    if (path / built.INFO_FILE).is_file():
        return built.read_folder(path)
    for file in sorted(path.iterdir(), reverse=True):
        if file.name.lower() in (jsonl.TRUTH_FILE, matlab.SYNTHTEXT_FILE):
            return _read_file(file)
    files = files_under(path)
    if per_image.has_truth(files):
        return per_image.read_splits(path, files)
    whole = [file for file in files if _holds_a_set(file)]
    if len(whole) > 1:
        raise InputError(f"{whole[0]} and {whole[1]} may each hold truth: give the file to use")
    return _read_file(whole[0]) if whole else {"": per_image.read(path, files)}


def _holds_a_set(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".jsonl") or paddle.recognises(path)


def _read_file(path: Path) -> Splits:
    if path.suffix.lower() == ".mat":
        if matlab.is_synthtext(path):
            return {"": matlab.read_synthtext(path)}
    elif paddle.recognises(path):
        return {"": paddle.read(path)}
    elif jsonl.recognises(path):
        return {"": jsonl.read(path)}
    elif path.suffix.lower() == ".json":
        return documents.read(path)
    elif path.suffix.lower() != ".txt":
        raise InputError(f"{path}: not an annotation file in a known format")
    return {"": per_image.read_one(path)}
