"""The attention decoder of Table 2: a GRU that spells a word while attending to its points."""

from typing import ClassVar

import flax.linen as nn
import jax.numpy as jnp
import numpy as np

from srsts_jax import geometry
from srsts_jax.alphabet import BLANK
from srsts_jax.config.model import AttentionReaderConfig
from srsts_jax.model.heads import Reading, Trunk
from srsts_jax.model.layers import Array, Tower, head
from srsts_jax.model.pyramid import Pyramid

_FREQUENCIES = 8


class SpellingStep(nn.Module):
    classes: int

    @nn.compact
    def __call__(
        self, carry: tuple[Array, Array], known: Array, keys: Array, values: Array
    ) -> tuple[tuple[Array, Array], Array]:
        """`known` is this step's true class, to go on from, or -1 to go on from its own guess."""
        (state, previous), width = carry, keys.shape[-1]
        last = nn.Embed(self.classes, width, name="embedding")(previous)
        query = nn.Dense(width, name="query")(jnp.concatenate([state, last], axis=-1))
        scores = nn.Dense(1, use_bias=False, name="score")(jnp.tanh(keys + query[..., None, :]))
        glimpse = (nn.softmax(scores, axis=-2) * values).sum(-2)
        state, _ = nn.GRUCell(width, name="gru")(state, jnp.concatenate([glimpse, last], axis=-1))
        logits = head(self.classes, "characters")(jnp.concatenate([state, glimpse], axis=-1))
        return (state, jnp.where(known < 0, logits.argmax(-1), known)), logits


class AttentionReader(nn.Module):
    """It takes K steps. Class 0 starts the text and ends it."""

    config: AttentionReaderConfig
    classes: int
    tells_direction: ClassVar[bool] = False

    def setup(self) -> None:
        self.tower = Tower(self.config.widths, self.config.width)

    def prepare(self, trunk: Trunk, train: bool) -> Pyramid | None:
        return self.tower.prepare(trunk, train)

    @nn.compact
    def __call__(
        self,
        features: Pyramid,
        maps: Pyramid | None,
        ribbons: Array,
        levels: Array,
        train: bool,
        texts: Array | None,
    ) -> Reading:
        points, width = ribbons.shape[2], self.config.width
        x = self.tower.sample(
            features, maps, geometry.centre_line(ribbons), levels, zero_outside=True
        )
        angles = np.outer(np.linspace(0, np.pi, points), np.arange(1, _FREQUENCIES + 1))
        x += nn.Dense(width, name="place")(np.hstack([np.cos(angles), np.sin(angles)]))
        values = x + nn.gelu(nn.Conv(width, (3,), name="local")(x))

        if texts is None:
            known = jnp.full((*levels.shape, points), -1)
        else:
            known = jnp.pad(texts, ((0, 0), (0, 0), (0, points - texts.shape[-1])))
        steps = nn.scan(
            SpellingStep,
            variable_broadcast="params",
            split_rngs={"params": False},
            in_axes=(2, nn.broadcast, nn.broadcast),
            out_axes=2,
        )(self.classes, name="step")
        start = jnp.zeros_like(values[:, :, 0]), jnp.full_like(known[..., 0], BLANK)
        logits = steps(start, known, nn.Dense(width, name="keys")(values), values)[1]
        return Reading(logits, spelled=True)
