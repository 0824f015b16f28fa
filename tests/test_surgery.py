from dataclasses import replace
from functools import partial

import jax
import numpy as np
import optax
import pytest
from helpers import NARROW_PAPER, sign

from srsts_jax import InputError, Spotter
from srsts_jax.config.files import load_config
from srsts_jax.model.networks import variable_shapes
from srsts_jax.model.srsts import SRSTS
from srsts_jax.weights import surgery
from srsts_jax.weights.file import Weights, load_weights
from srsts_jax.weights.paths import flat


def random_variables(model, seed=0):
    rng = np.random.default_rng(seed)
    return jax.tree.map(lambda x: rng.random(x.shape, np.float32) / 9, variable_shapes(model))


def untrained(name="smoke", *settings, seed=0):
    config = load_config(name, settings)
    return Weights(config.model, config.decoding, random_variables(config.model, seed))


def changed(before, after):
    old = flat(before)
    return {path for path, array in flat(after).items() if array is not old.get(path)}


def test_a_graft_takes_what_is_asked_and_no_more():
    target, source = untrained().variables, untrained(seed=1).variables
    taken = changed(target, surgery.graft(target, source, ["neck", "anchors"], "*/mix0"))
    assert {path.split("/")[1] for path in taken} == {"neck", "anchors"}
    assert "batch_stats/neck/mix1/norm/mean" in taken and not any("mix0" in one for one in taken)


@pytest.mark.parametrize(
    ("setting", "options", "message"),
    [
        ("model.neck.width=24", {}, r"lateral0/norm/mean is \(24,\) in the source and \(16,\)"),
        ("model.reader.blocks=2", {}, r"block1/.* in the source and absent in the target"),
        ("model.reader.kind=pixel", {"only": "reader"}, "absent"),
        ("seed=0", {"only": "nek"}, "matches 'nek'"),
        ("seed=0", {"keep_fresh": ["read"]}, "matches 'read'"),
    ],
)
def test_a_graft_that_does_not_fit_is_loud(setting, options, message):
    with pytest.raises(InputError, match=message):
        surgery.graft(untrained().variables, untrained("smoke", setting).variables, **options)


def test_frozen_tensors_get_no_update_and_no_decay():
    params = untrained().variables["params"]
    optimizer = surgery.freeze(optax.adamw(1.0), params, ["backbone", "reader/block*"])
    updates = jax.jit(lambda: optimizer.update(params, optimizer.init(params), params)[0])()
    for path, update in flat(updates).items():
        assert np.any(update) != path.startswith(("backbone/", "reader/block")), path


@pytest.mark.parametrize(
    ("part", "config", "renewed"),
    [
        ("backbone", {"kind": "resnet", "blocks": [1] * 4, "width": 4}, "backbone neck reader"),
        ("boundary", {"kind": "mask", "width": 8}, "boundary"),
        ("reader", {"kind": "attention", "widths": [8], "width": 8}, "reader"),
    ],
)
def test_a_swap_renews_only_what_it_must(part, config, renewed, monkeypatch):
    monkeypatch.setattr(surgery, "fresh_variables", random_variables)  # spares a compilation
    before = untrained()
    after = surgery.swap(before, **{part: config})
    paths = changed(before.variables, after.variables)
    assert {path.split("/")[1] for path in paths} == set(renewed.split())
    assert not any("neck/mix" in path for path in paths)
    apply = partial(SRSTS(after.model).apply, anchors=3)
    outputs = jax.eval_shape(apply, after.variables, np.zeros((1, 64, 64, 3), np.uint8))
    assert outputs.reading.logits.shape == (1, 3, 16, 96)


def test_a_dense_samplers_old_points_are_among_its_new_ones():
    before = untrained("paper", NARROW_PAPER)
    after = surgery.with_points(before, 23)
    for leaf in ("kernel", "bias"):
        old, new = (
            flat(one.variables)[f"params/sampler/offsets/output/{leaf}"] for one in (before, after)
        )
        np.testing.assert_allclose(
            new.reshape(-1, 23, 2)[:, ::2], old.reshape(-1, 12, 2), atol=1e-6
        )


@pytest.mark.parametrize("kind", ["pixel", "sequence", "attention"])
def test_shared_characters_keep_their_weights(kind):
    before = untrained("smoke", {"model": {"alphabet": "abc", "reader": {"kind": kind}}})
    after = surgery.with_alphabet(before, "cäa!")
    for path in changed(before.variables, after.variables):
        old, new = (flat(one.variables)[path] for one in (before, after))
        old, new = (old.T, new.T) if "embedding" in path else (old, new)
        old, new = old.reshape(-1, 4), new.reshape(-1, 5)
        np.testing.assert_array_equal(new[:, [0, 1, 3]], old[:, [0, 3, 1]])
        np.testing.assert_allclose(new[:, 2], old[:, 1] - 4 * path.endswith("bias"), atol=1e-6)


def test_a_longer_alphabet_reads_what_the_shipped_one_does():
    shipped = load_weights()
    shipped = replace(shipped, decoding=load_config("smoke", ["decoding.scales=[1]"]).decoding)
    longer = surgery.with_alphabet(shipped, "äöüß" + shipped.model.alphabet[::-1])
    texts = [word.text for word in Spotter(longer)(sign("Harbour 25", (256, 128), 36))]
    assert texts == ["Harbour", "25"]


def test_features_are_named_by_their_modules():
    weights, images = untrained(), np.zeros((2, 64, 128, 3), np.uint8)
    shapes = jax.eval_shape(lambda: surgery.features(weights, images, ["neck/mix*", "neck"], 1))
    assert sorted(shapes) == ["neck", *(f"neck/mix{level}" for level in range(4))]
    assert shapes["neck/mix0"].shape == shapes["neck"][0].shape == (2, 8, 16, 16)
    with pytest.raises(InputError, match="throat"):
        jax.eval_shape(lambda: surgery.features(weights, images, "throat", 1))
