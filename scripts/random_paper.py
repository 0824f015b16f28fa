"""Random weights for `paper`, to time it with, since no trained ones are at hand."""

from dataclasses import replace
from typing import Any
from unittest import mock

import jax
import numpy as np
from msgspec import structs

from srsts_jax.config.files import load_config
from srsts_jax.inference.network import Network
from srsts_jax.inference.sighting import sight
from srsts_jax.model.networks import variable_shapes
from srsts_jax.weights.file import Weights


def random_paper() -> Weights:
    """Every anchor passes. Each word is read along a line of 24 cells, since the cost depends on
    how far apart the points lie.
    """
    config, rng = load_config("paper"), np.random.default_rng(0)

    def drawn(path: Any, leaf: Any) -> np.ndarray:
        if path[-1].key == "kernel":
            return rng.normal(0, (leaf.size / leaf.shape[-1]) ** -0.5, leaf.shape).astype("f")
        return np.full(leaf.shape, path[-1].key not in ("bias", "mean"), "f")

    variables = jax.tree.map_with_path(drawn, variable_shapes(config.model))
    for name, bias in (("box", -3), ("prototypes", 9), ("coefficients", 9)):
        variables["params"]["boundary"][name]["output"]["bias"] += bias
    variables["params"]["sampler"]["offsets"]["output"]["bias"][::2] += np.linspace(-24, 24, 25)
    decoding = structs.replace(config.decoding, pad_to=64, text_threshold=0, anchor_threshold=0)
    return Weights(config.model, decoding, variables)


def with_words(weights: Weights, image: np.ndarray, count: int) -> Weights:
    """With the anchor threshold at which the image gives this many words."""
    network = Network(weights)
    encoded = network.encode(image)
    logits = np.concatenate([level.ravel() for level in encoded[0]])
    with mock.patch.object(network, "encode", return_value=encoded):
        for logit in np.sort(logits)[::-1][count::4]:
            threshold = float(jax.nn.sigmoid(logit))
            decoding = structs.replace(weights.decoding, anchor_threshold=threshold)
            if len(sight(network, image, decoding)) >= count:
                break
    return replace(weights, decoding=decoding)
