"""Run by the tests as a process of its own, since the number of devices is fixed at start-up."""

import sys
from functools import partial

import jax
import numpy as np
from helpers import first_batch

from srsts_jax.config.files import load_config
from srsts_jax.training.hosts import Layout
from srsts_jax.training.loop import jitted_step, train
from srsts_jax.training.start import starting_variables
from srsts_jax.training.step import initial_state, make_step
from srsts_jax.training.workdir import state_shapes, weights_of
from srsts_jax.weights.file import save_weights


def with_jit(workdir, *settings):
    train(load_config("smoke", settings), workdir)


def with_pmap(path, *settings):
    config = load_config("smoke", settings)
    state = jax.jit(partial(initial_state, config))(starting_variables(config))
    state = jax.tree.map(lambda x: np.stack([x] * 8), state)
    batch = jax.tree.map(lambda x: x.reshape(8, -1, *x.shape[1:]), first_batch(config))
    step = jax.pmap(make_step(config, "devices"), "devices", in_axes=(0, 0, None))
    state, terms = jax.tree.map(lambda x: x[-1], jax.device_get(step(state, batch, np.float32(0))))
    weights = weights_of(config, state)
    weights.training["terms"] = {name: value.item() for name, value in terms.items()}
    save_weights(weights, path)


def papers_program():
    config = load_config("paper", ["precision=bfloat16"])
    step = jitted_step(config, Layout(config))
    lowered = step.lower(state_shapes(config), first_batch(config), np.float32(0))
    print(lowered.compile().as_text())


if __name__ == "__main__":
    jax.config.update("jax_num_cpu_devices", 8)
    globals()[sys.argv[1]](*sys.argv[2:])
