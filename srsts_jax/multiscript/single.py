"""Makes single-script photos, by painting out the words of the other scripts."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from srsts_jax import geometry
from srsts_jax.data.formats.jsonl import Picture, write_set
from srsts_jax.data.records import Annotation, Record
from srsts_jax.words import as_points
from srsts_jax.writing import NO_SCRIPT

_RIM = 2  # pixels beyond an outline that are painted out too


def concealed(record: Record, script: str) -> tuple[np.ndarray, list[Annotation]]:
    """The photo and its remaining words. Where outlines overlap, a remaining word stays whole."""
    pixels = record.pixels()
    stays = [
        word.script == script or (not word.readable and word.script in (None, *NO_SCRIPT))
        for word in record.words
    ]
    masks = np.zeros((2, *pixels.shape[:2]), np.uint8)
    for word, own in zip(record.words, stays, strict=True):
        geometry.fill(masks[int(own)], word.polygon, 1)
    hidden = cv2.dilate(masks[0], np.ones((2 * _RIM + 1,) * 2, np.uint8)) & (1 - masks[1])
    kept = [word for word, own in zip(record.words, stays, strict=True) if own]
    return cv2.inpaint(pixels, hidden, 2, cv2.INPAINT_TELEA), kept


def write_single_script(folder: Path, records: Iterable[Record], script: str) -> None:
    """Photos keep their stems, so each is on one side of the validation split in every set."""

    def picture(record: Record) -> Picture:
        pixels, words = concealed(record, script)
        return (
            record.image.stem,
            pixels,
            [
                {"text": one.text, "polygon": as_points(one.polygon), "script": one.script}
                for one in words
            ],
        )

    write_set(folder, map(picture, records))
