"""The terms of the loss (equation 8), each for one anchor or one map. None is weighted here."""

from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
import optax

from srsts_jax import geometry
from srsts_jax.alphabet import BLANK
from srsts_jax.model.batch_axis import total
from srsts_jax.model.layers import Array

_USUAL_CENTRE = 16  # cells in the central part of a middling word
_NEVER = -1e4  # a logit; an infinite one would give NaN


def mean_over(values: Array, counted: Array) -> Array:
    return total(jnp.where(counted, values, 0.0)) / jnp.maximum(total(counted), 1)


def _flat(maps: Sequence[Array]) -> Array:
    return jnp.concatenate([level.reshape(len(level), -1) for level in maps], axis=1)


def dice(probabilities: Array, truth: Array, summed: Callable[[Array], Array] = total) -> Array:
    """Equation 2, smoothed so that it is 0 where there is nothing and nothing is found."""
    overlap = summed(probabilities * truth)
    return 1 - (2 * overlap + 1) / (summed(probabilities) + summed(truth) + 1)


def anchor_dice(logits: Sequence[Array], labels: Sequence[Array]) -> Array:
    """In `labels`, cells above 0 are positive and cells below 0 are ignored."""
    label = _flat(labels)
    return dice(jax.nn.sigmoid(_flat(logits)) * (label >= 0), label > 0)


def anchor_focal(logits: Sequence[Array], labels: Sequence[Array]) -> Array:
    """For each word. A positive label is the size of its region, which evens out words' weights."""
    logit, label = _flat(logits), _flat(labels).astype(jnp.float32)
    size = jnp.where(label > 0, label, _USUAL_CENTRE)
    weight = (label >= 0) / jnp.sqrt(size * _USUAL_CENTRE)
    loss = optax.sigmoid_focal_loss(logit, (label > 0).astype(jnp.float32), gamma=1.5)
    return total(weight * loss) / jnp.maximum(
        total((label > 0) / size), total(jnp.ones(len(label)))
    )


def box_iou(boxes: Array, truth: Array) -> Array:
    """UnitBox's loss, -log IoU, for boxes [..., 4]."""

    def area(low: Array, high: Array) -> Array:
        return jnp.maximum(high - low, 0).prod(-1)

    shared = area(jnp.maximum(boxes, truth)[..., :2], jnp.minimum(boxes, truth)[..., 2:])
    union = area(boxes[..., :2], boxes[..., 2:]) + area(truth[..., :2], truth[..., 2:]) - shared
    return -jnp.log((shared + 1) / (union + 1))


def sampling_l1(ribbons: Array, truth: Array, stride: Array) -> Array:
    """Equation 5: the points' mean distance from their places on the centre line, in cells."""
    target = geometry.centre_line(geometry.resampled(truth, ribbons.shape[-3]))
    return jnp.abs(geometry.centre_line(ribbons) - target).mean((-1, -2)) / stride


def misfit(ribbons: Array, truth: Array) -> Array:
    """The mean distance between corresponding points, in word heights. The ends count most."""
    stations = ribbons.shape[-3]
    distance = geometry.norm(ribbons - geometry.resampled(truth, stations)).mean(-1)
    weights = np.ones(stations)
    weights[[0, -1]] = stations / 5
    height, length = geometry.height(truth), geometry.length(truth)
    return (distance * weights).sum(-1) / weights.sum() / (height**0.8 * length**0.2 + 1)


def either_way(ribbons: Array, truth: Array) -> Array:
    """The misfit, whichever end the ribbon starts from."""
    return jnp.minimum(misfit(ribbons, truth), misfit(ribbons, geometry.turned(truth)))


def ctc(logits: Array, texts: Array) -> Array:
    """Equation 7, for logits [..., T, V] and texts [..., characters] padded with blanks."""
    frames, labels = logits.reshape(-1, *logits.shape[-2:]), texts.reshape(-1, texts.shape[-1])
    with jax.default_matmul_precision("highest"):
        loss = optax.ctc_loss(
            frames, jnp.zeros(frames.shape[:2]), labels, (labels == BLANK).astype(jnp.float32)
        )
    return loss.reshape(texts.shape[:-1])


def with_blank_frames(logits: Array, count: int) -> Array:
    """Logits [..., T + count, V] under which every text is as likely as before."""
    blank = np.where(np.arange(logits.shape[-1]) == BLANK, 0, _NEVER).astype(np.float32)
    return jnp.concatenate(
        [logits, jnp.broadcast_to(blank, (*logits.shape[:-2], count, len(blank)))], axis=-2
    )


def spelling(logits: Array, texts: Array) -> Array:
    """The cross-entropy of steps [..., T, V], summed over a text and the blank that ends it."""
    steps = logits.shape[-2]
    labels = jnp.pad(texts, [(0, 0)] * (texts.ndim - 1) + [(0, steps - texts.shape[-1])])
    counted = jnp.arange(steps) <= (labels != BLANK).sum(-1, keepdims=True)
    return (optax.softmax_cross_entropy_with_integer_labels(logits, labels) * counted).sum(-1)


def punctuation_as_blank(logits: Array, punctuation: Sequence[bool]) -> Array:
    """Logits under which reading a punctuation mark is as good as passing over it."""
    marks = np.array(punctuation)
    blank = np.arange(len(marks)) == BLANK
    either = jax.nn.logsumexp(jnp.where(marks | blank, logits, _NEVER), axis=-1, keepdims=True)
    return jnp.where(blank, either, jnp.where(marks, _NEVER, logits))
