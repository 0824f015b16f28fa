"""MMOCR's files for text spotting and, with no texts, for detection."""

import msgspec

from srsts_jax.data.formats.pairing import ImageFinder, Splits
from srsts_jax.data.records import UNREADABLE, Annotation, Record, corners, stated_size


class _Instance(msgspec.Struct):
    polygon: list[float] = []
    bbox: tuple[float, float, float, float] | None = None
    text: str | None = None
    ignore: bool = False


class _Image(msgspec.Struct):
    img_path: str
    instances: list[_Instance]
    width: float | None = None
    height: float | None = None


class _File(msgspec.Struct):
    data_list: list[_Image]


def read(text: str, find: ImageFinder) -> Splits:
    return {
        "": [
            Record(
                find(image.img_path),
                tuple(map(_word, image.instances)),
                size=stated_size(image.width, image.height),
            )
            for image in msgspec.json.decode(text, type=_File).data_list
        ]
    }


def _word(word: _Instance) -> Annotation:
    polygon = word.polygon or (corners(*word.bbox) if word.bbox else [])
    return Annotation.of(polygon, UNREADABLE if word.ignore else word.text or "")
