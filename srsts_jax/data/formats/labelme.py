"""LabelMe: a JSON file for each image, in which a shape's label is its text."""

import re
from pathlib import Path

import msgspec

from srsts_jax.data.formats.pairing import ImageFinder, Splits
from srsts_jax.data.records import Annotation, Record, corners, stated_size
from srsts_jax.textfiles import opening
from srsts_jax.words import Point


class _Shape(msgspec.Struct):
    label: str
    points: list[Point]
    shape_type: str | None = None
    description: str | None = None


class _File(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: str = ""
    image_width: float | None = None
    image_height: float | None = None


def recognises(path: Path) -> bool:
    keys = '"(shapes|imagePath|imageData)"'
    return path.suffix.lower() == ".json" and bool(re.search(keys, opening(path)))


def read(text: str, find: ImageFinder) -> Splits:
    return {"": [record(text, find(msgspec.json.decode(text, type=_File).image_path))]}


def record(text: str, image: Path) -> Record:
    file = msgspec.json.decode(text, type=_File)
    words = tuple(map(_word, file.shapes))
    return Record(image, words, upright=True, size=stated_size(file.image_width, file.image_height))


def _word(shape: _Shape) -> Annotation:
    if shape.shape_type not in (None, "polygon", "rectangle", "point", "rotation"):
        raise ValueError(
            f"{shape.label!r} is a {shape.shape_type}: use a polygon, a rectangle or a point"
        )
    # Some tools label every shape with its class, and put the transcript in the description.
    text = shape.description if shape.label == "text" and shape.description else shape.label
    points = shape.points
    return Annotation.of(corners(*points[0], *points[1]) if len(points) == 2 else points, text)
