"""The network's stages on one device. Anchors go through in chunks, so words have no cap."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np

from srsts_jax.inference import programs
from srsts_jax.model.heads import Anchors, Courses, Encoded, MaskShapes, RibbonShapes, Texts
from srsts_jax.spelling import ngrams
from srsts_jax.weights.file import Weights

_OUTLINED_AT_ONCE = 512
_LOCATED_AT_ONCE = 24
_POINTS_AT_ONCE = 240


class Network:
    """Takes one image at a time, and gives NumPy arrays with no batch axis."""

    def __init__(self, weights: Weights, device: Any) -> None:
        self.config, self._spelling = weights.model, weights.decoding.spelling
        variables = jax.device_put(weights.variables, device)
        self._variables = variables | programs.run("prepare", self.config, variables)
        self._automaton = jax.device_put(ngrams.load(), device) if self._spelling else None

    def encode(self, pixels: np.ndarray) -> tuple[list[np.ndarray], Encoded]:
        logits, encoded = programs.run("encode", self.config, self._variables, pixels[None])
        return [np.asarray(level)[0] for level in logits], encoded

    def outline(self, encoded: Encoded, anchors: Anchors) -> MaskShapes:
        outline = partial(programs.run, "outline", self.config, self._variables, encoded)
        return _in_chunks(outline, _OUTLINED_AT_ONCE, anchors)

    def locate(
        self, encoded: Encoded, anchors: Anchors
    ) -> tuple[Courses, MaskShapes | RibbonShapes]:
        locate = partial(programs.run, "locate", self.config, self._variables, encoded)
        return _in_chunks(locate, _LOCATED_AT_ONCE, anchors)

    def read(self, encoded: Encoded, ribbons: np.ndarray, levels: np.ndarray) -> Texts:
        settings = self.config, self._spelling
        read = partial(programs.run, "read", settings, self._variables, encoded)
        return _in_chunks(
            lambda *chunk: read(*chunk, self._automaton),
            max(_POINTS_AT_ONCE // ribbons.shape[1], 1),
            *(ribbons.astype(np.float32), levels),
        )


def _in_chunks(function: Callable[..., Any], size: int, *arguments: Any) -> Any:
    count = len(jax.tree.leaves(arguments)[0])
    rows = np.arange(count + -count % size).clip(max=count - 1).reshape(-1, 1, size)
    results = [function(*jax.tree.map(lambda x, own=own: x[own], arguments)) for own in rows]
    return jax.tree.map(lambda *parts: np.concatenate(parts, axis=1)[0, :count], *results)
