"""The training state, and the one pure step over a global batch."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NotRequired, TypedDict

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from msgspec.structs import replace

from srsts_jax.config.training import TrainConfig
from srsts_jax.model import batch_axis
from srsts_jax.model.heads import Variables
from srsts_jax.model.layers import Array, ConvNorm
from srsts_jax.model.networks import module_of
from srsts_jax.training.objective import Batch, Terms, naming_objective, objective
from srsts_jax.training.optimizer import learning_rate, make_optimizer, scaled
from srsts_jax.weights import surgery
from srsts_jax.weights.paths import flat


class State(TypedDict):
    step: Array
    variables: Variables
    optimizer: Any
    average: NotRequired[Variables]


Step = Callable[[State, Batch, Array], tuple[State, Terms]]

_BESIDE_THE_STEP = (
    *("data", "labels", "decoding", "init", "steps", "minutes"),
    *("log_every", "checkpoint_every", "keep_checkpoints", "validate_every"),
)


def initial_state(config: TrainConfig, variables: Variables) -> State:
    optimizer = make_optimizer(config.optimizer).init(variables["params"])
    state = State(step=jnp.zeros((), jnp.int32), variables=variables, optimizer=optimizer)
    if config.average is not None:
        state["average"] = jax.tree.map(jnp.copy, variables)
    return state


def make_step(config: TrainConfig, axis_name: str | None = None) -> Step:
    """The step takes the state, a batch, and the run's progress from 0 to 1.

    For `jax.pmap`, give the name of its axis. Runs that differ only in their data or length get
    the same function, so that JAX compiles it once.
    """
    defaults = {name: getattr(TrainConfig(), name) for name in _BESIDE_THE_STEP}
    return _step(replace(config, **defaults), axis_name)


@lru_cache(2)
def _step(config: TrainConfig, axis_name: str | None) -> Step:
    def step(state: State, batch: Batch, progress: Array) -> tuple[State, Terms]:
        params = state["variables"]["params"]
        key = jax.random.fold_in(jax.random.key(config.seed), state["step"])
        with batch_axis.split_over(axis_name):
            gradients, statistics, metrics = _accumulated(config, state["variables"], batch, key)
        if axis_name is not None:
            gradients = jax.lax.pmean(gradients, axis_name)
        optimizer = surgery.freeze(make_optimizer(config.optimizer), params, config.freeze)
        updates, moments = optimizer.update(gradients, state["optimizer"], params)
        rate = learning_rate(config.optimizer, progress)
        params = optax.apply_updates(params, scaled(config.optimizer, rate, updates))

        new = state | {"variables": {"params": params, **statistics}, "optimizer": moments}
        if config.average is not None:
            decay = jnp.minimum(config.average, (1 + state["step"]) / (10 + state["step"]))
            new["average"] = optax.incremental_update(new["variables"], state["average"], 1 - decay)
        norm = optax.tree.norm(gradients)
        finite = jnp.isfinite(metrics["loss"] + norm + optax.tree.norm(new["variables"]))
        metrics |= {"learning_rate": rate, "gradient_norm": norm, "skipped": ~finite}
        return optax.tree.where(finite, new, state) | {"step": state["step"] + 1}, metrics

    return step


def _accumulated(
    config: TrainConfig, variables: Variables, batch: Batch, key: Array
) -> tuple[Any, Variables, Terms]:
    """Gradients, BatchNorm statistics and metrics, over `config.accumulate` parts of the batch."""
    params, parts = variables["params"], config.accumulate
    statistics = {name: tree for name, tree in variables.items() if name != "params"}
    differentiate = jax.grad(partial(_loss, config), has_aux=True)
    if parts == 1:
        gradients, (metrics, statistics) = differentiate(params, statistics, batch, key)
        return gradients, statistics, metrics

    def add(carry: tuple[Any, Variables], part: tuple[Batch, Array]) -> tuple[Any, Terms]:
        gradients, (metrics, statistics) = differentiate(params, carry[1], *part)
        return (optax.tree.add_scale(carry[0], 1 / parts, gradients), statistics), metrics

    # Part i takes every example whose place is i modulo `parts`, so none changes device.
    split = jax.tree.map(lambda x: x.reshape(-1, parts, *x.shape[1:]).swapaxes(0, 1), batch)
    (gradients, statistics), metrics = jax.lax.scan(
        add, (optax.tree.zeros_like(params), statistics), (split, jax.random.split(key, parts))
    )
    metrics = jax.tree.map(lambda x: x.mean() if x.dtype.kind == "f" else x.sum(), metrics)
    return gradients, statistics, metrics


def _loss(
    config: TrainConfig, params: Any, statistics: Variables, batch: Batch, key: Array
) -> tuple[Array, tuple[Terms, Variables]]:
    frozen = surgery.frozen(params, config.freeze)
    params = jax.tree.map(lambda x, still: jax.lax.stop_gradient(x) if still else x, params, frozen)
    still = flat(frozen)

    def with_frozen_statistics(call: Any, arguments: Any, options: Any, context: Any) -> Any:
        module = context.module
        if isinstance(module, ConvNorm) and still["/".join([*module.path, "norm/scale"])]:
            return call(arguments[0], train=False)
        return call(*arguments, **options)

    model = module_of(config.network, jnp.dtype(config.precision), config.remat)
    with nn.intercept_methods(with_frozen_statistics):
        (total, metrics), new = model.apply(
            {"params": params, **statistics},
            *(batch, config.loss, key),
            method=naming_objective if config.identifier else objective,
            mutable=["batch_stats"],
        )
    return total, (metrics, dict(new))
