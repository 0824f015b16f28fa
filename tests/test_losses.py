import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import box

from srsts_jax import geometry
from srsts_jax.model import losses
from srsts_jax.model.pyramid import Pyramid


def test_dice_leaves_out_ignored_cells():
    labels = [jnp.array([[[1] * 50 + [0] * 50 + [-1] * 50]])]
    assert losses.anchor_dice([20.0 * (2 * (labels[0] != 0) - 1)], labels) == pytest.approx(
        0, abs=1e-5
    )
    assert losses.anchor_dice([jnp.full((1, 1, 150), 20.0)], labels) == pytest.approx(1 - 101 / 151)


def test_iou_loss_is_minus_log_iou():
    loss = losses.box_iou(jnp.array([0.0, 0, 200, 100]), jnp.array([100.0, 0, 300, 100]))
    assert loss == pytest.approx(np.log(3), abs=1e-3)


def test_sampling_loss_is_the_mean_error_in_cells():
    truth = geometry.ribbon_of(box(0, 0, 100, 20), 6)
    shifted = geometry.resampled(truth, 25) + np.array([8, 0])
    assert losses.sampling_l1(shifted, truth, 4) == pytest.approx(1, abs=1e-4)
    assert losses.either_way(geometry.turned(truth), truth) == pytest.approx(0, abs=1e-3)


def test_ctc_sums_over_every_alignment():
    logits = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
    chances = np.asarray(jax.nn.softmax(logits))
    total = sum(
        chances[range(4), path].prod()
        for path in itertools.product(range(3), repeat=4)
        if [label for label, _ in itertools.groupby(path) if label] == [1, 1]
    )
    assert losses.ctc(logits[None], np.array([[1, 1, 0]]))[0] == pytest.approx(
        -np.log(total), rel=1e-4
    )


def test_omitted_punctuation_is_not_held_against_the_reader():
    logits, text = 20 * jax.nn.one_hot(jnp.array([[1, 2, 1]]), 3), np.array([[1, 1]])
    assert losses.ctc(logits, text)[0] > 10
    lenient = losses.punctuation_as_blank(logits, (False, False, True))
    assert losses.ctc(lenient, text)[0] == pytest.approx(0, abs=1e-3)


def test_a_pyramid_samples_each_level_in_pixels():
    def coordinates(rows, columns, stride):
        return jnp.asarray((np.indices((rows, columns))[::-1].transpose(1, 2, 0) + 0.5) * stride)[
            None
        ]

    pyramid = Pyramid.of([coordinates(8, 12, 4), 10 * coordinates(4, 6, 8)], (4, 8))
    points, levels = jnp.array([[[13.0, 7.5], [13.0, 7.5], [-9, 6]]]), jnp.array([[0, 1, 0]])
    np.testing.assert_allclose(pyramid.sample(points, levels)[0], [[13, 7.5], [130, 75], [2, 6]])
    assert not pyramid.sample(points, levels, zero_outside=True)[0, 2].any()


def test_blank_frames_change_no_loss():
    logits = jax.random.normal(jax.random.key(0), (2, 6, 5))
    texts = jnp.array([[1, 1, 3, 0], [4, 0, 0, 0]])
    longer = losses.ctc(losses.with_blank_frames(logits, 6), texts)
    np.testing.assert_allclose(longer, losses.ctc(logits, texts), rtol=1e-5)
