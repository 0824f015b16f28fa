"""The training loop."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from srsts_jax.config.training import TrainConfig
from srsts_jax.data.examples import Examples
from srsts_jax.data.feeders import batches
from srsts_jax.data.records import Record
from srsts_jax.errors import InputError
from srsts_jax.evaluation.evaluate import predict
from srsts_jax.evaluation.protocols import Protocol
from srsts_jax.evaluation.scoring import Score, image_names, score
from srsts_jax.inference.spotter import Spotter
from srsts_jax.training.objective import Batch, Terms
from srsts_jax.training.start import starting_variables
from srsts_jax.training.step import State, initial_state, make_step
from srsts_jax.training.workdir import Workdir, weights_of
from srsts_jax.weights.file import Weights, save_weights

# Called after each step with its number, the run's progress from 0 to 1, and any new metrics.
Report = Callable[[int, float, dict[str, float]], None]


def train(config: TrainConfig, path: Path, report: Report = lambda *_: None) -> Path | None:
    """Trains, or resumes, in a work folder. Gives the weights file, or None if interrupted.

    Ctrl-C and SIGTERM finish the step and save a checkpoint.
    """
    examples = Examples(config)
    for records in examples.photos.validation:
        image_names(records)  # refuses clashing names now, not at the first validation
    replicated, split = _shardings(config.data.batch_size)
    step_once = jax.jit(make_step(config), donate_argnums=0, out_shardings=replicated)
    with Workdir(path, config) as workdir:
        state, seconds = _resume_or_start(config, workdir, replicated)
        step = int(state["step"])
        workdir.begin(finished=_progress(config, step, seconds) >= 1)
        window: list[Terms] = []
        clock = _Clock(seconds)
        with (
            closing(batches(examples, step)) as feed,
            ThreadPoolExecutor(1) as loader,
            _interruptions() as interrupted,
        ):

            def load() -> Batch:
                return jax.device_put(next(feed), split)

            upcoming = loader.submit(load)
            while (progress := _progress(config, step, clock.seconds)) < 1:
                if interrupted.is_set():
                    break
                with clock.waiting():
                    batch, upcoming = upcoming.result(), loader.submit(load)
                state, terms = step_once(state, batch, np.float32(progress))
                clock.tick()
                step += 1
                window.append(terms)

                progress = _progress(config, step, clock.seconds)
                due = partial(_due, step, progress >= 1)
                metrics: dict[str, float] = {}
                if due(config.log_every) or due(config.checkpoint_every):
                    metrics |= _summary(window, step) | clock.rates(len(window))
                    window = []
                if due(config.validate_every) and any(examples.photos.validation):
                    metrics |= _validation(weights_of(config, state), examples.photos.validation)
                if metrics:
                    workdir.log(step, metrics)
                if due(config.checkpoint_every):
                    workdir.save(step, state, clock.seconds)
                report(step, min(progress, 1), metrics)
        if progress < 1:
            workdir.save(step, state, clock.seconds)
            return None
        save_weights(weights_of(config, state), workdir.weights)
        return workdir.weights


def _shardings(batch_size: int) -> tuple[NamedSharding, NamedSharding]:
    """For the state, and for a batch."""
    devices = jax.devices()
    if batch_size % len(devices):
        raise InputError(f"data.batch_size must be a multiple of the {len(devices)} devices")
    mesh = Mesh(np.array(devices), ("data",))
    return NamedSharding(mesh, PartitionSpec()), NamedSharding(mesh, PartitionSpec("data"))


def _resume_or_start(
    config: TrainConfig, workdir: Workdir, sharding: NamedSharding
) -> tuple[State, float]:
    if workdir.steps:
        workdir.check_resumable()
        return workdir.restore(workdir.steps[-1], sharding)
    start = jax.jit(partial(initial_state, config), out_shardings=sharding)
    return start(starting_variables(config)), 0.0


def _progress(config: TrainConfig, step: int, seconds: float) -> float:
    return max(step / config.steps, seconds / 60 / config.minutes if config.minutes else 0)


def _due(step: int, last: bool, every: int) -> bool:
    return every > 0 and (last or step % every == 0)


def _summary(window: list[Terms], step: int) -> dict[str, float]:
    """Counts are totals over the steps since the last summary, and the rest are means."""
    steps = jax.device_get(window)
    if all(terms["skipped"] for terms in steps):
        raise InputError(f"the loss is not finite at step {step}: lower optimizer.learning_rate")
    columns = {name: np.array([terms[name] for terms in steps]) for name in steps[0]}
    return {
        name: (
            values[~columns["skipped"]].mean() if values.dtype.kind == "f" else values.sum()
        ).item()
        for name, values in columns.items()
    }


def _validation(weights: Weights, sources: list[list[Record]]) -> dict[str, float]:
    """The end-to-end score over the held-out photos of all the sources."""
    spotter = Spotter(weights)
    outcomes = [
        one for records in sources for one in score(records, predict(spotter, records)).outcomes
    ]
    total = Score(Protocol.END_TO_END, outcomes)
    return {f"validation_{name}": getattr(total, name) for name in ("precision", "recall", "f")}


class _Clock:
    """Time spent training. It starts after the first step, which is mostly compilation."""

    def __init__(self, seconds: float) -> None:
        self.seconds = self._seconds_at_rates = seconds
        self._last: float | None = None
        self._waited = 0.0

    def tick(self) -> None:
        now = time.monotonic()
        self.seconds += now - (self._last or now)
        self._last = now

    @contextmanager
    def waiting(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        self._waited += time.monotonic() - start

    def rates(self, steps: int) -> dict[str, float]:
        rates = {
            "seconds_a_step": (self.seconds - self._seconds_at_rates) / steps,
            "input_wait_a_step": self._waited / steps,
        }
        self._seconds_at_rates, self._waited = self.seconds, 0.0
        return rates


@contextmanager
def _interruptions() -> Iterator[threading.Event]:
    """An event that the first Ctrl-C or SIGTERM sets; a second one acts as usual."""
    event = threading.Event()
    previous: dict[signal.Signals, Any] = {}

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def handle(*_: Any) -> None:
        event.set()
        restore()

    if threading.current_thread() is threading.main_thread():
        previous |= {name: signal.signal(name, handle) for name in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield event
    finally:
        restore()
