"""The annotated photos of a run, drawn at random in the configured proportions."""

import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from srsts_jax.config.training import DataConfig, SourceConfig
from srsts_jax.data.formats import read_records
from srsts_jax.data.records import UNREADABLE, Annotation, LazyRecords, Record, select
from srsts_jax.data.repair import middle_of, ribbons_of, transcripts_of
from srsts_jax.data.scene import Scene
from srsts_jax.errors import InputError

_REMEMBERED_PHOTOS = 10_000

Place = tuple[int, int]  # of a training photo: its source's index, and its own there


class Photos:
    def __init__(self, config: DataConfig) -> None:
        self._config = config
        self._ribbons: dict[Place, np.ndarray] = {}
        self.training: list[Sequence[Record]] = []  # for each source
        self.validation: list[Record] = []
        for source in config.sources:
            records = read_records(source.path, "train")
            for record in records[:100] if isinstance(records, LazyRecords) else records:
                if not record.has_image:
                    raise InputError(f"{source.path}: {record.image} does not exist")
            if source.script in config.unseen:
                raise InputError(f"{source.path}: its script, {source.script}, is in data.unseen")
            if config.unseen:
                records = [one for one in records if not _has_script(one, config.unseen)]
            self.training.append(select(records, "train", config.validation, source.part))
            held_out = select(records, "validation", config.validation, source.part)
            self.validation += [
                _as_configured(record, source, points_only=False)
                for record in held_out[: config.validation_limit]
            ]
            if not self.training[-1]:
                raise InputError(f"{source.path}: no photo is left to train on")

    def __bool__(self) -> bool:
        return bool(self.training)

    def draw(self, rng: Random) -> Scene:
        """One photo. Its arrays may be shared, so they must not be written to."""
        sources = self._config.sources
        index = rng.choices(range(len(sources)), [source.weight for source in sources])[0]
        source, number = sources[index], rng.randrange(len(self.training[index]))
        record = self.record((index, number))
        pixels = self.pixels(record)
        ribbons = self._ribbons.get((index, number))
        if ribbons is None:
            ribbons = ribbons_of(record, pixels.shape)
            if len(self._ribbons) < _REMEMBERED_PHOTOS:
                self._ribbons[index, number] = ribbons
        return Scene(pixels, ribbons, transcripts_of(record, source.omits_punctuation))

    def places(self) -> list[Place]:
        return [(index, n) for index, own in enumerate(self.training) for n in range(len(own))]

    def record(self, place: Place) -> Record:
        source = self._config.sources[place[0]]
        return _as_configured(self.training[place[0]][place[1]], source, source.points_only)

    def pixels(self, record: Record) -> np.ndarray:
        if self._config.cache is None:
            return record.pixels()
        identity = hashlib.sha256(record.encoded() + repr((record.upright, record.size)).encode())
        path = Path(self._config.cache, identity.hexdigest())
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                np.save(file, record.pixels())
            Path(file.name).replace(path)
        return np.asarray(np.load(path, mmap_mode="r"))


def _has_script(record: Record, scripts: tuple[str, ...]) -> bool:
    """Text marked as mixed may be in any."""
    return any((word.script or "").title() in (*scripts, "Mixed") for word in record.words)


def _as_configured(record: Record, source: SourceConfig, points_only: bool) -> Record:
    def configured(word: Annotation) -> Annotation:
        if source.script and word.script not in (None, source.script):
            return replace(word, text=UNREADABLE)
        if source.script:
            word = replace(word, script=source.script)
        return replace(word, polygon=middle_of(word)) if points_only and word.readable else word

    return replace(record, words=tuple(map(configured, record.words)))
