"""Scores held-out photos during a run, shared out among the hosts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
from PIL import Image

from srsts_jax.config.identifier import IdentifierConfig
from srsts_jax.data.records import Record
from srsts_jax.drawing import draw_words
from srsts_jax.evaluation.evaluate import predict
from srsts_jax.evaluation.protocols import Protocol
from srsts_jax.evaluation.scoring import harmonic_mean, score
from srsts_jax.inference.identification import ScriptNamer
from srsts_jax.inference.spotter import Spotter
from srsts_jax.training import hosts
from srsts_jax.training.logs import Metrics
from srsts_jax.weights.file import Weights
from srsts_jax.writing import Method

_PICTURES, _PICTURE_SIDE = 4, 640


def validate(
    weights: Weights[Any], records: Sequence[Record], abandoned: Callable[[], bool]
) -> tuple[Metrics, dict[str, Image.Image]]:
    """The score and a few drawn photos; or nothing, if any host gives up on the way.

    A spotter is scored end to end, a detector by detection, and an identifier on the true outlines.
    """
    own = records[jax.process_index() :: jax.process_count()]
    spotter = None if isinstance(weights.model, IdentifierConfig) else Spotter(weights)
    count = partial(_spotted, spotter) if spotter else partial(_named, ScriptNamer(weights))
    counts = np.zeros(4, np.int32)
    for record in own:  # one at a time, so two sources may share a file name
        if abandoned():
            break
        counts += np.array([1, *count(record)], np.int32)
    photos, correct, predictions, words = hosts.gathered(counts).sum(0).tolist()
    if photos < len(records):
        return {}, {}
    precision, recall = correct / max(predictions, 1), correct / max(words, 1)
    figures = {"precision": precision, "recall": recall, "f": harmonic_mean(precision, recall)}
    drawn = (
        [_drawn(spotter, one) for one in own[:_PICTURES]] if spotter and hosts.is_leader() else []
    )
    return (
        {f"validation_{name}": value for name, value in (figures | {"photos": photos}).items()},
        {f"validation/{index}": picture for index, picture in enumerate(drawn)},
    )


def _spotted(spotter: Spotter, record: Record) -> tuple[float, int, int]:
    """How many words are right, how many were given, and how many there are."""
    protocol = Protocol.END_TO_END if spotter.weights.model.reads else Protocol.DETECTION
    result = score([record], predict(spotter, [record]), protocol)
    return result.correct, result.predictions, result.words


def _named(namer: ScriptNamer, record: Record) -> tuple[float, int, int]:
    seen = namer.weights.model.seen
    words = [word for word in record.words if word.script in seen and word.readable]
    strips = namer.strips(record.pixels(), [word.polygon for word in words])
    named = namer.probabilities(strips, seen, Method.WORD2VEC).argmax(1)
    right = sum(seen[one] == word.script for one, word in zip(named, words, strict=True))
    return right, len(words), len(words)


def _drawn(spotter: Spotter, record: Record) -> Image.Image:
    pixels = record.pixels()
    picture = draw_words(pixels, spotter(pixels))
    picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
    return picture
