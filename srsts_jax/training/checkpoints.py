"""Orbax checkpoints: written in the background, and either whole or absent."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import jax
from orbax.checkpoint import v1 as ocp

from srsts_jax.errors import InputError
from srsts_jax.training.step import State

FORMAT_VERSION = 1


@dataclass
class _LatestAndBest:
    count: int
    best: Callable[[list[int]], int | None]

    def should_preserve(self, checkpoints: Sequence[Any], *, context: Any) -> list[bool]:
        steps = [checkpoint.step for checkpoint in checkpoints]
        kept = {*sorted(steps)[-self.count :], self.best(steps)}
        return [step in kept for step in steps]


class Checkpoints:
    """`best` picks one of a list of steps, to keep beside the latest `count`."""

    def __init__(
        self, folder: Path, count: int, best: Callable[[list[int]], int | None], writing: bool
    ) -> None:
        os.environ.setdefault("EPATH_USE_TF", "0")
        # Orbax logs a traceback for each failure that it then raises.
        logging.getLogger("absl").setLevel(logging.CRITICAL)
        self._folder = folder
        self._orbax = ocp.training.Checkpointer(
            str(folder),
            preservation_policy=cast(Any, _LatestAndBest(count, best)),
            cleanup_tmp_directories=writing,
        )

    @property
    def steps(self) -> list[int]:
        return sorted(checkpoint.step for checkpoint in self._orbax.checkpoints)

    def save(self, step: int, state: State, seconds: float) -> None:
        """`seconds` is the time spent training so far."""
        if step and step not in self.steps:
            notes: Any = {"format_version": FORMAT_VERSION, "seconds": seconds}
            with self._writing():
                self._orbax.save_async(step, state, force=True, custom_metadata=notes)

    def restore(self, step: int, shapes: State, shardings: Any) -> tuple[State, float]:
        """The state at a step, on any devices, and the seconds spent on it."""
        placed = jax.tree.map(
            lambda leaf, sharding: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, sharding=sharding),
            *(shapes, shardings),
        )
        try:
            notes: Any = self._orbax.metadata(step).custom_metadata
            if notes["format_version"] != FORMAT_VERSION:
                raise InputError(f"{self._folder}: its format needs a newer srsts_jax")
            return self._orbax.load(step, placed), notes["seconds"]
        except InputError:
            raise
        except Exception as error:  # Orbax and TensorStore raise many kinds
            raise InputError(
                f"{self._folder / str(step)} is damaged; remove it to go back to the one before "
                f"({str(error).splitlines()[0][:200]})"
            ) from error

    def close(self) -> None:
        """Waits for the last one to be written."""
        with self._writing():
            self._orbax.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            causes = ("No space left on device", "Disk quota exceeded", "File too large")
            cause = next((cause for cause in causes if cause in str(error)), None)
            if cause is None:
                raise
            raise InputError(
                f"{self._folder}: cannot save a checkpoint: {cause}. The earlier ones are whole: "
                "make room, and the same command resumes"
            ) from None
