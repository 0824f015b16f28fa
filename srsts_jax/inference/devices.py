"""Spreads photos over the local devices."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import cycle
from typing import Any

import jax

from srsts_jax.ahead import ahead


def current() -> Any:
    """This thread's default device."""
    chosen = jax.default_device.value
    return jax.local_devices(backend=chosen)[0] if isinstance(chosen, str | None) else chosen


def spread[T, R](work: Callable[[T], R], sources: Iterable[T]) -> Iterator[tuple[T, Future[R]]]:
    """As `ahead`, with the devices taking turns, unless the caller has chosen one."""
    devices = [current()] if jax.default_device.value else jax.local_devices()

    def on_its_device(pair: tuple[T, Any]) -> R:
        with jax.default_device(pair[1]):
            return work(pair[0])

    threads = 2 if devices[0].platform == "cpu" else 4 * len(devices)
    results = ahead(on_its_device, zip(sources, cycle(devices)), threads)
    return ((source, result) for (source, _), result in results)
