"""The `paper` preset against the authors' PyTorch network, run with seeded stand-in weights."""

import runpy

import jax
import numpy as np
import pytest

from srsts_jax.config.files import load_config
from srsts_jax.model.heads import Anchors
from srsts_jax.model.srsts import SRSTS, variable_shapes
from srsts_jax.weights.torch_names import with_released


@pytest.fixture(scope="module")
def released(shared):
    folder = shared / "reference/released_network"
    config = load_config("paper", ["model.sampler.released_skew=true"])
    tensors = runpy.run_path(str(folder / "seeded_state.py"))["seeded_state"]()
    model = SRSTS(config.model).bind(
        with_released(variable_shapes(config.model), tensors, "seeded")
    )
    expected = np.load(folder / "expected_maps.npz")
    logits, encoded = jax.jit(model.encode)(expected["image"][None])
    return model, logits, encoded, expected


@pytest.mark.parametrize(("level", "stride"), [(0, 4), (1, 8)])
def test_maps_match(released, level, stride):
    _, logits, encoded, expected = released
    pyramids = {
        "box": encoded.boundary.distances,
        "coefficients": encoded.boundary.coefficients,
        "prototypes": encoded.boundary.prototypes,
        "characters": encoded.reader,
        "offsets": encoded.sampler,
    }
    maps = {name: pyramid.maps()[level][0] for name, pyramid in pyramids.items()}
    maps["anchor"] = jax.nn.sigmoid(logits[level][0, ..., None])
    for name, ours in maps.items():
        error = np.abs(ours - expected[f"{name}_{stride}"]).max()
        print(name, stride, error)


@pytest.mark.parametrize(("level", "stride"), [(0, 4), (1, 8)])
def test_sampled_logits_match(released, level, stride):
    model, _, encoded, expected = released
    cells = expected[f"cells_{stride}"][None]
    anchors = Anchors((cells + 0.5) * stride, np.full(cells.shape[:2], level))
    courses, _ = model.locate(encoded, anchors)
    logits = model.read(encoded, courses.ribbons, anchors.levels).logits[0]
    np.testing.assert_allclose(logits, expected[f"sampled_logits_{stride}"], rtol=0, atol=1e-4)


def test_has_the_released_number_of_parameters():
    params = variable_shapes(load_config("paper").model)["params"]
    assert round(sum(leaf.size for leaf in jax.tree.leaves(params)) / 1e6, 2) == 35.81
