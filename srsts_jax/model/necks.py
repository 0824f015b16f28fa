"""Necks: they mix a backbone's four maps, finest first, into the maps that the heads share."""

import flax.linen as nn
import jax.numpy as jnp

from srsts_jax.config.model import BiFPNConfig, TopDownConfig
from srsts_jax.model.layers import Array, ConvNorm, conv, doubled, enlarged, max_pool


class Fusion(nn.Module):
    @nn.compact
    def __call__(self, *maps: Array) -> Array:
        weights = nn.relu(self.param("weights", nn.initializers.ones, (len(maps),)))
        weights = (weights / (weights.sum() + 1e-4)).astype(maps[0].dtype)
        mixed = nn.swish(sum(weight * x for weight, x in zip(weights, maps, strict=True)))
        return conv(mixed.shape[-1], 1, dtype=mixed.dtype, name="conv")(mixed)


class BiFPNPass(nn.Module):
    @nn.compact
    def __call__(self, maps: list[Array]) -> list[Array]:
        in2, in3, in4, in5 = maps
        down4 = Fusion(name="down4")(in4, doubled(in5))
        down3 = Fusion(name="down3")(in3, doubled(down4))
        out2 = Fusion(name="out2")(in2, doubled(down3))
        out3 = Fusion(name="out3")(in3, down3, max_pool(out2))
        out4 = Fusion(name="out4")(in4, down4, max_pool(out3))
        return [out2, out3, out4, Fusion(name="out5")(in5, max_pool(out4))]


class BiFPN(nn.Module):
    config: BiFPNConfig

    @nn.compact
    def __call__(self, maps: list[Array], train: bool) -> list[Array]:
        maps = [
            ConvNorm(self.config.width, name=f"lateral{level}")(x, train)
            for level, x in enumerate(maps, 2)
        ]
        for index in range(self.config.passes):
            maps = BiFPNPass(name=f"pass{index}")(maps)
        levels = dict(enumerate(maps, 2))

        def branch(source: int, target: int) -> Array:
            x = ConvNorm(self.config.branch, name=f"from{source}_to{target}")(levels[source], train)
            return enlarged(x, *levels[target].shape[1:3])

        return [
            jnp.concatenate([branch(target + above, target) for above in (2, 1, 0)], axis=-1)
            for target in (2, 3)
        ]


class TopDown(nn.Module):
    config: TopDownConfig

    @nn.compact
    def __call__(self, maps: list[Array], train: bool) -> list[Array]:
        mixed: list[Array] = []
        for level, x in reversed(list(enumerate(maps))):
            x = ConvNorm(self.config.width, 1, name=f"lateral{level}")(x, train)
            x = x + doubled(mixed[0]) if mixed else x
            mixed.insert(0, ConvNorm(self.config.width, name=f"mix{level}")(x, train))
        return mixed
