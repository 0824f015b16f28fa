"""Sets that were built by `srsts_jax.data.builders`. They are read one example at a time."""

import os
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from srsts_jax.data.formats.pairing import Splits
from srsts_jax.data.records import Annotation, LazyRecords, Record, stated_size
from srsts_jax.errors import InputError
from srsts_jax.places import place
from srsts_jax.textfiles import parse_document

INFO_FILE = "dataset_info.json"
NAMES = "image_names"  # in TFDS's metadata: for each split, its images' names in order


class _Info(msgspec.Struct, rename="camel"):
    file_format: str = "tfrecord"


def import_tfds() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    try:
        import tensorflow_datasets
    except ImportError:
        raise InputError("TFDS sets need the extra `train`, on Python 3.14") from None
    return tensorflow_datasets


def data_folder() -> Path:
    """Where TFDS keeps its sets."""
    return place(os.environ.get("TFDS_DATA_DIR") or Path("~/tensorflow_datasets").expanduser())


def read_named(name: str) -> Splits:
    """`NAME` or `NAME:VERSION`. Only sets that are built already count, so nothing is fetched."""
    if match := re.fullmatch(r"(\w+)(?::([\d.]+))?", name):
        infos = list((data_folder() / match[1]).glob(f"{match[2] or '*.*.*'}/{INFO_FILE}"))
        if infos:
            latest = max(infos, key=lambda info: [*map(int, re.findall(r"\d+", info.parent.name))])
            return read_folder(latest.parent)
        raise InputError(f"{name}: no such file or folder, nor a TFDS set in {data_folder()}")
    raise InputError(f"{name}: no such file or folder")


def read_folder(folder: Path) -> Splits:
    info = parse_document(folder / INFO_FILE, partial(msgspec.json.decode, type=_Info))
    listing = folder / "metadata.json"
    names = parse_document(listing, msgspec.json.decode).get(NAMES) if listing.is_file() else None
    if names is None or info.file_format != "array_record":
        raise InputError(f"{folder}: not a set that `srsts build-tfds` built, as ArrayRecord")
    return {
        split: LazyRecords([Path(name).stem for name in own], partial(_record, str(folder), split))
        for split, own in names.items()
    }


@cache
def _source(folder: str, split: str) -> Any:
    tfds = import_tfds()
    builder = tfds.builder_from_directory(folder)
    return builder.as_data_source(split, decoders={"image": tfds.decode.SkipDecoding()})


def _file(folder: str, split: str, number: int) -> bytes:
    return bytes(_source(folder, split)[number]["image"])


def _record(folder: str, split: str, number: int) -> Record:
    """It does not keep the image, so a list of records stays small."""
    example = _source(folder, split)[number]
    words = example["words"]
    polygons = np.split(np.reshape(example["vertices"], (-1, 2)), np.cumsum(words["vertex_count"]))
    return Record(
        Path(example["name"].decode()),
        tuple(
            Annotation(
                polygon,
                text.decode(),
                heading if heading.any() else None,
                script=script.decode() or None,
            )
            for polygon, text, heading, script in zip(
                polygons, words["text"], words["heading"], words["script"], strict=False
            )
        ),
        bool(example["upright"]),
        stated_size(*map(int, example["size"])),
        partial(_file, folder, split, number),
    )
