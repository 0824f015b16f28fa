"""Formats that are one JSON document: tells them apart by their keys."""

from pathlib import Path
from typing import Any

import msgspec

from srsts_jax.data.formats import art, bezier, cocotext, labelme, mmocr
from srsts_jax.data.formats.pairing import ImageFinder, Splits
from srsts_jax.errors import InputError
from srsts_jax.textfiles import parse_document

_READERS: dict[str, Any] = {
    "shapes": labelme,
    "data_list": mmocr,
    "annotations": bezier,
    "anns": cocotext,
}


def read(path: Path) -> Splits:
    def parse(text: str) -> Splits:
        values = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        reader = next((_READERS[key] for key in _READERS if key in values), None)
        if reader is None and not all(memoryview(one)[:1] == b"[" for one in values.values()):
            raise InputError(f"{path}: not an annotation file in a known format")
        return (reader or art).read(text, ImageFinder(path))

    return parse_document(path, parse)
