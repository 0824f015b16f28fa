"""The training loop, for one device or many hosts."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np

from srsts_jax.config.training import TrainConfig
from srsts_jax.data.examples import Examples
from srsts_jax.data.feeders import batches
from srsts_jax.data.photos import Photos
from srsts_jax.errors import InputError
from srsts_jax.training import hosts
from srsts_jax.training.clock import Clock
from srsts_jax.training.interruptions import interruptions
from srsts_jax.training.logs import Metrics
from srsts_jax.training.objective import Batch, Terms
from srsts_jax.training.start import starting_variables, with_characters_of
from srsts_jax.training.step import State, initial_state, make_step
from srsts_jax.training.validation import validate
from srsts_jax.training.workdir import Workdir, state_shapes, weights_of
from srsts_jax.weights.file import save_weights

# Called after each step with its number, the run's progress from 0 to 1, and any new metrics.
Report = Callable[[int, float, Metrics], None]

_HOPELESS = 8  # steps in a row whose loss is not finite


def train(
    config: TrainConfig, path: str | os.PathLike[str], report: Report = lambda *_: None
) -> Path | None:
    """Trains, or resumes, in a work folder. Gives the weights file, or None if interrupted.

    Ctrl-C and SIGTERM finish the step and save a checkpoint. On several hosts, each calls it.
    """
    photos = Photos(config.data)
    config = with_characters_of(photos, config)
    examples, layout = Examples(config, photos), hosts.Layout(config)
    with interruptions() as interrupted, Workdir(path, config) as workdir:
        run = _Run(config, workdir, layout, report, interrupted.is_set, photos)
        if run.progress < 1:
            with _loaded_ahead(examples, run.step, layout) as next_batch:
                run.go(next_batch)
        if run.progress < 1:
            return None
        weights = weights_of(config, run.state)
        if hosts.is_leader():
            save_weights(weights, workdir.weights)
        return workdir.weights


def jitted_step(config: TrainConfig, layout: hosts.Layout) -> Any:
    state = layout.of_state(state_shapes(config))
    return jax.jit(
        make_step(config),
        in_shardings=(state, layout.split, layout.replicated),
        out_shardings=(state, layout.replicated),
        donate_argnums=0,
    )


class _Run:
    def __init__(
        self,
        config: TrainConfig,
        workdir: Workdir,
        layout: hosts.Layout,
        report: Report,
        interrupted: Callable[[], bool],
        photos: Photos,
    ) -> None:
        self._config, self._workdir, self._layout = config, workdir, layout
        self._report, self._interrupted, self._held_out = report, interrupted, photos.validation
        self.state, self._seconds = self._resume_or_start()
        self.step = int(self.state["step"])
        self._clock, self._window = Clock(self._seconds), list[Terms]()
        self._skipped = 0  # steps in a row, up to the latest summary, whose loss was not finite
        workdir.begin(self.step, finished=self.progress >= 1)

    @property
    def progress(self) -> float:
        minutes = self._config.minutes
        return max(self.step / self._config.steps, self._seconds / 60 / minutes if minutes else 0)

    def go(self, next_batch: Callable[[], Batch]) -> None:
        """Until the run is finished or interrupted."""
        config, clock = self._config, self._clock
        step_once = jitted_step(config, self._layout)
        agreed = hosts.Agreement(self._layout, self._seconds)
        if self.step == 0 and config.init is not None and config.validate_every:
            self._record({}, validating=True)
        stop = agreed(self._interrupted(), clock.seconds)[0]
        while self.progress < 1 and not stop:
            with self._saved_on_error(), clock.waiting():
                batch = next_batch()
            self.state, terms = step_once(self.state, batch, np.float32(self.progress))
            jax.block_until_ready(self._window[-1:])  # stay just one step ahead of the devices
            clock.tick()
            self.step += 1
            self._window.append(terms)
            stop, self._seconds = agreed(self._interrupted(), clock.seconds)

            due = partial(_due, self.step, self.progress >= 1)
            validating = due(config.validate_every) and bool(self._held_out)
            saving = due(config.checkpoint_every) or validating
            summary = self._summary() if saving or due(config.log_every) else {}
            with self._saved_on_error():
                self._record(summary, validating)
            if saving:
                self._save()
        self._save()

    @contextmanager
    def _saved_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            if jax.process_count() == 1:  # saving takes every host
                self._save()
            raise

    def _resume_or_start(self) -> tuple[State, float]:
        shapes, checkpoints = state_shapes(self._config), self._workdir.checkpoints
        shardings = self._layout.of_state(shapes)
        if checkpoints.steps:
            self._workdir.check_resumable()
            return checkpoints.restore(checkpoints.steps[-1], shapes, shardings)
        start = jax.jit(partial(initial_state, self._config), out_shardings=shardings)
        return start(jax.device_get(starting_variables(self._config))), 0.0

    def _record(self, metrics: Metrics, validating: bool) -> None:
        pictures: dict[str, Any] = {}
        if validating and self._held_out:
            # The last validation is not given up, since no later run would make up for it.
            abandoned = self._interrupted if self.progress < 1 else lambda: False
            with self._clock.aside():
                weights = weights_of(self._config, self.state)
                scores, pictures = validate(weights, self._held_out, abandoned)
            metrics = metrics | scores
        self._workdir.log(self.step, metrics, pictures)
        self._report(self.step, min(self.progress, 1), metrics)

    def _summary(self) -> Metrics:
        """Counts are totals over the steps since the last summary, and the rest are means."""
        steps, self._window = jax.device_get(self._window), []
        columns = {name: np.array([terms[name] for terms in steps]) for name in steps[0]}
        finite = ~columns["skipped"]
        self._skipped = int(finite[::-1].argmax()) if finite.any() else self._skipped + len(finite)
        if self._skipped >= _HOPELESS:
            raise InputError(
                f"the loss is not finite at step {self.step}: lower optimizer.learning_rate"
            )
        return {
            name: (values[finite].mean() if values.dtype.kind == "f" else values.sum()).item()
            for name, values in columns.items()
            if finite.any() or values.dtype.kind != "f"
        } | self._clock.rates(self._config.data.batch_size)

    def _save(self) -> None:
        """Weights that have just given a non-finite loss may be past saving, so they must not
        push out a good checkpoint.
        """
        if not (self._window[-1]["skipped"] if self._window else self._skipped):
            self._workdir.save(self.step, self.state, self._seconds)


def _due(step: int, last: bool, every: int) -> bool:
    return every > 0 and (last or step % every == 0)


@contextmanager
def _loaded_ahead(
    examples: Examples, step: int, layout: hosts.Layout
) -> Iterator[Callable[[], Batch]]:
    """Gives each batch in turn, while another thread puts the next on the devices."""
    with closing(batches(examples, step, layout.rows)) as feed, ThreadPoolExecutor(1) as loader:

        def load() -> Batch:
            return layout.batch(next(feed))

        upcoming = loader.submit(load)

        def next_batch() -> Batch:
            nonlocal upcoming
            batch, upcoming = upcoming.result(), loader.submit(load)
            return batch

        yield next_batch
