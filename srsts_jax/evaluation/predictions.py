"""Reading any system's predictions, and writing a competition submission."""

import re
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np

from srsts_jax.data.formats import jsonl, lines
from srsts_jax.data.records import Annotation, Record
from srsts_jax.errors import InputError
from srsts_jax.evaluation.protocols import Protocol
from srsts_jax.evaluation.scoring import Predictions, Score, image_names
from srsts_jax.geometry import signed_area
from srsts_jax.textfiles import files_by_image, is_bundle, parse_lines


def read_predictions(path: Path, records: Sequence[Record], protocol: Protocol) -> Predictions:
    """From JSON Lines, or a folder or zip file of `res_NAME.txt`."""
    if is_bundle(path):
        parse = partial(lines.parse_word, quad=_all_quads(records), has_text=protocol.reads)
        files = files_by_image(path, image_names(records))
        return {name: parse_lines(file, parse) for name, file in files.items()}
    predictions = {}
    for image, words in parse_lines(path, jsonl.parse_line):
        name = PureWindowsPath(image).stem  # which takes either kind of slash
        if name in predictions:
            raise InputError(f"{path}: two lines are for {name}")
        predictions[name] = words
    return predictions


def write_submission(path: Path, result: Score) -> None:
    """Whole-number, clockwise vertices; four of them if the truth is all quadrilaterals."""
    quads = _all_quads([outcome.record for outcome in result.outcomes])
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for outcome in result.outcomes:
            rows = [_line(word, quads, result.protocol.reads) for word in outcome.found]
            # A ZipInfo has a fixed date, so equal predictions give equal files.
            member = zipfile.ZipInfo(f"res_{outcome.record.image.stem}.txt")
            archive.writestr(member, "".join(rows), zipfile.ZIP_DEFLATED)


def _all_quads(records: Sequence[Record]) -> bool:
    return all(len(word.polygon) == 4 for record in records for word in record.words)


def _line(word: Annotation, quad: bool, with_text: bool) -> str:
    polygon = (_enclosing_quad(word.polygon) if quad else word.polygon).astype(int)
    fields = list(map(str, (polygon if signed_area(polygon) >= 0 else polygon[::-1]).ravel()))
    if with_text:
        escaped = '"' + re.sub(r'["\\]', r"\\\g<0>", word.text) + '"'
        fields.append(escaped if word.text.startswith('"') or "," in word.text else word.text)
    return ",".join(fields) + "\r\n"


def _enclosing_quad(polygon: np.ndarray) -> np.ndarray:
    hull = cv2.convexHull(polygon.astype(np.float32))
    quad = cv2.approxPolyN(hull, 4).reshape(-1, 2) if len(hull) >= 4 else hull
    return quad if len(quad) == 4 else cv2.boxPoints(cv2.minAreaRect(hull))
