"""Backbones.

A spotter's has a `stem` to stride 2, and takes its output on to four coarser maps. A script
identifier's gives one map.
"""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from srsts_jax.config.identifier import SmallNetConfig, VGGConfig
from srsts_jax.config.model import LightNetConfig, ResNetConfig
from srsts_jax.model.layers import KAIMING, Array, ConvNorm, conv, max_pool, recomputed

_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)  # ImageNet's
_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], np.float32)


def standardised(images: Array) -> Array:
    """Row by row, since XLA's CPU code is slow over an axis of three."""
    rows, width = images.reshape(*images.shape[:-2], -1), images.shape[-2]
    rows = (rows - np.tile(_MEAN, width)) * np.tile(1 / _DEVIATION, width)
    return jax.lax.optimization_barrier(rows).reshape(images.shape)


class Block(nn.Module):
    width: int
    stride: int | tuple[int, int] = 1
    bottleneck: bool = False

    @nn.compact
    def __call__(self, x: Array, train: bool) -> Array:
        width, stride = self.width, self.stride
        if self.bottleneck:
            y = ConvNorm(width, 1, name="conv1")(x, train)
            y = ConvNorm(width, 3, stride, name="conv2")(y, train)
            y = ConvNorm(4 * width, 1, relu=False, name="conv3")(y, train)
        else:
            y = ConvNorm(width, 3, stride, name="conv1")(x, train)
            y = ConvNorm(width, 3, relu=False, name="conv2")(y, train)
        if stride != 1 or x.shape != y.shape:
            x = ConvNorm(y.shape[-1], 1, stride, relu=False, name="shortcut")(x, train)
        y = nn.relu(x + y)
        # Or XLA works each block's sum out again in every later block, and in its other users.
        return y if train else jax.lax.optimization_barrier(y)


class Stages(nn.Module):
    """ResNet's stages; each after the first halves the map."""

    widths: tuple[int, ...]
    blocks: tuple[int, ...]
    bottleneck: bool = False
    remat: bool = False

    @nn.compact
    def __call__(self, x: Array, train: bool) -> list[Array]:
        maps, layer = [], recomputed(Block, self.remat)
        for stage, (width, blocks) in enumerate(zip(self.widths, self.blocks, strict=True), 1):
            for block in range(blocks):
                stride = 2 if stage > 1 and block == 0 else 1
                x = layer(width, stride, self.bottleneck, name=f"stage{stage}_{block}")(x, train)
            maps.append(x)
        return maps


class ResNet(nn.Module):
    config: ResNetConfig
    remat: bool = False

    def setup(self) -> None:
        widths = tuple(self.config.width * 2**stage for stage in range(4))
        self.stem = ConvNorm(self.config.width, 7, 2)
        self.stages = Stages(widths, self.config.blocks, self.config.bottleneck, self.remat)

    def __call__(self, stem: Array, train: bool) -> list[Array]:
        return self.stages(max_pool(stem), train)


class LinearStem(nn.Module):
    """6 x 6 filters at stride 2, stored as 3 x 3 over 2 x 2 blocks of pixels.

    With no nonlinearity, a reader can take out each word's own brightness and contrast.
    """

    width: int

    @nn.compact
    def __call__(self, x: Array, train: bool) -> Array:
        batch, rows, columns = len(x), x.shape[1] // 2, x.shape[2] // 2
        x = x[:, : 2 * rows, : 2 * columns].reshape(batch, 2 * rows, -1)
        x = jnp.pad(x, ((0, 0), (0, 0), (6, 6 + columns % 2 * 6)))
        return nn.Conv(
            self.width,
            (3, 3),
            dtype=x.dtype,
            kernel_init=KAIMING,
            conv_general_dilated=_in_pairs,
            name="conv",
        )(x.reshape(batch, 2 * rows, -1, 12))[:, :, :columns]


def _in_pairs(x: Array, kernel: Array, *_: Any, **options: Any) -> Array:
    """The stem on runs of four pixels. Two outputs come from each pair of runs, since XLA's CPU
    code is slow with few channels.
    """
    width = kernel.shape[-1]
    rows = kernel.reshape(3, 3, 2, 6, width).swapaxes(1, 2).reshape(6, 18, width)
    both = jnp.stack([jnp.pad(rows, ((0, 0), ends, (0, 0))) for ends in ((0, 6), (6, 0))], 2)
    y = jax.lax.conv_general_dilated(
        x, both.reshape(6, 2, 12, -1), (2, 1), ((2, 2), (0, 0)), **options
    )
    return y.reshape(*y.shape[:2], -1, width)


class LightNet(nn.Module):
    config: LightNetConfig
    remat: bool = False

    def setup(self) -> None:
        self.stem = LinearStem(self.config.stem)
        self.down1 = ConvNorm(2 * self.config.stem, stride=2)
        self.down2 = ConvNorm(self.config.widths[0], stride=2)
        self.stages = Stages(self.config.widths, self.config.blocks, remat=self.remat)

    def __call__(self, stem: Array, train: bool) -> list[Array]:
        return self.stages(self.down2(self.down1(nn.relu(stem), train), train), train)


class VGG(nn.Module):
    config: VGGConfig

    @nn.compact
    def __call__(self, x: Array) -> Array:
        index = 0  # as PyTorch numbers the layers
        for width, blocks in zip(self.config.widths, self.config.blocks, strict=True):
            x = nn.max_pool(x, (2, 2), (2, 2)) if index else x
            for _ in range(blocks):
                x = nn.relu(conv(width, use_bias=True, dtype=x.dtype, name=f"layer{index}")(x))
                index += 2
            index += 1
        return x


class SmallNet(nn.Module):
    """It first takes out each crop's own colour and contrast."""

    config: SmallNetConfig
    remat: bool = False

    @nn.compact
    def __call__(self, x: Array, train: bool) -> Array:
        x -= x.mean((1, 2), keepdims=True)
        x *= jax.lax.rsqrt((x**2).mean((1, 2, 3), keepdims=True) + 1e-3)
        x = nn.relu(LinearStem(self.config.widths[0], name="stem")(x, train))
        stages = Stages(self.config.widths, self.config.blocks, remat=self.remat, name="stages")
        return stages(x, train)[-1]
