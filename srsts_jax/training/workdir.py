"""A work folder: the resolved config, checkpoints, logs and the final weights."""

import os
from contextlib import ExitStack
from functools import partial
from pathlib import PurePath
from typing import Any

import jax
import msgspec
import numpy as np
from PIL import Image

from srsts_jax.config.files import differences, load_config, save_config
from srsts_jax.config.training import TrainConfig
from srsts_jax.errors import InputError
from srsts_jax.model.networks import variable_shapes
from srsts_jax.places import place
from srsts_jax.training import hosts
from srsts_jax.training.checkpoints import Checkpoints
from srsts_jax.training.lock import sole_trainer
from srsts_jax.training.logs import Logs, Metrics, read_metrics
from srsts_jax.training.step import State, initial_state
from srsts_jax.weights.file import Weights


def weights_of(config: TrainConfig, state: State) -> Weights[Any]:
    """The averaged ones, if the run keeps an average."""
    notes = {"steps": int(state["step"]), "config": msgspec.to_builtins(config)}
    variables = jax.device_get(state.get("average", state["variables"]))
    return Weights(config.network, config.decoding, variables, notes)


def state_shapes(config: TrainConfig) -> State:
    return jax.eval_shape(partial(initial_state, config), variable_shapes(config.network))


def _fixed(config: TrainConfig) -> dict[str, Any]:
    """What a run cannot change, besides its model. Its data may move to another folder."""
    return {
        "identifier": config.identifier,
        "optimizer.name": config.optimizer.name,
        "average": config.average is None,
        "init": config.init,
        "seed": config.seed,
        "data.batch_size": config.data.batch_size,
        "data.validation": config.data.validation,
        "data.sources": [PurePath(source.path).name for source in config.data.sources],
    }


class Workdir(ExitStack):
    """A context manager; leaving it waits for the last checkpoint to be written.

    Given a config, it is opened for training with that config, by every host. Otherwise it is
    only read.
    """

    def __init__(self, path: str | os.PathLike[str], config: TrainConfig | None = None) -> None:
        super().__init__()
        self.path = place(path).absolute()
        self.weights = self.path / "weights.safetensors"
        self._config = self.path / "config.yaml"
        self._metrics = self.path / "metrics.jsonl"
        self._training = config is not None
        self._logs: Logs | None = None
        if config is None and not self._config.is_file():
            raise InputError(f"{path}: not a work folder")
        self.config = config or load_config(self._config)
        self.scores: dict[int, float] = {}  # the validation F, by step

    def __enter__(self) -> Workdir:
        with ExitStack() as opened:
            if self._training:
                self._claim(opened)
            self.scores = {
                int(line["step"]): line["validation_f"]
                for line in read_metrics(self._metrics)
                if "validation_f" in line
            }
            self.checkpoints = Checkpoints(
                self.path / "checkpoints", self.config.keep_checkpoints, self.best, self._training
            )
            opened.callback(self.checkpoints.close)
            self.push(opened.pop_all())
        return self

    def _claim(self, opened: ExitStack) -> None:
        """The leader looks the folder over and locks it; if it refuses, so do the others."""
        refused = np.ones(1, bool)
        try:
            if hosts.is_leader():
                ours = any((self.path / name).exists() for name in ("checkpoints", "tensorboard"))
                for file in (self.weights, self._config, self._metrics):
                    if file.exists() and not ours:
                        raise InputError(f"{file} would be overwritten: use a new folder")
                saved = any(one.name.isdigit() for one in self.path.glob("checkpoints/*"))
                if self.weights.exists() and not saved:
                    raise InputError(f"{self.weights} would be overwritten: use a new folder")
                (self.path / "checkpoints").mkdir(parents=True, exist_ok=True)
                opened.enter_context(sole_trainer(self.path))
            refused[:] = False
        finally:
            refused = hosts.gathered(refused)
        if refused.any():
            raise InputError(f"{self.path}: host 0 could not use this folder, and says why")

    def best(self, steps: list[int]) -> int | None:
        """Of these steps, the latest with the highest validation score."""
        scored = [(self.scores[step], step) for step in steps if step in self.scores]
        return max(scored)[1] if scored else None

    def check_resumable(self) -> None:
        stored, config = load_config(self._config), self.config
        changed = [f"model.{name}" for name in differences(stored.model, config.model)]
        theirs = _fixed(stored)
        changed += [name for name, value in _fixed(config).items() if value != theirs[name]]
        if changed:
            raise InputError(
                f"{self.path} holds a run with another {', '.join(changed)}: use a new folder"
            )

    def begin(self, step: int, finished: bool) -> None:
        """Records the config, and forgets the logs of steps that no checkpoint kept."""
        if finished and (changed := differences(load_config(self._config), self.config)):
            raise InputError(
                f"{self.path} holds a finished run with other {', '.join(changed)}: "
                "use a new folder, or ask for more steps"
            )
        self.scores = {one: score for one, score in self.scores.items() if step and one <= step}
        hosts.gathered(np.zeros(1))  # every host has now read what the leader is about to replace
        if hosts.is_leader():
            self._logs = Logs(self._metrics, self.path / "tensorboard", step)
            self.callback(self._logs.flush)
            save_config(self.config, self._config)

    def log(self, step: int, metrics: Metrics, pictures: dict[str, Image.Image]) -> None:
        if "validation_f" in metrics:
            self.scores[step] = metrics["validation_f"]
        if self._logs and metrics:
            self._logs.add(step, metrics, pictures)

    def save(self, step: int, state: State, seconds: float) -> None:
        if self._logs:
            self._logs.flush()
        self.checkpoints.save(step, state, seconds)

    def load_weights(self, step: int) -> Weights[Any]:
        shapes = state_shapes(self.config)
        here: Any = jax.sharding.make_single_device_sharding(jax.local_devices()[0])
        state, _ = self.checkpoints.restore(step, shapes, jax.tree.map(lambda _: here, shapes))
        return weights_of(self.config, state)
