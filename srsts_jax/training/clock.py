"""Measures the time spent training."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Clock:
    """It starts after the first step, which is mostly compilation."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._last: float | None = None
        self._steps, self._stepping, self._waited, self._aside = 0, 0.0, 0.0, 0.0

    def tick(self) -> None:
        now = time.monotonic()
        if self._last is None:
            self._waited = self._aside = 0.0
        else:
            self.seconds += now - self._last
            self._stepping += now - self._last - self._aside
            self._steps, self._aside = self._steps + 1, 0.0
        self._last = now

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """For input."""
        start = time.monotonic()
        yield
        self._waited += time.monotonic() - start

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Time that counts towards `minutes`, but not towards the rates."""
        start = time.monotonic()
        yield
        self._aside += time.monotonic() - start

    def rates(self, batch_size: int) -> dict[str, float]:
        """Since the last call."""
        if not self._steps:
            return {}
        rates = {
            "seconds_a_step": self._stepping / self._steps,
            "images_a_second": batch_size * self._steps / self._stepping,
            "input_wait_a_step": self._waited / self._steps,
        }
        self._steps, self._stepping, self._waited = 0, 0.0, 0.0
        return rates
