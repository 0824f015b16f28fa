"""Runs a spotter over annotated photos."""

from collections.abc import Callable, Iterable

import jax
import numpy as np

from srsts_jax.data.records import Annotation, Record
from srsts_jax.evaluation.scoring import Predictions
from srsts_jax.inference.devices import spread
from srsts_jax.inference.spotter import Spotter

PRECISION = "highest"  # of matrix products; accelerators would otherwise round, each in its own way


def over_photos[R](work: Callable[[np.ndarray], R], records: Iterable[Record]) -> dict[str, R]:
    """By each image's stem. Each goes through alone, so no result depends on the others."""

    def exactly(record: Record) -> R:
        # A CPU never rounds, so there the programs of `srsts spot` serve.
        with jax.default_matmul_precision(None if jax.default_backend() == "cpu" else PRECISION):
            return work(record.pixels())

    results = spread(exactly, records)
    return {record.image.stem: result.result() for record, result in results}


def predict(
    spotter: Spotter, records: Iterable[Record], threshold: float | None = None
) -> Predictions:
    """The words that `srsts spot` gives, or those down to another score `threshold`."""

    def words(pixels: np.ndarray) -> list[Annotation]:
        return [
            Annotation(np.array(word.polygon), word.text, None, word.score, probabilities)
            for word, probabilities in spotter.with_probabilities(pixels, threshold)
        ]

    return over_photos(words, records)
