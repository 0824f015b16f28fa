"""Corrects a ribbon from the features along it."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp

from srsts_jax import geometry
from srsts_jax.model.layers import Array, head
from srsts_jax.model.pyramid import Pyramid

_BEYOND = 2  # stations looked at past each end, to see whether the word goes on
_ACROSS = (-0.2, 0.5, 1.2)  # from the top edge (0) to the bottom edge (1)


def tangents(ribbons: Array) -> Array:
    """Unit vectors [..., P, 2] along the centre line."""
    step = jnp.asarray(jnp.gradient(geometry.centre_line(ribbons), axis=-2))
    return step / geometry.norm(step)[..., None]


def downwards(tangent: Array) -> Array:
    """The normal that points from a word's top to its bottom."""
    return jnp.stack([-tangent[..., 1], tangent[..., 0]], axis=-1)


def lattice(ribbons: Array, across: Any) -> Array:
    """Points [..., rows, P, 2] at the given fractions of the way from top to bottom."""
    top, bottom = ribbons[..., None, :, 0, :], ribbons[..., None, :, 1, :]
    return top + (bottom - top) * jnp.asarray(across)[:, None, None]


class Refiner(nn.Module):
    width: int
    dtype: Any

    @nn.compact
    def __call__(self, features: Pyramid, ribbons: Array) -> tuple[Array, Array]:
        """Better ribbons, and a summary [B, N, width] of each."""
        ribbons = jax.lax.stop_gradient(ribbons)
        stations = ribbons.shape[-3]
        height = jnp.maximum(geometry.height(ribbons), 4)
        length = jnp.maximum(geometry.length(ribbons), 4)
        reach = _BEYOND / (stations - 1)
        longer = geometry.resampled(ribbons, stations + 2 * _BEYOND, -reach, 1 + reach)
        levels = features.level_for(height / 2.5)
        sampled = features.sample(lattice(longer, _ACROSS).swapaxes(-2, -3), levels)

        tangent, line = tangents(longer), geometry.centre_line(longer)
        sizes = jnp.log(
            jnp.stack([height / features.stride(levels), length / height, height / 32], -1)
        )
        shape = [
            tangent,
            (longer[..., 1, :] - longer[..., 0, :]) / height[..., None, None],
            4 * (line - line.mean(-2, keepdims=True)) / length[..., None, None],
            jnp.broadcast_to(sizes[..., None, :], (*line.shape[:-1], 3)),
        ]

        def dense(width: int, name: str) -> nn.Dense:
            return nn.Dense(width, dtype=self.dtype, name=name)

        def norm(name: str) -> nn.LayerNorm:
            return nn.LayerNorm(dtype=self.dtype, name=name)

        x = dense(self.width, "features")(sampled.reshape(*line.shape[:-1], -1))
        x += dense(self.width, "shape")(jnp.concatenate(shape, axis=-1))
        x += self.param("station", nn.initializers.normal(0.2), x.shape[-2:]).astype(self.dtype)
        for block in range(2):  # mix along the word, then across channels
            y = nn.gelu(
                dense(64, f"along{block}_in")(norm(f"along{block}_norm")(x).swapaxes(-1, -2))
            )
            x += dense(x.shape[-2], f"along{block}_out")(y).swapaxes(-1, -2)
            y = nn.gelu(dense(2 * self.width, f"mlp{block}_in")(norm(f"mlp{block}_norm")(x)))
            x += dense(self.width, f"mlp{block}_out")(y)
        x = norm("norm")(x)

        moves = head(4, "moves")(x[..., _BEYOND:-_BEYOND, :]).reshape(ribbons.shape) / 4
        tangent = tangent[..., _BEYOND:-_BEYOND, None, :]
        along = moves[..., :1] * tangent * jnp.sqrt(height * length)[..., None, None, None]
        across = moves[..., 1:] * downwards(tangent) * height[..., None, None, None]
        return ribbons + along + across, x.mean(-2)
