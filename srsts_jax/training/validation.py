"""Scores held-out photos during a run, shared out among the hosts."""

from collections.abc import Callable, Sequence

import jax
import numpy as np
from PIL import Image

from srsts_jax.data.records import Record
from srsts_jax.drawing import draw_words
from srsts_jax.evaluation.evaluate import predict
from srsts_jax.evaluation.scoring import harmonic_mean, score
from srsts_jax.inference.spotter import Spotter
from srsts_jax.training import hosts
from srsts_jax.training.logs import Metrics
from srsts_jax.weights.file import Weights

_PICTURES, _PICTURE_SIDE = 4, 640


def validate(
    weights: Weights, records: Sequence[Record], abandoned: Callable[[], bool]
) -> tuple[Metrics, dict[str, Image.Image]]:
    """The end-to-end score and a few drawn photos; or nothing, if any host gives up on the way."""
    spotter, own = Spotter(weights), records[jax.process_index() :: jax.process_count()]
    counts = np.zeros(4, np.int32)
    for record in own:  # one at a time, so two sources may share a file name
        if abandoned():
            break
        one = score([record], predict(spotter, [record]))
        counts += np.array([1, one.correct, one.predictions, one.words], np.int32)
    photos, correct, predictions, words = hosts.gathered(counts).sum(0).tolist()
    if photos < len(records):
        return {}, {}
    precision, recall = correct / max(predictions, 1), correct / max(words, 1)
    figures = {"precision": precision, "recall": recall, "f": harmonic_mean(precision, recall)}
    drawn = own[:_PICTURES] if hosts.is_leader() else []
    return (
        {f"validation_{name}": value for name, value in (figures | {"photos": photos}).items()},
        {f"validation/{index}": _drawn(spotter, record) for index, record in enumerate(drawn)},
    )


def _drawn(spotter: Spotter, record: Record) -> Image.Image:
    pixels = record.pixels()
    picture = draw_words(pixels, spotter(pixels))
    picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
    return picture
