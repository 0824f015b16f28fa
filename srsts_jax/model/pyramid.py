"""Feature maps at several strides, from which each anchor samples at a level of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

Array = jax.Array


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Pyramid:
    """The levels lie end to end, so the shapes here do not depend on the image's proportions."""

    cells: Array  # [B, cells, C]
    layout: Array  # [levels, 4]: first cell, rows, columns, stride

    @classmethod
    def of(cls, maps: Sequence[Array], strides: Sequence[int]) -> "Pyramid":
        """From maps [B, rows, columns, C]."""
        flat = [level.reshape(len(level), -1, level.shape[-1]) for level in maps]
        starts = np.cumsum([0] + [level.shape[1] for level in flat[:-1]])
        layout = [
            (start, *level.shape[1:3], stride)
            for start, level, stride in zip(starts, maps, strides, strict=True)
        ]
        # Float32, since sampling's gradient is a long sum into these cells.
        return cls(jnp.concatenate(flat, axis=1).astype(jnp.float32), jnp.array(layout, jnp.int32))

    def maps(self) -> list[np.ndarray]:
        """The levels [B, rows, columns, C], on the host."""
        cells = np.asarray(self.cells)
        return [
            cells[:, start : start + rows * columns].reshape(len(cells), rows, columns, -1)
            for start, rows, columns, _ in self.layout.tolist()
        ]

    def stride(self, levels: Array) -> Array:
        return self.layout[levels, 3]

    def level_for(self, spacing: Array) -> Array:
        """The coarsest level whose stride is at most `spacing`, or else the finest."""
        return (spacing[..., None] >= self.layout[1:, 3]).sum(-1)

    def sample(self, points: Array, levels: Array, zero_outside: bool = False) -> Array:
        """Bilinear samples [B, N, ..., C] at points [B, N, ..., 2], on levels [B, N].

        Outside a map they repeat its edge, or are zero.
        """
        layout = self.layout[levels].reshape(*levels.shape, *(1,) * (points.ndim - 3), 4)
        start, rows, columns, stride = jnp.moveaxis(layout, -1, 0)
        x, y = points[..., 0] / stride - 0.5, points[..., 1] / stride - 0.5

        def neighbours(position: Array, count: Array) -> list[tuple[Array, Array]]:
            low = jnp.floor(position)
            pairs = ((low, low + 1 - position), (low + 1, position - low))
            return [
                (
                    jnp.clip(cell.astype(jnp.int32), 0, count - 1),
                    weight * ((cell >= 0) & (cell < count)) if zero_outside else weight,
                )
                for cell, weight in pairs
            ]

        corners = [
            _gather(self.cells, start + row * columns + column) * (vertical * horizontal)[..., None]
            for row, vertical in neighbours(y, rows)
            for column, horizontal in neighbours(x, columns)
        ]
        return sum(corners[1:], corners[0])

    def sample_after(
        self,
        layers: Sequence[Callable[[Array], Array]],
        points: Array,
        levels: Array,
        zero_outside: bool = False,
    ) -> tuple[Array, Array]:
        """What `sample` would give had these layers run on the whole maps, for the price of a small
        patch at each point; and the share of each sample that is not the zero outside.

        Each layer is a 3 x 3 filter that takes a cell off every side.
        """
        layout = self.layout[levels].reshape(*levels.shape, *(1,) * (points.ndim - 3), 4)
        start, rows, columns, stride = jnp.moveaxis(layout[..., None], -2, 0)
        counts, position = jnp.concatenate([columns, rows], -1), points / stride - 0.5
        position = position if zero_outside else jnp.clip(position, 0, counts - 1)
        low, reach = jnp.floor(position), len(layers)
        cells = low.astype(jnp.int32)[..., None] + np.arange(-reach, reach + 2)
        x, y = cells[..., 0, None, :], cells[..., 1, :, None]
        start, rows, columns = start[..., None], rows[..., None], columns[..., None]
        inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
        patches = _gather(self.cells, jnp.where(inside, start + y * columns + x, 0))
        for layer in layers:
            patches = layer((patches * inside[..., None]).reshape(-1, *patches.shape[-3:]))
            inside = inside[..., 1:-1, 1:-1]
            patches = patches.reshape(*inside.shape, -1)
        pairs = jnp.stack([low + 1 - position, position - low], axis=-1)
        weights = (pairs[..., 0, None, :] * pairs[..., 1, :, None] * inside)[..., None]
        return (patches * weights).sum((-3, -2)), weights.sum((-3, -2))


def _gather(cells: Array, index: Array) -> Array:
    """One image at a time: indexing the batch axis would gather maps across devices."""
    return jax.vmap(lambda own, index: own.at[index].get(mode="promise_in_bounds"))(cells, index)
