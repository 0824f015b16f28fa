"""Convolutions for CPUs, by Winograd's minimal filtering.

Four outputs of a 3-tap filter take six products in place of twelve, along each axis. XLA's CPU
backend has no such path; with this one, a wide 3 x 3 layer and its gradient run two to three times
as fast. Results differ from the direct sum by up to 4e-5 of their size.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, reduce
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

Array = jax.Array
_NARROWEST = 32  # with fewer channels the transforms cost more than they save
_AVOIDED = ContextVar("avoided", default=False)


@contextmanager
def avoided() -> Iterator[None]:
    """What is traced inside has plain convolutions."""
    token = _AVOIDED.set(True)
    try:
        yield
    finally:
        _AVOIDED.reset(token)


class _Scheme(NamedTuple):
    """Along one axis, a tile's outputs are `outputs @ ((inputs @ x) * (taps @ filter))`."""

    inputs: np.ndarray
    taps: np.ndarray
    outputs: np.ndarray


_FOURS = _Scheme(
    np.array(
        [
            [4, 0, -5, 0, 1, 0],
            [0, -4, -4, 1, 1, 0],
            [0, 4, -4, -1, 1, 0],
            [0, -2, -1, 2, 1, 0],
            [0, 2, -1, -2, 1, 0],
            [0, 4, 0, -5, 0, 1],
        ]
    ),
    np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24,
    np.array([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]),
)
_TWOS = _Scheme(
    np.array([[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]]),
    np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]]) / 2,
    np.array([[1, 1, 1, 0], [0, 1, -1, -1]]),
)
_SCHEMES = {4: _FOURS, 2: _TWOS}


class Convolve(nn.Module):
    """Stands in for `conv_general_dilated` in a `nn.Conv` with the same padding all round.

    Transformed filters are put in the collection `filters` if it is mutable, and taken from it if
    it has them, so that spotting transforms them only once.
    """

    @nn.compact
    def __call__(
        self, x: Array, kernel: Array, strides: Sequence[int], padding: Any, **options: Any
    ) -> Array:
        taps, pad = set(kernel.shape[:-2]), padding[0][0]
        narrow = min(kernel.shape[-2:]) < _NARROWEST or max(kernel.shape[-2:]) < 2 * _NARROWEST
        suited = not _AVOIDED.get() and jax.default_backend() == "cpu" and x.dtype == jnp.float32
        if suited and taps == {1}:  # as a convolution, its gradient is ten times slower
            return x[:, :: strides[0], :: strides[1]] @ kernel[0, 0]
        if suited and x.shape[1:-1] == kernel.shape[:-2] and not pad:  # a single output
            y = x.reshape(len(x), -1) @ kernel.reshape(-1, kernel.shape[-1])
            return jnp.expand_dims(y, range(1, x.ndim - 1))
        if not suited or taps != {3} or strides[-1] > 1 or narrow:
            return jax.lax.conv_general_dilated(x, kernel, strides, padding, **options)
        if kernel.ndim == 3 or strides[0] == 1:
            return self._filtered(x, kernel, pad)
        # Each output's three rows become channels.
        x = jnp.pad(x, ((0, 0), (pad, pad), (0, 0), (0, 0)))
        x = jnp.concatenate([x[:, top : top - 2 or None : strides[0]] for top in range(3)], -1)
        kernel = kernel.swapaxes(0, 1).reshape(3, -1, kernel.shape[-1])
        y = self._filtered(x.reshape(-1, *x.shape[2:]), kernel, pad)
        return y.reshape(*x.shape[:2], *y.shape[1:])

    def _filtered(self, x: Array, kernel: Array, pad: int) -> Array:
        steps = tuple(4 if side + 2 * pad > 4 else 2 for side in x.shape[1:-1])
        name = "x".join(map(str, steps))
        if self.has_variable("filters", name):
            return _filtered(x, self.get_variable("filters", name), steps, pad)
        filters = _transformed(kernel, steps)
        if self.is_mutable_collection("filters") and not self.is_initializing():
            self.put_variable("filters", name, filters)
        return _filtered(x, filters, steps, pad)


def _transformed(kernel: Array, steps: tuple[int, ...]) -> Array:
    """[products, in, out], with the last side's products outermost."""
    taps = reduce(np.kron, [_SCHEMES[step].taps.astype(np.float32) for step in steps])
    order = np.arange(len(taps)).reshape([step + 2 for step in steps]).T.ravel()
    return jnp.dot(taps[order], kernel.reshape(taps.shape[1], -1)).reshape(-1, *kernel.shape[-2:])


@partial(jax.jit, static_argnums=(2, 3))
def _filtered(x: Array, filters: Array, steps: tuple[int, ...], pad: int) -> Array:
    """x [B, *sides, C], at stride 1, in tiles of `steps` outputs."""
    sides = [side + 2 * pad - 2 for side in x.shape[1:-1]]
    # To whole tiles and one more, on every side at once, since XLA makes a copy for each padding.
    margins = [(pad, step + -n % step + pad - 2) for n, step in zip(sides, steps, strict=True)]
    x = jnp.pad(x, [(0, 0), *margins, (0, 0)])
    # Each pass puts an axis for its products in front, so the next side is always two further on.
    for index, step in enumerate(steps):
        x = jax.lax.optimization_barrier(_spread(x, 1 + 2 * index, _SCHEMES[step]))
    y = (x.reshape(len(filters), -1, x.shape[-1]) @ filters).reshape(*x.shape[:-1], -1)
    for index, step in reversed(list(enumerate(steps))):
        axis = 1 + 2 * index
        y = jnp.stack(_combined(_SCHEMES[step].outputs, list(y)), axis + 1)
        y = jax.lax.slice_in_dim(jax.lax.collapse(y, axis, axis + 2), 0, sides[index], axis=axis)
        y = jax.lax.optimization_barrier(y) if index else y
    return y


def _spread(x: Array, axis: int, scheme: _Scheme) -> Array:
    """[products, ...], with tiles in place of the cells along `axis`."""
    step, span = scheme.outputs.shape
    tiles = x.shape[axis] // step - 1
    x = x.reshape(*x.shape[:axis], tiles + 1, step, *x.shape[axis + 1 :])
    before = (slice(None),) * axis
    cells = [x[(*before, slice(i // step, i // step + tiles), i % step)] for i in range(span)]
    return jnp.stack(_combined(scheme.inputs, cells))


def _combined(matrix: np.ndarray, arrays: Sequence[Array]) -> list[Array]:
    """`matrix @ arrays`, written out so that XLA fuses it and leaves out the zeros."""
    return [
        reduce(jnp.add, [x if w == 1 else w * x for w, x in zip(row, arrays, strict=True) if w])
        for row in matrix.tolist()
    ]
