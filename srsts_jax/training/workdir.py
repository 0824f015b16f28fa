"""A work folder: the resolved config, Orbax checkpoints, the metrics and the final weights."""

import json
from pathlib import Path
from types import TracebackType
from typing import Any

import jax
import msgspec
from orbax.checkpoint import v1 as ocp

from srsts_jax.config.files import load_config, save_config
from srsts_jax.config.training import TrainConfig
from srsts_jax.errors import InputError
from srsts_jax.training.step import State

FORMAT_VERSION = 1
_KEPT = 3


class Workdir:
    """A context manager; leaving it waits for the last checkpoint to be written."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.weights = self.path / "weights.safetensors"
        self._config = self.path / "config.yaml"
        self._metrics = self.path / "metrics.jsonl"

    def __enter__(self) -> "Workdir":
        (self.path / "checkpoints").mkdir(parents=True, exist_ok=True)
        self._checkpointer = ocp.training.Checkpointer(
            self.path / "checkpoints",
            preservation_policy=ocp.training.preservation_policies.LatestN(_KEPT),
            cleanup_tmp_directories=True,
        )
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._checkpointer.close()

    @property
    def latest_step(self) -> int | None:
        latest = self._checkpointer.latest
        return None if latest is None else latest.step

    def adopt(self, config: TrainConfig) -> None:
        """Records the config, and forgets metrics of steps that no checkpoint kept."""
        if self.latest_step is not None:
            stored = load_config(self._config)
            changed = [
                f"model.{name}"
                for name, value in msgspec.structs.asdict(config.model).items()
                if value != getattr(stored.model, name)
            ]
            if stored.optimizer.name != config.optimizer.name:
                changed.append("optimizer.name")
            if changed:
                raise InputError(
                    f"{self.path} holds a run with another {', '.join(changed)}: use a new folder"
                )
        save_config(config, self._config)
        if self._metrics.exists():
            lines = self._metrics.read_text().split("\n")[:-1]  # the last is empty, or cut short
            kept = [line for line in lines if json.loads(line)["step"] <= (self.latest_step or 0)]
            self._metrics.write_text("".join(line + "\n" for line in kept))

    def log(self, step: int, metrics: dict[str, float]) -> None:
        with self._metrics.open("ab") as file:
            file.write(msgspec.json.encode({"step": step, **metrics}) + b"\n")

    def save(self, step: int, state: State, seconds: float) -> None:
        """`seconds` is the time spent training so far."""
        if step != self.latest_step:
            notes: Any = {"format_version": FORMAT_VERSION, "seconds": seconds}
            self._checkpointer.save_async(step, state, force=True, custom_metadata=notes)

    def restore(self, shapes: State, sharding: jax.sharding.Sharding) -> tuple[State, float]:
        """The latest state, and the seconds spent on it."""
        notes: Any = self._checkpointer.metadata().custom_metadata
        if notes["format_version"] != FORMAT_VERSION:
            raise InputError(f"{self.path}: its format needs a newer srsts_jax")
        placed = jax.tree.map(
            lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, sharding=sharding), shapes
        )
        return self._checkpointer.load(None, placed), notes["seconds"]
