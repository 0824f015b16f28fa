"""Lets BatchNorm and the losses see the whole batch under `pmap`, as they do under `jit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import jax
import jax.numpy as jnp

_NAME: ContextVar[str | None] = ContextVar("batch_axis", default=None)


@contextmanager
def split_over(axis_name: str | None) -> Iterator[None]:
    """What is traced inside takes its batch for one device's share along this named axis."""
    token = _NAME.set(axis_name)
    try:
        yield
    finally:
        _NAME.reset(token)


def name() -> str | None:
    return _NAME.get()


def total(values: jax.Array) -> jax.Array:
    """The sum of all the values, on all devices."""
    return values.sum() if name() is None else jax.lax.psum(values.sum(), name())


def rows(count: int) -> jax.Array:
    """The places in the whole batch of this device's `count` examples."""
    return jnp.arange(count) + (0 if name() is None else count * jax.lax.axis_index(name() or ""))
