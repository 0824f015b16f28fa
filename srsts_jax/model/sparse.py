"""Runs a stack of 3 x 3 layers on only the cells that some results depend on."""

from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np

from srsts_jax.model.pyramid import Pyramid

Array = jax.Array
Layer = Callable[[Array], Array]  # a pure function from patches [N, 3, 3, C] to [N, 1, 1, D]

NOWHERE = -1  # in place of a cell: the zeros around a map
_BLOCK = 256  # cells that go through a layer together


def after(features: Pyramid, layers: Sequence[Layer], cells: Array) -> Array:
    """What the layers would give at cells [B, ...], had they run on the whole maps."""
    count, flat = features.cells.shape[1], cells.reshape(len(cells), -1)
    flat = jnp.where(flat == NOWHERE, NOWHERE, flat + count * np.arange(len(flat))[:, None])
    return _taken(*_table(features, layers, flat.reshape(cells.shape), 1, cells.size))


def _table(
    features: Pyramid, layers: Sequence[Layer], cells: Array, depth: int, results: int
) -> tuple[Array, Array]:
    """The last layer's outputs, each worked out once; and the row of them for each of `cells`."""
    every = features.cells.reshape(-1, features.cells.shape[-1])
    if not layers:
        return every, cells
    # Results come in squares of 2 x 2, and each layer below needs a cell more on every side.
    room = -(-min(results * depth**2, len(every)) // _BLOCK) * _BLOCK
    wanted = _put(jnp.zeros(len(every), jnp.int32), cells, 1)
    rows = jnp.where(cells == NOWHERE, NOWHERE, jnp.cumsum(wanted)[cells] - 1)
    distinct = _put(jnp.full(room, NOWHERE), rows, cells)
    below, patches = _table(features, layers[:-1], _around(features, distinct), depth + 1, results)

    def block(start: Array | int) -> Array:
        own = jax.lax.dynamic_slice_in_dim(patches, start, _BLOCK)
        return layers[-1](_taken(below, own))[:, 0, 0]

    table = jax.lax.fori_loop(
        0,
        -(-wanted.sum() // _BLOCK),
        lambda i, table: jax.lax.dynamic_update_slice(table, block(i * _BLOCK), (i * _BLOCK, 0)),
        jnp.zeros((room, jax.eval_shape(block, 0).shape[-1]), every.dtype),
    )
    return table, rows


def _around(features: Pyramid, cells: Array) -> Array:
    """The patches [N, 3, 3] of cells [N]."""
    cells = cells[:, None, None]
    own = cells % features.cells.shape[1]
    level = (own[..., None] >= features.layout[1:, 0]).sum(-1)
    start, rows, columns, _ = jnp.moveaxis(features.layout[level], -1, 0)
    down, right = np.mgrid[-1:2, -1:2]
    y, x = (own - start) // columns + down, (own - start) % columns + right
    inside = (cells != NOWHERE) & (y >= 0) & (y < rows) & (x >= 0) & (x < columns)
    return jnp.where(inside, cells + down * columns + right, NOWHERE)


def _put(array: Array, places: Array, values: Array | int) -> Array:
    return array.at[places].set(values, mode="drop", wrap_negative_indices=False)


def _taken(table: Array, rows: Array) -> Array:
    return table.at[rows].get(mode="fill", fill_value=0, wrap_negative_indices=False)
