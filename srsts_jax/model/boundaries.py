"""Boundary heads: from an anchor to its word's outline. No reader sees what they give."""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp

from srsts_jax import geometry
from srsts_jax.config.model import MaskBoundaryConfig, RibbonBoundaryConfig
from srsts_jax.model.heads import Anchors, Courses, MaskMaps, MaskShapes, RibbonShapes, Trunk
from srsts_jax.model.layers import Array, Tower, head
from srsts_jax.model.pyramid import Pyramid
from srsts_jax.model.refiner import Refiner

_LONGEST_REACH = 640  # pixels from an anchor to a side of its box


class MaskBoundary(nn.Module):
    """Section 3.3."""

    config: MaskBoundaryConfig
    levels: int

    def setup(self) -> None:
        widths = (self.config.width,)
        self.box = Tower(widths, 4, bias=-3.0)
        self.box_scales = self.param("box_scales", nn.initializers.ones, (self.levels,))
        self.coefficients = Tower(widths, self.config.prototypes, bias=0.1)
        self.prototypes = Tower(widths, self.config.prototypes, bias=0.5)

    def prepare(self, trunk: Trunk, train: bool) -> MaskMaps:
        return MaskMaps(
            self.box.prepare(trunk, train),
            self.coefficients.prepare(trunk, train),
            trunk.on_anchor_levels(lambda x: self.prototypes(x, train)),
        )

    def __call__(
        self, features: Pyramid, maps: MaskMaps, anchors: Anchors, courses: Courses
    ) -> MaskShapes:
        places = anchors.points, anchors.levels
        distances = nn.sigmoid(self.box.sample(features, maps.box, *places))
        distances *= jnp.asarray(self.box_scales)[anchors.levels][..., None] * _LONGEST_REACH
        return MaskShapes(
            jnp.tile(anchors.points, 2) + distances * jnp.array([-1, -1, 1, 1]),
            jnp.tanh(self.coefficients.sample(features, maps.coefficients, *places)),
        )


def mask_logits(
    maps: MaskMaps, coefficients: Array, levels: Array, boxes: Array, side: int
) -> Array:
    """Each anchor's mask [B, N, side, side], on a grid stretched over its box."""
    steps = (jnp.arange(side) + 0.5) / side
    grid = jnp.stack(jnp.meshgrid(steps, steps), axis=-1)
    low, high = boxes[..., None, None, :2], boxes[..., None, None, 2:]
    layout = maps.prototypes.layout[levels][..., None, None, :]
    cells, stride = layout[..., 2:0:-1], layout[..., 3:]
    aligned = (low + (high - low) * grid - 0.5) * (cells - 1) / (cells * stride - 1) + 0.5
    prototypes = nn.relu(maps.prototypes.sample(aligned * stride, levels))
    return (prototypes * coefficients[..., None, None, :]).sum(-1)


class RibbonBoundary(nn.Module):
    config: RibbonBoundaryConfig
    dtype: Any

    def prepare(self, trunk: Trunk, train: bool) -> None:
        return None

    @nn.compact
    def __call__(
        self, features: Pyramid, prepared: None, anchors: Anchors, courses: Courses
    ) -> RibbonShapes:
        course = geometry.resampled(courses.ribbons, self.config.stations)
        ribbons, summary = Refiner(self.config.width, self.dtype, name="edges")(features, course)
        summary = nn.gelu(nn.Dense(self.config.width, dtype=self.dtype, name="summary")(summary))
        return RibbonShapes(ribbons, head(1, "quality")(summary)[..., 0])
