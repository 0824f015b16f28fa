"""Feature maps at several strides, from which each anchor samples at a level of its own."""

from collections.abc import Sequence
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
    def of(cls, maps: Sequence[Array], strides: Sequence[int]) -> Pyramid:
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
        parts = [
            _gather(self.cells, cell) * weight[..., None]
            for cell, weight in self.corners(points, levels, zero_outside)
        ]
        return sum(parts[1:], parts[0])

    def corners(
        self, points: Array, levels: Array, zero_outside: bool
    ) -> list[tuple[Array, Array]]:
        """The four cells around each point, with their weights."""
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

        return [
            (start + row * columns + column, vertical * horizontal)
            for row, vertical in neighbours(y, rows)
            for column, horizontal in neighbours(x, columns)
        ]


def _gather(cells: Array, index: Array) -> Array:
    """One image at a time: indexing the batch axis would gather maps across devices."""
    return jax.vmap(lambda own, index: own.at[index].get(mode="promise_in_bounds"))(cells, index)
