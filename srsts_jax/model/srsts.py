"""The whole network: a trunk, anchors, and a detector and a recognizer that share them."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import struct

from srsts_jax import geometry
from srsts_jax.alphabet import Alphabet
from srsts_jax.config import model as configs
from srsts_jax.model.anchors import AnchorEstimator
from srsts_jax.model.backbones import LightNet, ResNet, standardised
from srsts_jax.model.boundaries import MaskBoundary, RibbonBoundary
from srsts_jax.model.heads import (
    Anchors,
    Courses,
    Encoded,
    MaskShapes,
    Reading,
    RibbonShapes,
    Trunk,
)
from srsts_jax.model.layers import Array, halved, max_pool, recomputed
from srsts_jax.model.necks import BiFPN, TopDown
from srsts_jax.model.pyramid import Pyramid
from srsts_jax.model.readers import NoReader, PixelReader, SequenceReader
from srsts_jax.model.samplers import DenseSampler, QuadSampler, RefiningSampler
from srsts_jax.model.speller import AttentionReader

_OCTAVES = 4


@struct.dataclass
class Outputs:
    anchor_logits: tuple[Array, ...]  # [B, H / stride, W / stride] for each level
    anchors: Anchors
    courses: Courses
    shapes: MaskShapes | RibbonShapes
    reading: Reading


class SRSTS(nn.Module):
    config: configs.ModelConfig
    dtype: Any = jnp.float32  # of the hidden layers; geometry and logits are always float32
    remat: bool = False  # the backbone's blocks and the neck keep no activations for the gradient

    def setup(self) -> None:
        config, dtype = self.config, self.dtype
        classes = Alphabet(config.alphabet).classes
        parts: dict[type, Any] = {
            configs.ResNetConfig: lambda own: ResNet(own, self.remat),
            configs.LightNetConfig: lambda own: LightNet(own, self.remat),
            configs.BiFPNConfig: recomputed(BiFPN, self.remat),
            configs.TopDownConfig: recomputed(TopDown, self.remat),
            configs.DenseSamplerConfig: lambda own: DenseSampler(own, config.points),
            configs.RefiningSamplerConfig: lambda own: RefiningSampler(own, dtype),
            configs.QuadSamplerConfig: lambda own: QuadSampler(own, dtype),
            configs.MaskBoundaryConfig: lambda own: MaskBoundary(own, len(config.anchor_strides)),
            configs.RibbonBoundaryConfig: lambda own: RibbonBoundary(own, dtype),
            configs.PixelReaderConfig: lambda own: PixelReader(own, classes),
            configs.SequenceReaderConfig: lambda own: SequenceReader(own, classes, dtype),
            configs.AttentionReaderConfig: lambda own: AttentionReader(own, classes),
            configs.NoReaderConfig: lambda own: NoReader(),
        }
        self.backbone, self.neck, self.sampler, self.boundary, self.reader = (
            parts[type(own)](own)
            for own in (
                config.backbone,
                config.neck,
                config.sampler,
                config.boundary,
                config.reader,
            )
        )
        self.anchors = AnchorEstimator(config.anchors)

    def __call__(self, images: Array, anchors: Anchors | int = 100, train: bool = False) -> Outputs:
        """Everything at once, at the given anchors or at this many of the highest peaks.

        `images` is [B, H, W, 3], RGB from 0 to 255, with sides that the backbone's coarsest
        stride divides.
        """
        anchor_logits, encoded = self.encode(images, train)
        if isinstance(anchors, int):
            anchors = highest_peaks(anchor_logits, self.config.anchor_strides, anchors)[1]
        courses, shapes = self.locate(encoded, anchors)
        ribbons = geometry.resampled(courses.ribbons, self.config.points)
        reading = self.read(encoded, ribbons, anchors.levels, train)
        return Outputs(anchor_logits, anchors, courses, shapes, reading)

    def encode(
        self, images: Array, train: bool = False, sparse: bool = False
    ) -> tuple[tuple[Array, ...], Encoded]:
        """The anchor logits of each level, and what `locate` and `read` need.

        With `sparse`, the heads' maps are left for those to compute, only where they are read.
        The results are the same; it is not for training.
        """
        images = standardised(images).astype(self.dtype)
        stem = self.backbone.stem(images, train)
        maps = self.neck(self.backbone(stem, train), train)

        def stems() -> Pyramid:
            octave, levels = images, [stem]
            for _ in range(1, _OCTAVES):
                octave = halved(octave)
                levels.append(self.backbone.stem(octave, train))
            return Pyramid.of(levels, [2 << octave for octave in range(_OCTAVES)])

        strides, levels = self.config.neck_strides, len(self.config.anchor_strides)
        trunk = Trunk(maps, strides, levels, stems, sparse)
        return tuple(self.anchors(x, train) for x in maps[:levels]), Encoded(
            Pyramid.of(maps, strides),
            *(part.prepare(trunk, train) for part in (self.sampler, self.boundary, self.reader)),
        )

    def locate(
        self, encoded: Encoded, anchors: Anchors
    ) -> tuple[Courses, MaskShapes | RibbonShapes]:
        """For each anchor, where to read and the word's outline."""
        courses = self.sampler(encoded.features, encoded.sampler, anchors)
        return courses, self.boundary(encoded.features, encoded.boundary, anchors, courses)

    def read(
        self,
        encoded: Encoded,
        ribbons: Array,
        levels: Array,
        train: bool = False,
        texts: Array | None = None,
    ) -> Reading:
        """Reads at the K stations of ribbons [B, N, K, 2, 2].

        Given the true `texts`, an attention reader goes on from them and not from its own guesses.
        """
        return self.reader(encoded.features, encoded.reader, ribbons, levels, train, texts)


def highest_peaks(
    logits: tuple[Array, ...], strides: tuple[int, ...], count: int
) -> tuple[Array, Anchors]:
    """The `count` highest local maxima over all levels, highest first: their logits and places."""
    scores, cells = [], []
    for level, (x, stride) in enumerate(zip(logits, strides, strict=True)):
        highest = max_pool(x[..., None], 1)[..., 0]
        scores.append(jnp.where(x == highest, x, -jnp.inf).reshape(len(x), -1))
        row, column = (np.indices(x.shape[1:]).reshape(2, -1) + 0.5) * stride
        cells.append(np.stack([column, row, np.full_like(row, level)], axis=-1))
    peaks, best = jax.lax.top_k(jnp.concatenate(scores, axis=1), count)
    chosen = jnp.asarray(np.concatenate(cells))[best]
    return peaks, Anchors(chosen[..., :2], chosen[..., 2].astype(jnp.int32))
