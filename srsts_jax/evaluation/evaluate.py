"""Runs a spotter over annotated photos."""

from collections.abc import Iterable

import jax
import numpy as np

from srsts_jax.data.records import Annotation, Record
from srsts_jax.evaluation.scoring import Predictions
from srsts_jax.images import ahead
from srsts_jax.inference.spotter import Spotter

PRECISION = "highest"  # of matrix products; accelerators would otherwise round, each in its own way


def predict(
    spotter: Spotter, records: Iterable[Record], threshold: float | None = None
) -> Predictions:
    """The words that `srsts spot` gives, or those down to another score `threshold`.

    Each photo goes through alone, so no result depends on a batch size or on other photos.
    """
    with jax.default_matmul_precision(PRECISION):
        return {
            record.image.stem: [
                Annotation(np.array(word.polygon), word.text, None, word.score, probabilities)
                for word, probabilities in spotter.with_probabilities(pixels.result(), threshold)
            ]
            for record, pixels in ahead(Record.pixels, records)
        }
