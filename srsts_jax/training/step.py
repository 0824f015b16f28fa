"""The training state, and the one pure step over a global batch."""

from collections.abc import Callable
from typing import Any, TypedDict

import jax
import jax.numpy as jnp
import optax

from srsts_jax.config.training import TrainConfig
from srsts_jax.model.layers import Array
from srsts_jax.model.srsts import SRSTS, Variables
from srsts_jax.training.objective import Batch, Terms, objective
from srsts_jax.training.optimizer import learning_rate, make_optimizer


class State(TypedDict):
    step: Array
    variables: Variables
    optimizer: Any


def initial_state(config: TrainConfig, variables: Variables) -> State:
    optimizer = make_optimizer(config.optimizer).init(variables["params"])
    return State(step=jnp.zeros((), jnp.int32), variables=variables, optimizer=optimizer)


def make_step(config: TrainConfig) -> Callable[[State, Batch, Array], tuple[State, Terms]]:
    """The step takes the state, a batch, and the run's progress from 0 to 1."""
    model = SRSTS(config.model, jnp.dtype(config.precision))
    optimizer = make_optimizer(config.optimizer)

    def step(state: State, batch: Batch, progress: Array) -> tuple[State, Terms]:
        variables = state["variables"]
        key = jax.random.fold_in(jax.random.key(config.seed), state["step"])

        def loss(params: Any) -> tuple[Array, tuple[Terms, Any]]:
            (total, metrics), statistics = model.apply(
                variables | {"params": params},
                *(batch, config.loss, key),
                method=objective,
                mutable=["batch_stats"],
            )
            return total, (metrics, statistics)

        gradients, (metrics, statistics) = jax.grad(loss, has_aux=True)(variables["params"])
        updates, moments = optimizer.update(gradients, state["optimizer"], variables["params"])
        rate = learning_rate(config.optimizer, progress)
        params = optax.apply_updates(variables["params"], optax.tree.scale(rate, updates))

        norm = optax.tree.norm(gradients)
        finite = jnp.isfinite(metrics["loss"]) & jnp.isfinite(norm)
        variables, moments = optax.tree.where(
            finite, ({"params": params, **statistics}, moments), (variables, state["optimizer"])
        )
        metrics |= {"learning_rate": rate, "gradient_norm": norm, "skipped": ~finite}
        return State(step=state["step"] + 1, variables=variables, optimizer=moments), metrics

    return step
