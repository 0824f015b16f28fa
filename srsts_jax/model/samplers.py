"""Sampling modules: from an anchor to the points at which its word is read."""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp
import numpy as np

from srsts_jax.config.model import DenseSamplerConfig, RefiningSamplerConfig
from srsts_jax.model.heads import Anchors, Courses, Trunk
from srsts_jax.model.layers import Array, Tower, head
from srsts_jax.model.pyramid import Pyramid
from srsts_jax.model.refiner import Refiner, downwards, tangents

AXES = np.eye(2, dtype=np.float32)  # rightwards, downwards


class DenseSampler(nn.Module):
    """Equation 4. An offset of 1 is half a cell."""

    config: DenseSamplerConfig
    points: int

    def setup(self) -> None:
        self.offsets = Tower(self.config.widths, 2 * self.points)

    def prepare(self, trunk: Trunk, train: bool) -> Pyramid | None:
        return self.offsets.prepare(trunk, train)

    def __call__(self, features: Pyramid, offsets: Pyramid | None, anchors: Anchors) -> Courses:
        stride = features.stride(anchors.levels)[..., None, None]
        origin = anchors.points[..., None, :]
        if self.config.released_skew:
            cells = features.layout[anchors.levels][..., None, 2:0:-1]
            origin = (origin - stride / 2) * cells / (cells - 1)
        moves = self.offsets.sample(features, offsets, anchors.points, anchors.levels)
        line = origin + moves.reshape(*moves.shape[:2], -1, 2) * stride / 2
        # It predicts no height, so the ribbon gets the one that is usual on its level.
        flat = jnp.stack([line, line], axis=-2)
        reach = 3 * stride * downwards(tangents(flat))
        return Courses(flat + jnp.stack([-reach, reach], axis=-2))


class RefiningSampler(nn.Module):
    """It makes one guess for each axis, since no single guess can vary smoothly with the angle
    of a line whose two ends look alike. Which end the word starts at is left to the reader.
    """

    config: RefiningSamplerConfig
    dtype: Any

    def prepare(self, trunk: Trunk, train: bool) -> None:
        return None

    @nn.compact
    def __call__(self, features: Pyramid, prepared: None, anchors: Anchors) -> Courses:
        width = self.config.width
        x = jnp.concatenate(
            [
                features.sample(anchors.points, jnp.full_like(anchors.levels, level))
                for level in range(len(features.layout))
            ],
            axis=-1,
        )
        for layer in range(2):
            x = nn.Dense(2 * width, dtype=self.dtype, name=f"guess{layer}")(x)
            x = nn.gelu(nn.LayerNorm(dtype=self.dtype, name=f"guess{layer}_norm")(x))
        sizes = jnp.exp(jnp.clip(head(4, "sizes")(x), -4, 4)).reshape(*x.shape[:2], 2, 1, 2, 1)
        guesses = anchors.points[..., None, None, None, :] + self.guess(
            x, 40 * sizes[..., 0, :], 12 * sizes[..., 1, :]
        )

        downward_logits = head(1, "downward")(x)[..., 0]
        downward = downward_logits[..., None, None, None] > 0
        drafts = [jnp.where(downward, guesses[:, :, 1], guesses[:, :, 0])]
        for index in range(self.config.rounds):
            drafts.append(Refiner(width, self.dtype, name=f"round{index}")(features, drafts[-1])[0])
        return Courses(drafts[-1], tuple(drafts[1:-1]), guesses, downward_logits)

    def guess(self, x: Array, half_length: Array, half_height: Array) -> Array:
        """Ribbons [B, N, 2, P, 2, 2], measured from their anchors."""
        stations = self.config.stations
        moves = head(8 * stations, "moves")(x).reshape(*x.shape[:2], 2, stations, 2, 2)
        along = np.linspace(-1, 1, stations, dtype=np.float32)[:, None] * AXES[:, None]
        line = half_length * (along + moves[..., 0, :])
        reach = half_height * (downwards(jnp.asarray(AXES))[:, None] + moves[..., 1, :])
        return jnp.stack([line - reach, line + reach], axis=-2)


class QuadSampler(RefiningSampler):
    def guess(self, x: Array, half_length: Array, half_height: Array) -> Array:
        shift = half_length * head(4, "shift")(x).reshape(*x.shape[:2], 2, 1, 2)
        moves = head(16, "corners")(x).reshape(*x.shape[:2], 2, 2, 2, 2)
        # Each corner's vector is a half-length and a half-height, both corrected.
        line = half_length * (np.array([[-1], [1]]) * AXES[:, None] + moves[..., 0, :])
        line -= line.mean(-2, keepdims=True)
        reach = half_height * (downwards(jnp.asarray(AXES))[:, None] + moves[..., 1, :])
        # Not `geometry.resampled`: at this rank its gradient crashes jaxlib 0.10 on CPUs.
        along = np.linspace(0, 1, self.config.stations, dtype=np.float32)[:, None]
        line, reach = (
            ends[..., :1, :] * (1 - along) + ends[..., 1:, :] * along for ends in (line, reach)
        )
        return jnp.stack([shift + line - reach, shift + line + reach], axis=-2)
