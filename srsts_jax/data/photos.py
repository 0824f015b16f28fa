"""The annotated photos of a run, drawn at random in the configured proportions."""

import hashlib
import tempfile
from pathlib import Path
from random import Random

import numpy as np

from srsts_jax import geometry
from srsts_jax.config.training import DataConfig
from srsts_jax.data.formats import read_records
from srsts_jax.data.records import Annotation, Record, select
from srsts_jax.data.scene import Scene, Transcript
from srsts_jax.errors import InputError

_REMEMBERED_PHOTOS = 10_000


class Photos:
    def __init__(self, config: DataConfig) -> None:
        self._config = config
        self._training: list[list[Record]] = []
        self._ribbons: dict[Record, np.ndarray] = {}
        self.validation: list[list[Record]] = []  # for each source
        for source in config.sources:
            records = read_records(source.path)
            if absent := next((one for one in records if not one.image.is_file()), None):
                raise InputError(f"{source.path}: {absent.image} does not exist")
            self._training.append(select(records, "train", config.validation))
            self.validation.append(select(records, "validation", config.validation))
            if not self._training[-1]:
                raise InputError(f"{source.path}: no photo is left to train on")

    def __bool__(self) -> bool:
        return bool(self._training)

    def draw(self, rng: Random) -> Scene:
        """One photo. Its arrays may be shared, so they must not be written to."""
        sources = self._config.sources
        index = rng.choices(range(len(sources)), [source.weight for source in sources])[0]
        record = rng.choice(self._training[index])
        transcripts = [
            Transcript(word.text if word.readable else None, sources[index].omits_punctuation)
            for word in record.words
        ]
        return Scene(self._pixels(record), self._ribbons_of(record), transcripts)

    def _ribbons_of(self, record: Record) -> np.ndarray:
        ribbons = self._ribbons.get(record)
        if ribbons is None:
            ribbons = np.array([_ribbon(word) for word in record.words], np.float32)
            ribbons = ribbons.reshape(-1, geometry.STATIONS, 2, 2)
            if len(self._ribbons) < _REMEMBERED_PHOTOS:
                self._ribbons[record] = ribbons
        return ribbons

    def _pixels(self, record: Record) -> np.ndarray:
        if self._config.cache is None:
            return record.pixels()
        stat = record.image.stat()
        identity = (record.image.absolute(), stat.st_size, stat.st_mtime_ns, record.upright)
        path = Path(self._config.cache, hashlib.sha256(repr(identity).encode()).hexdigest())
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                np.save(file, record.pixels())
            Path(file.name).replace(path)
        return np.asarray(np.load(path, mmap_mode="r"))


def _ribbon(word: Annotation) -> np.ndarray:
    return geometry.ribbon_of(word.polygon, len(word.text) if word.readable else None, word.heading)
