"""The module that a config describes, and its first variables."""

from typing import Any

import jax
import jax.numpy as jnp

from srsts_jax.config.identifier import IdentifierConfig, NetworkConfig
from srsts_jax.model.heads import Variables
from srsts_jax.model.identifier import Identifier
from srsts_jax.model.layers import Array
from srsts_jax.model.srsts import SRSTS


def module_of(config: NetworkConfig, dtype: Any = jnp.float32, remat: bool = False) -> Any:
    if isinstance(config, IdentifierConfig):
        return Identifier(config, dtype, remat)
    return SRSTS(config, dtype, remat)


def fresh_variables(config: NetworkConfig, seed: int = 0) -> Variables:
    """Untrained ones."""
    return _jitted_initial(config, seed)


def variable_shapes(config: NetworkConfig) -> Variables:
    return _jitted_initial.eval_shape(config, 0)


def _initial(config: NetworkConfig, seed: Array) -> Variables:
    key = jax.random.key(seed, impl="unsafe_rbg")  # it compiles in a quarter of the time
    if isinstance(config, IdentifierConfig):
        return dict(Identifier(config).init(key, jnp.zeros((1, *config.crop, 3), jnp.uint8)))
    side = 2 * config.backbone_strides[-1]
    return dict(SRSTS(config).init(key, jnp.zeros((1, side, side, 3), jnp.uint8), 1))


_jitted_initial = jax.jit(_initial, static_argnums=0)
