"""The quicker ways to a result give the same result."""

import os
import subprocess
import sys

import jax
import numpy as np
import pytest
from helpers import NARROW_PAPER, sign

from srsts_jax.config.files import load_config
from srsts_jax.inference import programs
from srsts_jax.inference.detection import enlarged_part
from srsts_jax.model import winograd
from srsts_jax.model.backbones import LinearStem
from srsts_jax.model.boundaries import mask_logits
from srsts_jax.model.heads import Anchors, MaskMaps
from srsts_jax.model.layers import conv
from srsts_jax.model.networks import variable_shapes
from srsts_jax.model.pyramid import Pyramid
from srsts_jax.model.srsts import SRSTS


@pytest.mark.parametrize(
    ("sides", "kernel", "stride", "padded"),
    [((7, 9), 3, 1, True), ((2, 5), 3, 1, True), ((7, 6), 3, (2, 1), True), ((4, 8), 3, 1, False)],
)
def test_winograd_gives_the_direct_sum_and_its_gradients(sides, kernel, stride, padded):
    rng, layer = np.random.default_rng(0), conv(64, kernel, stride, padded=padded, name="conv")
    x = rng.normal(size=(2, *sides, 32)).astype(np.float32)
    variables = {"params": {"kernel": rng.normal(size=(kernel, kernel, 32, 64)).astype("f") / 17}}

    def results():
        y, backwards = jax.vjp(layer.apply, variables, x)
        return y, backwards(y)

    with winograd.avoided():
        direct = jax.jit(lambda: results())()
    for ours, theirs in zip(*map(jax.tree.leaves, (jax.jit(results)(), direct)), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4 * theirs.std())
    stored = jax.eval_shape(lambda: layer.apply(variables, x, mutable="filters")[1])
    assert jax.tree.leaves(stored)


@pytest.mark.parametrize("sides", [(8, 12), (9, 11)])
def test_the_stem_filters_blocks_of_pixels(sides):
    rng, (rows, columns) = np.random.default_rng(0), np.array(sides) // 2
    x = rng.normal(size=(2, *sides, 3)).astype("f")
    kernel, bias = rng.normal(size=(3, 3, 12, 5)).astype("f"), rng.normal(size=5).astype("f")
    variables = {"params": {"conv": {"kernel": kernel, "bias": bias}}}

    blocks = x[:, : 2 * rows, : 2 * columns].reshape(2, rows, 2, columns, 6).swapaxes(2, 3)
    blocks = np.pad(blocks.reshape(2, rows, columns, 12), ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(blocks, (3, 3), (1, 2))
    direct = np.einsum("brcixy,xyio->brco", windows, kernel) + bias
    np.testing.assert_allclose(jax.jit(LinearStem(5).apply)(variables, x, False), direct, atol=1e-4)


def test_the_papers_heads_give_the_same_at_points_as_on_whole_maps():
    deep = {"model": {"sampler": {"widths": [8, 8, 8]}, "reader": {"widths": [8, 8]}}}
    model, rng = SRSTS(load_config("paper", [NARROW_PAPER, deep]).model), np.random.default_rng(0)
    variables = jax.tree.map_with_path(
        lambda path, x: rng.normal(path[-1].key in ("var", "scale"), 0.15, x.shape).astype("f"),
        variable_shapes(model.config),
    )
    images = rng.integers(0, 255, (2, 64, 96, 3), np.uint8)
    anchors = Anchors(rng.uniform(-4, 100, (2, 9, 2)), rng.integers(0, 2, (2, 9)))
    ribbons = rng.uniform(-12, 100, (2, 9, 12, 1, 2)).repeat(2, -2)  # some off the image

    def heads(model, sparse):
        encoded = model.encode(images, sparse=sparse)[1]
        assert (encoded.reader is None) == sparse
        courses, shapes = model.locate(encoded, anchors)
        reading = model.read(encoded, ribbons, anchors.levels)
        return courses.ribbons, shapes.boxes, shapes.coefficients, reading.logits

    both = jax.jit(lambda v: [model.apply(v, one, method=heads) for one in (True, False)])
    for sparse, dense in zip(*both(variables), strict=True):
        assert np.std(dense) > 0.01
        np.testing.assert_allclose(sparse, dense, rtol=1e-4, atol=1e-4)


def test_a_mask_trains_on_the_prototypes_that_decoding_uses():
    level = np.random.default_rng(0).normal(size=(1, 6, 9, 1)).astype(np.float32)
    maps, box = MaskMaps(None, None, Pyramid.of([level], [4])), np.array([[[11, 3, 31, 23]]])
    trained = mask_logits(maps, np.ones((1, 1, 1)), np.zeros((1, 1), int), box, 20)[0, 0]
    decoded = enlarged_part(level[0], 4, slice(3, 23), slice(11, 31))[..., 0]
    np.testing.assert_allclose(trained, decoded, atol=1e-5)


def test_no_program_is_stored_while_jaxs_own_cache_is_on(tmp_path, monkeypatch):
    monkeypatch.setenv("SRSTS_CACHE", str(tmp_path))
    assert programs._stored("any", jax.devices()[0], jax.jit(abs).lower(1.0).compile)(-2.0) == 2
    assert not list(tmp_path.iterdir())


def test_a_second_process_traces_nothing_and_mends_a_damaged_program(tmp_path):
    sign().save(tmp_path / "sign.png")
    code = (
        "import sys, srsts_jax; words = srsts_jax.Spotter.load()('sign.png');"
        "print(*(word.text for word in words), 'flax' in sys.modules)"
    )

    def run():
        environment = os.environ | {"SRSTS_CACHE": str(tmp_path / "cache")}
        del environment["JAX_COMPILATION_CACHE_DIR"]
        result = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True
        )
        assert not result.stderr
        return result.stdout.decode().strip()

    assert run() == "Harbour Street 25 True"
    smallest = min((tmp_path / "cache").iterdir(), key=os.path.getsize)
    smallest.write_bytes(smallest.read_bytes()[:-50])
    assert [run(), run()] == ["Harbour Street 25 True", "Harbour Street 25 False"]
