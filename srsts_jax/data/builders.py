"""TFDS builders. Each packs local files, and downloads nothing.

An example holds `image`, as it was encoded; `name`; `upright` and `size`, as in a `Record`;
`words`; and `vertices`, all the words' polygons end to end.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from srsts_jax.data.formats import built, per_image, read_records
from srsts_jax.data.records import Record
from srsts_jax.errors import InputError
from srsts_jax.places import files_under, place

tfds: Any = built.import_tfds()


class Folder(tfds.core.GeneratorBasedBuilder):
    """Anything that `--data` reads. Folders in it named for a split become that split."""

    VERSION = tfds.core.Version("1.0.0")
    CREDIT: ClassVar[str] = "Photos, with each word's outline and text."

    def __init__(self, source: str | Path, name: str | None = None, **options: Any) -> None:
        self._source = place(source)
        self.name: str = name or self.name
        super().__init__(**{"file_format": "array_record"} | options)

    def _info(self) -> Any:
        features = tfds.features
        pair = features.Tensor(shape=(2,), dtype=np.float64, encoding="bytes")
        word = {"text": features.Text(), "script": features.Text(), "vertex_count": np.int32}
        return tfds.core.DatasetInfo(
            builder=self,
            description=self.CREDIT,
            features=features.FeaturesDict(
                {
                    "image": features.Image(),
                    "name": features.Text(),
                    "upright": np.bool_,
                    "size": features.Tensor(shape=(2,), dtype=np.int32),
                    "words": features.Sequence(
                        word | {"heading": features.Tensor(shape=(2,), dtype=np.float32)}
                    ),
                    "vertices": features.Sequence(pair),
                }
            ),
            metadata=tfds.core.MetadataDict(),
            disable_shuffling=True,
        )

    def _splits(self) -> Mapping[str, Sequence[Record]]:
        inside = self._source.iterdir() if self._source.is_dir() else ()
        folders = {
            path.name.lower(): path
            for path in inside
            if path.name.lower() in ("train", "val", "validation", "test") and path.is_dir()
        }
        splits = folders or {"train": self._source}
        return {name: read_records(path, name) for name, path in sorted(splits.items())}

    def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
        self.info.metadata[built.NAMES] = {}
        return {name: self._generate_examples(name, own) for name, own in self._splits().items()}

    def _generate_examples(
        self, split: str, records: Sequence[Record]
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        names = self.info.metadata[built.NAMES][split] = []
        if not records:
            raise InputError(f"{self._source}: no photos for the {split} split")
        for number, record in enumerate(records):
            names.append(record.image.name)
            yield number, _example(record)


class _AsDistributed(Folder):
    """A benchmark as its archives unpack, with images and truth in folders for each split."""

    FOLDERS: ClassVar[Mapping[str, str]]  # for each split, a word in the names of its folders

    def _splits(self) -> Mapping[str, Sequence[Record]]:
        files = files_under(self._source)
        splits = {
            split: per_image.read(self._source, own)
            for split, word in self.FOLDERS.items()
            if (own := [one for one in files if self._belongs(one, word)])
        }
        if not splits:
            words = " or ".join(self.FOLDERS.values())
            raise InputError(f"{self._source}: no folder in it has {words} in its name")
        return splits

    def _belongs(self, path: Path, word: str) -> bool:
        folders = "/".join(path.relative_to(self._source).parts[:-1]).lower()
        others = ("lexicon", "vocabular", "pixel", "rectangular", "mask")
        return word in folders and not any(other in folders for other in others)


class TotalText(_AsDistributed):
    CREDIT = "Total-Text (Ch'ng, Chan and Liu, IJDAR 2020), for non-commercial research."
    FOLDERS: ClassVar = {"train": "train", "test": "test"}


class Icdar2015(_AsDistributed):
    CREDIT = "ICDAR 2015 Incidental Scene Text (Karatzas et al., ICDAR 2015), under CC BY 4.0."
    FOLDERS: ClassVar = {"train": "train", "test": "test"}


class Mlt2019(Folder):
    """The training set; the test set's truth is not public."""

    CREDIT = "ICDAR 2019 MLT (Nayef et al., ICDAR 2019)."


def build(name: str, source: str | Path) -> Path:
    """Builds a set in TFDS's folder, and gives the place. A benchmark's name picks its builder."""
    if not tfds.core.naming.is_valid_dataset_name(name) or not name.islower():
        raise InputError(f"{name}: a TFDS name has small letters, digits and underscores")
    known = {"total_text": TotalText, "icdar2015": Icdar2015, "mlt2019": Mlt2019}
    builder = known.get(name, Folder)(source, name, data_dir=str(built.data_folder()))
    if place(builder.data_dir).exists():
        raise InputError(f"{builder.data_dir} exists: remove it, or choose another name")
    try:
        builder.download_and_prepare(
            download_config=tfds.download.DownloadConfig(try_download_gcs=False)
        )
    except Exception as error:  # TFDS wraps what a generator raises
        raise error.__cause__ if isinstance(error.__cause__, InputError) else error from None
    return place(builder.data_dir)


def _example(record: Record) -> dict[str, Any]:
    words = [
        {
            "text": word.text,
            "script": word.script or "",
            "vertex_count": len(word.polygon),
            "heading": np.zeros(2, "f") if word.heading is None else word.heading.astype("f"),
        }
        for word in record.words
    ]
    return {
        "image": record.encoded(),
        "name": record.image.name,
        "upright": record.upright,
        "size": record.size or (0, 0),
        "words": words,
        "vertices": [vertex for word in record.words for vertex in word.polygon],
    }
