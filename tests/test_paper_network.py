"""The `paper` preset against the authors' PyTorch network, run with seeded stand-in weights."""

import os
import runpy
from functools import partial

import jax
import numpy as np
import pytest
from helpers import srsts

from srsts_jax.config.files import load_config
from srsts_jax.inference.detection import enlarged_part
from srsts_jax.inference.spotter import Spotter
from srsts_jax.model.heads import Anchors
from srsts_jax.model.networks import variable_shapes
from srsts_jax.model.srsts import SRSTS
from srsts_jax.weights.file import load_weights
from srsts_jax.weights.torch_names import with_released

LEVELS = pytest.mark.parametrize(("level", "stride"), [(0, 4), (1, 8)])


@pytest.fixture(scope="module")
def seeded(shared):
    folder = shared / "reference/released_network"
    state = runpy.run_path(str(folder / "seeded_state.py"))["seeded_state"]()
    return state, np.load(folder / "expected_maps.npz")


def imported(state, path, *options):
    torch = pytest.importorskip("torch")
    torch.save({name: torch.as_tensor(array) for name, array in state.items()}, path)
    result = srsts("import-torch", path, "--out", path.with_suffix(".safetensors"), *options)
    assert result.exit_code == 0, result.exception
    return load_weights(path.with_suffix(".safetensors"))


@pytest.fixture(scope="module", params=["from arrays", "through import-torch"])
def released(request, seeded, tmp_path_factory):
    state, expected = seeded
    if request.param == "from arrays":
        config = load_config("paper", ["model.sampler.released_skew=true"]).model
        tensors = {name.removeprefix("module."): array for name, array in state.items()}
        variables = with_released(variable_shapes(config), tensors, "seeded")
    else:
        weights = imported(state, tmp_path_factory.mktemp("torch") / "model.pth")
        config, variables = weights.model, weights.variables
    encode = jax.jit(partial(SRSTS(config).apply, method="encode"))
    return SRSTS(config).bind(variables), *encode(variables, expected["image"][None]), expected


@LEVELS
def test_maps_match(released, level, stride):
    model, logits, encoded, expected = released
    pyramids = {
        "prototypes": encoded.boundary.prototypes,
        "characters": encoded.reader,
        "offsets": encoded.sampler,
    }
    maps = {name: pyramid.maps()[level][0] for name, pyramid in pyramids.items()}
    maps["anchor"] = jax.nn.sigmoid(logits[level][0, ..., None])
    maps["prototypes"] = enlarged_part(maps["prototypes"], stride, slice(None), slice(None))
    points = (np.indices(logits[level].shape[1:]).transpose(1, 2, 0)[..., ::-1] + 0.5) * stride
    anchors = Anchors(points.reshape(1, -1, 2), np.full((1, logits[level].size), level))
    shapes = model.locate(encoded, anchors)[1]
    maps["box"] = np.abs(shapes.boxes.reshape(*points.shape[:2], 4) - np.tile(points, 2))
    maps["coefficients"] = shapes.coefficients.reshape(*points.shape[:2], -1)
    for name, ours in maps.items():
        # Boxes reach 400 pixels, where float32's own steps are 3e-5 apart.
        rtol = 1e-6 if name == "box" else 0
        np.testing.assert_allclose(ours, expected[f"{name}_{stride}"], rtol, 1e-4, err_msg=name)


@LEVELS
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


def test_each_benchmarks_checkpoint_gets_its_own_settings(seeded, tmp_path):
    state, expected = seeded
    decoding = imported(state, tmp_path / "srsts_ic15.pth").decoding
    assert (decoding.size, decoding.min_characters, decoding.rectangles) == ((1920, 1920), 3, True)

    wider = {"e2e_head.rec_tail": (70, 192), "e2e_head.sampler.3": (60, 64)}
    for name, shape in wider.items():
        state = state | {f"module.{name}.weight": np.zeros((*shape, 1, 1), np.float32)}
        state[f"module.{name}.bias"] = np.zeros(shape[0], np.float32)
    weights = imported(state, tmp_path / "lines.pth")
    assert (weights.model.points, len(weights.model.alphabet)) == (30, 69)
    assert (weights.decoding.size, weights.decoding.reading_anchor) == ((704, 704), "cells")
    assert Spotter(weights)(expected["image"][:32]) == []


def test_code_in_a_checkpoint_is_never_run(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    pytest.importorskip("torch").save({"weight": Payload()}, tmp_path / "bad.pth")
    result = srsts("import-torch", tmp_path / "bad.pth", "--out", tmp_path / "out.safetensors")
    assert "never loaded" in str(result.exception)
    assert [path.name for path in tmp_path.iterdir()] == ["bad.pth"]
