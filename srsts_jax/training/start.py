"""The variables that a new run starts from."""

from functools import partial

import jax
from flax.traverse_util import flatten_dict

from srsts_jax.config.files import differences
from srsts_jax.config.training import TrainConfig
from srsts_jax.errors import InputError
from srsts_jax.model.srsts import SRSTS, Variables, initial_variables, variable_shapes
from srsts_jax.weights.file import load_weights
from srsts_jax.weights.torch_names import with_imagenet


def starting_variables(config: TrainConfig) -> Variables:
    if config.init is None:
        variables = jax.jit(partial(initial_variables, SRSTS(config.model)))(config.seed)
        if config.imagenet is None:
            return variables
        return with_imagenet(variables, config.model, config.imagenet)

    weights = load_weights(None if config.init == "shipped" else config.init)
    # K may differ, if no tensor's shape depends on it.
    if changed := [name for name in differences(weights.model, config.model) if name != "points"]:
        raise InputError(
            f"{config.init} does not fit the config: it has another {', '.join(changed)}"
        )
    wanted, given = (
        {path: leaf.shape for path, leaf in flatten_dict(tree, sep="/").items()}
        for tree in (variable_shapes(config.model), weights.variables)
    )
    for path in wanted | given:
        if wanted.get(path) != given.get(path):
            raise InputError(
                f"{config.init} does not fit the config: "
                f"{path} is {given.get(path, 'absent')} there and {wanted.get(path, 'absent')} here"
            )
    return weights.variables
