"""The network's stages. Anchors go through in chunks, so words have no cap."""

from typing import Any

import numpy as np

from srsts_jax.inference import devices
from srsts_jax.inference.programs import Runner, load_early
from srsts_jax.model.heads import (
    Anchors,
    Courses,
    Encoded,
    MaskShapes,
    RibbonShapes,
    Texts,
    Variables,
)
from srsts_jax.spelling import ngrams
from srsts_jax.weights.file import Weights

_OUTLINED_AT_ONCE = 512
_LOCATED_AT_ONCE = 24
_POINTS_AT_ONCE = 240
_ON_ACCELERATORS = 8  # times as many, since a call there costs more than its rows do


def variables_of(weights: Weights) -> Variables:
    """With the model of spelling, if they use it."""
    spelling: Any = {"spelling": ngrams.load()._asdict()} if weights.decoding.spelling else {}
    return weights.variables | spelling


def _chunk(on_cpu: int) -> int:
    return on_cpu * (1 if devices.current().platform == "cpu" else _ON_ACCELERATORS)


class Network:
    """Takes one image at a time, and gives NumPy arrays with no batch axis."""

    def __init__(self, weights: Weights) -> None:
        load_early()
        self.config, self._spelling = weights.model, weights.decoding.spelling
        self._run = Runner(variables_of(weights), self.config)

    def encode(self, pixels: np.ndarray) -> tuple[list[np.ndarray], Encoded]:
        logits, encoded = self._run("encode", self.config, pixels[None])
        return [np.asarray(level)[0] for level in logits], encoded

    def outline(self, encoded: Encoded, anchors: Anchors) -> MaskShapes:
        return self._run.in_chunks(
            "outline", self.config, _chunk(_OUTLINED_AT_ONCE), anchors, encoded
        )

    def locate(
        self, encoded: Encoded, anchors: Anchors
    ) -> tuple[Courses, MaskShapes | RibbonShapes]:
        return self._run.in_chunks(
            "locate", self.config, _chunk(_LOCATED_AT_ONCE), anchors, encoded
        )

    def read(self, encoded: Encoded, ribbons: np.ndarray, levels: np.ndarray) -> Texts:
        size = max(_chunk(_POINTS_AT_ONCE) // ribbons.shape[1], 1)
        places = ribbons.astype(np.float32), levels
        return self._run.in_chunks("read", (self.config, self._spelling), size, places, encoded)
