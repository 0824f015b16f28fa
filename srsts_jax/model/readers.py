"""Readers: from sampled points to character logits, one frame for each point."""

from functools import partial
from typing import Any, ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.model import PixelReaderConfig, SequenceReaderConfig
from srsts_jax.model import winograd
from srsts_jax.model.backbones import Block
from srsts_jax.model.heads import Reading, Trunk
from srsts_jax.model.layers import Array, ConvNorm, Tower, head, scale_gradient
from srsts_jax.model.pyramid import Pyramid
from srsts_jax.model.refiner import lattice, tangents

_MARGIN = 0.12  # word heights that are sampled beyond the top and the bottom
_END_MARGIN = 0.2  # and beyond each end
_SPOTTING_END_MARGIN = 0.35  # more, since the sampler stops short more often on new photos
_POINT_GRADIENT = 0.05  # fine features give the points a noisy gradient, so little of it passes
_HEADS = 4


class NoReader(nn.Module):
    """All its frames are blank."""

    def prepare(self, trunk: Trunk, train: bool) -> None:
        return None

    def __call__(self, features: Pyramid, prepared: None, ribbons: Array, *_: Any) -> Reading:
        return Reading(jnp.zeros((*ribbons.shape[:3], 1)))


class PixelReader(nn.Module):
    """Equation 6."""

    config: PixelReaderConfig
    classes: int
    tells_direction: ClassVar[bool] = False

    def setup(self) -> None:
        self.characters = Tower(self.config.widths, self.classes)

    def prepare(self, trunk: Trunk, train: bool) -> Pyramid | None:
        return self.characters.prepare(trunk, train)

    def __call__(
        self,
        features: Pyramid,
        logits: Pyramid | None,
        ribbons: Array,
        levels: Array,
        train: bool,
        texts: Array | None,
    ) -> Reading:
        line = geometry.centre_line(ribbons)
        return Reading(self.characters.sample(features, logits, line, levels, zero_outside=True))


class SequenceBlock(nn.Module):
    """Order comes from the convolution alone, so it reads any number of points."""

    @nn.compact
    def __call__(self, x: Array) -> Array:
        width, dtype = x.shape[-1], x.dtype
        y = nn.LayerNorm(dtype=dtype, name="local_norm")(x)
        local = partial(nn.Conv, conv_general_dilated_cls=winograd.Convolve, dtype=dtype)
        y = nn.gelu(local(width * 3 // 2, (3,), padding=1, name="local_in")(y))
        x += nn.Dense(width, dtype=dtype, name="local_out")(y)
        y = nn.LayerNorm(dtype=dtype, name="attention_norm")(x)
        y = nn.Dense(3 * width, dtype=dtype, name="attention_in")(y)
        query, key, value = jnp.split(y.reshape(*x.shape[:2], 3 * _HEADS, -1), 3, axis=2)
        y = nn.dot_product_attention(query, key, value, dtype=dtype).reshape(x.shape)
        return x + nn.Dense(width, dtype=dtype, name="attention_out")(y)


class SequenceReader(nn.Module):
    """At each point it takes the neck's features, and a column of the stem's across the line,
    from the octave of the image that suits the word's size.
    """

    config: SequenceReaderConfig
    classes: int
    dtype: Any
    tells_direction: ClassVar[bool] = True

    def prepare(self, trunk: Trunk, train: bool) -> Pyramid:
        return trunk.stems()

    @nn.compact
    def __call__(
        self,
        features: Pyramid,
        stems: Pyramid,
        ribbons: Array,
        levels: Array,
        train: bool,
        texts: Array | None,
    ) -> Reading:
        batch, slots, points = ribbons.shape[:3]
        fine, middle, coarse = self.config.widths
        fixed = jax.lax.stop_gradient(ribbons)
        margin = _END_MARGIN if train else _SPOTTING_END_MARGIN
        x = self._strokes(stems, scale_gradient(ribbons, _POINT_GRADIENT), margin)
        x = x.reshape(batch * slots, *x.shape[2:])
        x = nn.relu(nn.Dense(fine // 2, dtype=self.dtype, name="steer")(x))
        x = ConvNorm(fine, stride=(2, 1), name="fine0")(x, train)
        x = ConvNorm(fine, name="fine1")(x, train)
        x = ConvNorm(middle, stride=(2, 1), name="middle0")(x, train)
        x = Block(middle, name="middle1")(x, train)
        x = Block(coarse, 2, name="coarse")(x, train)

        x = x.swapaxes(1, 2).reshape(len(x), points // 2, -1)
        x = nn.Dense(self.config.width, dtype=self.dtype, name="columns")(x)
        context = features.sample(
            geometry.centre_line(fixed)[:, :, ::2], features.level_for(geometry.height(fixed) / 2.5)
        )
        x += nn.Dense(
            self.config.width, dtype=self.dtype, kernel_init=nn.initializers.zeros, name="context"
        )(context).reshape(x.shape)
        for index in range(self.config.blocks):
            x = SequenceBlock(name=f"block{index}")(x)
        x = nn.LayerNorm(dtype=self.dtype, name="norm")(x)
        logits = head(2 * self.classes, "characters")(x)  # two frames from each position
        return Reading(
            logits.reshape(batch, slots, points, self.classes),
            head(1, "turned")(x.mean(1)).reshape(batch, slots),
        )

    def _strokes(self, stems: Pyramid, ribbons: Array, margin: float) -> Array:
        """Stem features [B, N, rows, K, 5C], with each word's own colour and contrast taken out."""
        rows, points = self.config.rows, ribbons.shape[2]
        fixed = jax.lax.stop_gradient(ribbons)
        height, length, tangent = geometry.height(fixed), geometry.length(fixed), tangents(fixed)
        outwards = np.linspace(-margin, margin, points)[:, None]
        ribbons += (tangent * outwards * height[..., None, None])[..., None, :]
        spacing = (height * (1 + 2 * _MARGIN) / rows) ** 0.75 * (length / points) ** 0.25
        across = np.linspace(-_MARGIN, 1 + _MARGIN, rows)
        x = stems.sample(lattice(ribbons, across), stems.level_for(1.3 * spacing))
        x -= x.mean((2, 3), keepdims=True)
        x = (x * jax.lax.rsqrt((x**2).mean((2, 3, 4), keepdims=True) + 1e-3)).astype(self.dtype)
        # The stem's filters are fixed to the image's axes. Multiplied by harmonics of the line's
        # angle, they let the next layer turn them to the word's.
        cos, sin = tangent[..., 0], tangent[..., 1]
        harmonics = jnp.stack([jnp.ones_like(cos), cos, sin, cos**2 - sin**2, 2 * cos * sin], -1)
        steered = x[..., None, :] * harmonics[:, :, None, :, :, None].astype(self.dtype)
        return steered.reshape(*x.shape[:-1], -1)
