"""The script identifier: from a crop of text to a point among the vectors of scripts' names."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp

from srsts_jax.config.identifier import IdentifierConfig, VGGConfig
from srsts_jax.model.backbones import VGG, SmallNet, standardised
from srsts_jax.model.heads import Embedded
from srsts_jax.model.layers import Array, head

_SHARPNESS = 16  # from a cosine to a logit


def unit(vectors: Any) -> Any:
    """Any array."""
    return vectors / ((vectors**2).sum(-1, keepdims=True) + 1e-12) ** 0.5


class Identifier(nn.Module):
    config: IdentifierConfig
    dtype: Any = jnp.float32
    remat: bool = False

    @nn.compact
    def __call__(self, crops: Array, train: bool = False) -> Embedded:
        """`crops` is [B, H, W, 3], RGB from 0 to 255."""
        config, x = self.config, standardised(crops).astype(self.dtype)
        if isinstance(config.backbone, VGGConfig):
            x = VGG(config.backbone, name="backbone")(x)
        else:
            x = SmallNet(config.backbone, self.remat, name="backbone")(x, train)
        x, vectors = x.astype(jnp.float32), []
        if config.pooled:
            vectors.append(nn.Dense(config.width, name="pooled")(x.mean((1, 2))))
        if config.recurrent != "none":
            columns = nn.Dense(config.width, name="columns")(
                x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)
            )
            vectors.append(self._recurrent(nn.LayerNorm(name="columns_norm")(columns)))
        vectors = [nn.LayerNorm(name=f"norm{index}")(one) for index, one in enumerate(vectors)]
        features = jnp.stack(vectors).sum(0) if config.fusion == "sum" else jnp.hstack(vectors)

        shape = len(config.names), config.word_size
        names = jax.lax.stop_gradient(self.param("names", nn.initializers.normal(1), shape))
        mapped = nn.Dense(config.word_size, name="output")(features)
        characters = None
        if config.characters and (train or self.is_initializing()):
            characters = head(config.characters, "characters")(features)
        return Embedded(features, _SHARPNESS * unit(mapped) @ unit(names).T, characters)

    def _recurrent(self, columns: Array) -> Array:
        def states(width: int, name: str, reverse: bool = False) -> Any:
            return nn.RNN(nn.OptimizedLSTMCell(width, name=name), reverse=reverse)(columns)

        if self.config.recurrent == "last":
            return states(self.config.width, "rightwards")[:, -1]
        half = self.config.width // 2
        both = states(half, "rightwards"), states(half, "leftwards", reverse=True)
        return jnp.hstack([one.mean(1) for one in both])
