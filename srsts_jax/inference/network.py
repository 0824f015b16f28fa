"""The network's three stages, jitted. Anchors go through in chunks, so there is no cap on words."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from srsts_jax.model.heads import Anchors, Courses, MaskShapes, Reading, RibbonShapes
from srsts_jax.model.pyramid import Pyramid
from srsts_jax.model.srsts import SRSTS, Encoded, Variables
from srsts_jax.weights.file import Weights

_LOCATED_AT_ONCE = 32
_READ_AT_ONCE = 4


@partial(jax.jit, static_argnums=(0, 1))
def _run(model: SRSTS, stage: str, variables: Variables, *arguments: Any) -> Any:
    return model.apply(variables, *arguments, method=stage)


@partial(jax.jit, static_argnums=0)
def _encode(model: SRSTS, variables: Variables, images: np.ndarray) -> tuple[Any, Encoded]:
    logits, encoded = _run(model, "encode", variables, images)
    return logits, jax.tree.map(_padded, encoded, is_leaf=lambda node: isinstance(node, Pyramid))


def _padded(pyramid: Pyramid) -> Pyramid:
    """To one of very few lengths, so that most photos share the later stages' programs."""
    cells = pyramid.cells.shape[1]
    room = 6 * 4 ** math.ceil(math.log(cells / 6, 4))  # suits canvases of 0.3 and 1.2 megapixels
    return Pyramid(
        jnp.pad(pyramid.cells, ((0, 0), (0, max(room - cells, 0)), (0, 0))), pyramid.layout
    )


class Network:
    """Takes one image at a time, and gives NumPy arrays with no batch axis."""

    def __init__(self, weights: Weights) -> None:
        self.config = weights.model
        self._model = SRSTS(weights.model)
        self._variables = jax.device_put(weights.variables)

    def encode(self, pixels: np.ndarray) -> tuple[list[np.ndarray], Encoded]:
        logits, encoded = _encode(self._model, self._variables, pixels[None])
        return [np.asarray(level)[0] for level in logits], encoded

    def locate(
        self, encoded: Encoded, anchors: Anchors
    ) -> tuple[Courses, MaskShapes | RibbonShapes]:
        locate = partial(_run, self._model, "locate", self._variables, encoded)
        return _in_chunks(locate, _LOCATED_AT_ONCE, anchors)

    def read(self, encoded: Encoded, ribbons: np.ndarray, levels: np.ndarray) -> Reading:
        read = partial(_run, self._model, "read", self._variables, encoded)
        return _in_chunks(read, _READ_AT_ONCE, ribbons.astype(np.float32), levels)


def _in_chunks(function: Callable[..., Any], size: int, *arguments: Any) -> Any:
    count = len(jax.tree.leaves(arguments)[0])
    rows = np.arange(count + -count % size).clip(max=count - 1).reshape(-1, 1, size)
    results = [function(*jax.tree.map(lambda x, own=own: x[own], arguments)) for own in rows]
    return jax.tree.map(lambda *parts: np.concatenate(parts, axis=1)[0, :count], *results)
