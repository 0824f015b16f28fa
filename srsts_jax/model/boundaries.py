"""Boundary heads: from an anchor to its word's outline. No reader sees what they give."""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp

from srsts_jax import geometry
from srsts_jax.config.model import MaskBoundaryConfig, RibbonBoundaryConfig
from srsts_jax.model.heads import Anchors, Courses, MaskMaps, MaskShapes, RibbonShapes, Trunk
from srsts_jax.model.layers import Array, Tower, enlarged, head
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
        maps = trunk.maps[: self.levels]
        distances = [
            nn.sigmoid(self.box(x, train)) * scale * _LONGEST_REACH
            for x, scale in zip(maps, self.box_scales, strict=True)
        ]
        # The last, 1 x 1 convolution commutes with enlarging, and is cheaper before it.
        prototypes = [nn.relu(enlarged(self.prototypes(x, train), *trunk.size)) for x in maps]
        return MaskMaps(
            Pyramid.of(distances, trunk.strides[: self.levels]),
            trunk.on_anchor_levels(lambda x: jnp.tanh(self.coefficients(x, train))),
            Pyramid.of(prototypes, (1,) * self.levels),
        )

    def __call__(
        self, features: Pyramid, maps: MaskMaps, anchors: Anchors, courses: Courses
    ) -> MaskShapes:
        distances = maps.distances.sample(anchors.points, anchors.levels)
        boxes = jnp.tile(anchors.points, 2) + distances * jnp.array([-1, -1, 1, 1])
        return MaskShapes(boxes, maps.coefficients.sample(anchors.points, anchors.levels))


def mask_logits(
    maps: MaskMaps, coefficients: Array, levels: Array, boxes: Array, side: int
) -> Array:
    """Each anchor's mask [B, N, side, side], on a grid stretched over its box."""
    steps = (jnp.arange(side) + 0.5) / side
    grid = jnp.stack(jnp.meshgrid(steps, steps), axis=-1)
    low, high = boxes[..., None, None, :2], boxes[..., None, None, 2:]
    prototypes = maps.prototypes.sample(low + (high - low) * grid, levels)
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
