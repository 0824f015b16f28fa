"""The processes and devices of a run, and how its arrays lie on them."""

import os
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from srsts_jax.config.training import TrainConfig
from srsts_jax.errors import InputError
from srsts_jax.training.objective import Batch
from srsts_jax.training.step import State


def join(
    coordinator: str | None = None, count: int | None = None, index: int | None = None
) -> None:
    """Joins the other hosts. Call it before any other use of JAX.

    With no arguments JAX asks the cluster: Cloud TPU, Slurm, Open MPI or Kubernetes.
    """
    given = [value is not None for value in (coordinator, count, index)]
    if any(given) and not all(given):
        raise InputError("give the coordinator, the number of hosts and this host's index together")
    os.environ.setdefault("GLOO_LOG_LEVEL", "ERROR")
    # The loop handles SIGTERM itself, on one host or many.
    jax.config.update("jax_enable_preemption_service", False)
    try:
        jax.distributed.initialize(
            coordinator,
            count,
            index,
            cluster_detection_method="deactivate" if all(given) else None,
            coordinator_bind_address=coordinator if str(coordinator).startswith("127.") else None,
        )
    except ValueError as error:
        raise InputError(f"cannot join the other hosts: {error}") from None


def is_leader() -> bool:
    """Whether this is the one host that writes logs and weights."""
    return jax.process_index() == 0


def gathered(values: np.ndarray) -> np.ndarray:
    """[hosts, ...]: each host's values. Every host must call it."""
    if jax.process_count() == 1:
        return values[None]
    return np.asarray(multihost_utils.process_allgather(values))


class Layout:
    """One `data` axis over all devices. Host i holds the i-th run of each batch's examples."""

    def __init__(self, config: TrainConfig, devices: list[Any] | None = None) -> None:
        devices = sorted(devices or jax.devices(), key=lambda one: (one.process_index, one.id))
        size, parts = config.data.batch_size, config.accumulate
        if size % (len(devices) * parts):
            times = f" times the {parts} accumulated parts" * (parts > 1)
            raise InputError(
                f"data.batch_size must be a multiple of the {len(devices)} devices{times}"
            )
        self._mesh, self._shard_optimizer = (
            Mesh(np.array(devices), ("data",)),
            config.shard_optimizer,
        )
        self.replicated = NamedSharding(self._mesh, PartitionSpec())
        self.split = NamedSharding(self._mesh, PartitionSpec("data"))
        own = [i for i, one in enumerate(devices) if one.process_index == jax.process_index()]
        self.rows = range(own[0] * size // len(devices), (own[-1] + 1) * size // len(devices))

    def of_state(self, state: State) -> Any:
        """A sharding for each array of a state, or of its shapes."""
        shardings = jax.tree.map(lambda _: self.replicated, state)
        if self._shard_optimizer:
            shardings["optimizer"] = jax.tree.map(self._spread, state["optimizer"])
        return shardings

    def batch(self, own_rows: dict[str, np.ndarray]) -> Batch:
        return jax.make_array_from_process_local_data(self.split, own_rows)

    def _spread(self, array: Any) -> NamedSharding:
        """Along its longest axis that the devices divide."""
        axes = [axis for axis, size in enumerate(array.shape) if size % self._mesh.size == 0]
        if not axes:
            return self.replicated
        longest = max(axes, key=array.shape.__getitem__)
        return NamedSharding(self._mesh, PartitionSpec(*[None] * longest, "data"))


class Agreement:
    """Gives every host the same answer to whether to stop, and to how long the run has taken.

    On several hosts it answers the call before, so that no host waits for the step in flight.
    """

    def __init__(self, layout: Layout, seconds: float) -> None:
        self._layout, self._pending = layout, np.array([0, seconds], np.float32)
        self._highest = jax.jit(lambda votes: votes.max(0), out_shardings=layout.replicated)

    def __call__(self, stop: bool, seconds: float) -> tuple[bool, float]:
        if jax.process_count() == 1:
            return stop, seconds
        votes = np.tile(np.array([stop, seconds], np.float32), (jax.local_device_count(), 1))
        earlier = self._pending
        self._pending = self._highest(self._layout.batch({"votes": votes})["votes"])
        stop, seconds = np.asarray(earlier).tolist()
        return bool(stop), seconds
