"""A work folder: the resolved config, Orbax checkpoints, the metrics and the final weights."""

import json
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any, cast

import jax
import msgspec
from orbax.checkpoint import v1 as ocp

from srsts_jax.config.files import differences, load_config, save_config
from srsts_jax.config.training import TrainConfig
from srsts_jax.errors import InputError
from srsts_jax.model.srsts import variable_shapes
from srsts_jax.training.step import State, initial_state
from srsts_jax.weights.file import Weights

FORMAT_VERSION = 1


def weights_of(config: TrainConfig, state: State) -> Weights:
    notes = {"steps": int(state["step"]), "config": msgspec.to_builtins(config)}
    return Weights(config.model, config.decoding, jax.device_get(state["variables"]), notes)


class Workdir:
    """A context manager; leaving it waits for the last checkpoint to be written.

    Given a config, it is opened for training with that config. Otherwise it is only read.
    """

    def __init__(self, path: Path, config: TrainConfig | None = None) -> None:
        self.path = path.absolute()
        self.weights = self.path / "weights.safetensors"
        self._config = self.path / "config.yaml"
        self._metrics = self.path / "metrics.jsonl"
        self._training = config is not None
        if config is None and not self._config.is_file():
            raise InputError(f"{path}: not a work folder")
        for file in (self.weights, self._config, self._metrics):
            if config and file.exists() and not (self.path / "checkpoints").is_dir():
                raise InputError(f"{file} would be overwritten: use a new folder")
        self.config = config or load_config(self._config)

    def __enter__(self) -> "Workdir":
        (self.path / "checkpoints").mkdir(parents=True, exist_ok=True)
        keep = ocp.training.preservation_policies.LatestN(self.config.keep_checkpoints)
        self._checkpointer = ocp.training.Checkpointer(
            self.path / "checkpoints",
            preservation_policy=cast(Any, keep),
            cleanup_tmp_directories=self._training,
        )
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._checkpointer.close()

    @property
    def steps(self) -> list[int]:
        """Those that have a checkpoint, in order."""
        return sorted(checkpoint.step for checkpoint in self._checkpointer.checkpoints)

    def check_resumable(self) -> None:
        stored, config = load_config(self._config), self.config
        changed = [f"model.{name}" for name in differences(stored.model, config.model)]
        changed += ["optimizer.name"] * (stored.optimizer.name != config.optimizer.name)
        changed += ["init"] * (stored.init != config.init)
        if changed:
            raise InputError(
                f"{self.path} holds a run with another {', '.join(changed)}: use a new folder"
            )

    def begin(self, finished: bool) -> None:
        """Records the config, and forgets metrics of steps that no checkpoint kept."""
        config, latest = self.config, max(self.steps, default=0)
        if finished and (changed := differences(load_config(self._config), config)):
            raise InputError(
                f"{self.path} holds a finished run with other {', '.join(changed)}: "
                "use a new folder, or ask for more steps"
            )
        save_config(config, self._config)
        if self._metrics.exists():
            lines = self._metrics.read_text().split("\n")[:-1]  # the last is empty, or cut short
            kept = [line for line in lines if json.loads(line)["step"] <= latest]
            self._metrics.write_text("".join(line + "\n" for line in kept))

    def log(self, step: int, metrics: dict[str, float]) -> None:
        with self._metrics.open("ab") as file:
            file.write(msgspec.json.encode({"step": step, **metrics}) + b"\n")

    def save(self, step: int, state: State, seconds: float) -> None:
        """`seconds` is the time spent training so far."""
        if step and step not in self.steps:
            notes: Any = {"format_version": FORMAT_VERSION, "seconds": seconds}
            self._checkpointer.save_async(step, state, force=True, custom_metadata=notes)

    def restore(self, step: int, sharding: jax.sharding.Sharding) -> tuple[State, float]:
        """The state at a step, and the seconds spent on it."""
        notes: Any = self._checkpointer.metadata(step).custom_metadata
        if notes["format_version"] != FORMAT_VERSION:
            raise InputError(f"{self.path}: its format needs a newer srsts_jax")
        shapes = jax.eval_shape(
            partial(initial_state, self.config), variable_shapes(self.config.model)
        )
        placed = jax.tree.map(
            lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, sharding=sharding), shapes
        )
        return self._checkpointer.load(step, placed), notes["seconds"]

    def load_weights(self, step: int) -> Weights:
        state, _ = self.restore(step, jax.sharding.SingleDeviceSharding(jax.devices()[0]))
        return weights_of(self.config, state)
