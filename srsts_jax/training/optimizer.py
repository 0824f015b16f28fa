"""The optimizers and their schedule."""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from srsts_jax.config.training import OptimizerConfig
from srsts_jax.model.layers import Array

_NARROWEST_MATRIX = 32
_OUTPUT_LAYERS = frozenset({"characters", "moves", "output"})


def make_optimizer(config: OptimizerConfig) -> optax.GradientTransformation:
    """Its updates are for a learning rate of 1; the step scales them."""
    if config.name == "sgd":
        descent = optax.chain(
            optax.add_decayed_weights(config.weight_decay), optax.sgd(1.0, config.momentum)
        )
    else:
        descent = optax.contrib.muon(
            1.0,
            beta=config.momentum,
            weight_decay=config.weight_decay,
            adam_b2=0.99,
            muon_weight_dimension_numbers=lambda tree: jax.tree.map_with_path(_as_matrix, tree),
            consistent_rms=0.2,  # updates as large as Adam's, so that one rate serves both
        )
    clip = optax.identity() if config.clip is None else optax.clip_by_global_norm(config.clip)
    return optax.chain(clip, descent)


def _as_matrix(path: tuple[Any, ...], leaf: Any) -> optax.contrib.MuonDimensionNumbers | None:
    """Muon takes the kernels of hidden layers, and Adam the rest."""
    if path[-1].key != "kernel" or path[-2].key in _OUTPUT_LAYERS or not hasattr(leaf, "shape"):
        return None
    if min(leaf.size // leaf.shape[-1], leaf.shape[-1]) < _NARROWEST_MATRIX:
        return None
    return optax.contrib.MuonDimensionNumbers(tuple(range(leaf.ndim - 1)), leaf.ndim - 1)


def scaled(config: OptimizerConfig, rate: Array, updates: Any) -> Any:
    def scale(path: tuple[Any, ...], update: Array) -> Array:
        names = [part.key for part in path[:-1]]
        last = names[-1:] == ["characters"] or names[-2:] == ["characters", "output"]
        return update * rate * (config.characters_boost if last else 1)

    return jax.tree.map_with_path(scale, updates)


def learning_rate(config: OptimizerConfig, progress: Array) -> Array:
    """A linear warm-up, then the "poly" decay; `progress` runs from 0 to 1."""
    warm = jnp.clip(progress / config.warmup, 0.01, 1) if config.warmup else 1
    return config.learning_rate * warm * (1 - progress) ** config.power
