"""Runs the network on a labelled batch and gathers the terms of its loss."""

from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import optax

from srsts_jax import geometry
from srsts_jax.alphabet import Alphabet
from srsts_jax.config.training import LossConfig
from srsts_jax.data.labels import IGNORED, Masked
from srsts_jax.model import batch_axis, losses
from srsts_jax.model.boundaries import mask_logits
from srsts_jax.model.heads import Anchors, Courses, Encoded, MaskShapes, Reading, RibbonShapes
from srsts_jax.model.identifier import Identifier
from srsts_jax.model.layers import Array
from srsts_jax.model.losses import mean_over
from srsts_jax.model.refiner import downwards, tangents
from srsts_jax.model.samplers import AXES
from srsts_jax.model.srsts import SRSTS

Batch = dict[str, Array]  # see `srsts_jax.data.labels.make_labels`
Terms = dict[str, Array]

_ON_AXIS = 0.5  # an axis's guess trains on the words within 60 degrees of it
_ON_WORD = 0.15  # the largest misfit at which the reader still trains on the sampler's points
_GOOD_FIT = 0.25  # the misfit at which an outline's quality is 1 / e
_SHOWN_TURNED = (0.4, 0.015)  # if the sampler runs against the word, and if it runs with it


def objective(model: SRSTS, batch: Batch, config: LossConfig, key: Array) -> tuple[Array, Terms]:
    """The loss, and metrics that include each of its terms. `model` is bound to its variables."""
    anchor_logits, encoded = model.encode(batch["image"], train=True)
    batch = _with_points_placed(batch, anchor_logits, model.config.anchor_strides)
    courses, shapes = model.locate(encoded, Anchors(batch["anchors"], batch["levels"]))
    anchor_loss = losses.anchor_dice if config.anchor_loss == "dice" else losses.anchor_focal
    labels = [batch[f"anchor_map_{level}"] for level in range(len(anchor_logits))]
    parts = [
        {"anchor": anchor_loss(anchor_logits, labels)},
        _sampler_terms(courses, encoded, batch),
        _boundary_terms(shapes, encoded, batch),
    ]
    if model.config.reads:
        parts.append(_reader_terms(model, courses, encoded, batch, config.guided_reading, key))
    terms = {
        name: sum(part.get(name, jnp.zeros(())) for part in parts)
        for name in sorted(set().union(*parts))
    }
    loss = jnp.asarray(sum(getattr(config, name) * term for name, term in terms.items()))
    masked = {
        f"masked_{why.name.lower()}": batch_axis.total(batch["masked"][:, why]) for why in Masked
    }
    return loss, {"loss": loss, **jax.tree.map(jnp.asarray, terms), **masked}


def naming_objective(model: Identifier, batch: Batch, *_: Any) -> tuple[Array, Terms]:
    """A script identifier's. The names of the unseen scripts take no part."""
    embedded, scripts = model(batch["image"], train=True), batch["script"]
    logits = embedded.logits[:, : len(model.config.seen)]
    terms = {"script": optax.softmax_cross_entropy_with_integer_labels(logits, scripts)}
    if embedded.character_logits is not None:
        present = batch["characters"] / jnp.maximum(batch["characters"].sum(-1, keepdims=True), 1)
        terms["characters"] = 2 * optax.softmax_cross_entropy(embedded.character_logits, present)
    terms |= {"loss": jnp.asarray(sum(terms.values())), "accuracy": logits.argmax(-1) == scripts}
    means = {name: mean_over(term, scripts >= 0) for name, term in terms.items()}
    return means["loss"], means


def _with_points_placed(batch: Batch, logits: tuple[Array, ...], strides: tuple[int, ...]) -> Batch:
    """A word that is only a point has no height to choose its level by, so it goes to the level
    that believes in it most, and its cell there becomes positive.
    """
    rows, columns = (
        [(batch["anchors"][..., axis] // stride).astype(jnp.int32) for stride in strides]
        for axis in (1, 0)
    )
    at = jax.vmap(lambda level, row, column: level[row, column])
    likeliest = jnp.stack([*map(at, logits, rows, columns, strict=True)]).argmax(0)
    placed = {"levels": jnp.where(batch["pointed"], likeliest, batch["levels"])}
    mark = jax.vmap(lambda labels, row, column, label: labels.at[row, column].max(label))
    for level, cells in enumerate(zip(rows, columns, strict=True)):
        name, chosen = f"anchor_map_{level}", batch["pointed"] & (likeliest == level)
        placed[name] = mark(batch[name], *cells, jnp.where(chosen, 1, IGNORED).astype(jnp.int16))
    return batch | placed


def _robust(misfit: Array) -> Array:
    """Like the misfit when that is small; a word that was missed altogether does not dominate."""
    return jnp.log1p(2 * misfit)


def _sampler_terms(courses: Courses, encoded: Encoded, batch: Batch) -> Terms:
    truth, located = batch["ribbons"], batch["located"]
    if courses.guesses is None or courses.downward_logits is None:
        stride = encoded.features.stride(batch["levels"])
        return {"sampling": mean_over(losses.sampling_l1(courses.ribbons, truth, stride), located)}
    chord = geometry.chord(truth)
    alignment = (chord[..., None, :] * AXES).sum(-1) / geometry.norm(chord)[..., None]
    oriented = _turned_where(alignment < 0, truth[:, :, None])
    on_axis = located[..., None] & (jnp.abs(alignment) > _ON_AXIS)
    stages = [mean_over(_robust(losses.misfit(courses.guesses, oriented)), on_axis)] + [
        mean_over(_robust(losses.either_way(ribbons, truth)), located)
        for ribbons in (*courses.drafts, courses.ribbons)
    ]
    downward = jnp.abs(alignment[..., 1]) > jnp.abs(alignment[..., 0])
    axis = optax.sigmoid_binary_cross_entropy(courses.downward_logits, downward)
    return {"sampling": jnp.stack(stages).mean(), "direction": mean_over(axis, located)}


def _boundary_terms(shapes: MaskShapes | RibbonShapes, encoded: Encoded, batch: Batch) -> Terms:
    if isinstance(shapes, MaskShapes):
        masks, boxes = batch["masks"], batch["boxes"]
        logits = mask_logits(
            encoded.boundary, shapes.coefficients, batch["levels"], boxes, masks.shape[-1]
        )
        terms = {
            "box": losses.box_iou(shapes.boxes, boxes),
            "mask": losses.dice(
                jax.nn.sigmoid(logits), masks.astype(jnp.float32), lambda x: x.sum((-1, -2))
            ),
        }
    else:
        misfit = losses.either_way(shapes.ribbons, batch["ribbons"])
        quality = jnp.exp(-(jax.lax.stop_gradient(misfit / _GOOD_FIT) ** 2))
        terms = {
            "outline": _robust(misfit) / 2,
            "quality": optax.sigmoid_binary_cross_entropy(shapes.quality_logits, quality),
        }
    return {name: mean_over(term, batch["located"]) for name, term in terms.items()}


def _reader_terms(
    model: SRSTS, courses: Courses, encoded: Encoded, batch: Batch, guided: bool, key: Array
) -> Terms:
    read, texts = batch["read"], batch["texts"]
    slots = read.shape[1]
    ribbons, truth = courses.ribbons[:, :slots], batch["ribbons"][:, :slots]
    own = geometry.resampled(jax.lax.stop_gradient(ribbons), geometry.STATIONS)
    truth = jnp.where(batch["pointed"][:, :slots, None, None, None], own, truth)
    # A key for each example, so that the draws do not depend on how the batch is split.
    turn_keys, noise_keys, strength_keys = jax.vmap(
        lambda row: jax.random.split(jax.random.fold_in(key, row), 3), out_axes=1
    )(batch_axis.rows(len(read)))
    against = jnp.zeros_like(read)
    if courses.guesses is not None:  # such a sampler does not say which end is the start
        against = losses.misfit(ribbons, geometry.turned(truth)) < losses.misfit(ribbons, truth)
        ribbons = _turned_where(against, ribbons)
    if guided:
        ribbons = _guided(ribbons, truth, noise_keys, strength_keys)
    turned = jnp.zeros_like(read)
    if model.reader.tells_direction:
        turned = jax.vmap(jax.random.bernoulli)(turn_keys, jnp.where(against, *_SHOWN_TURNED))
    reading = _reading(model, encoded, _turned_where(turned, ribbons), batch)
    if reading.spelled:
        return {"spelling": mean_over(losses.spelling(reading.logits, texts), read)}
    lenient = losses.punctuation_as_blank(
        reading.logits, Alphabet(model.config.alphabet).punctuation
    )
    logits = jnp.where(batch["omits_punctuation"][..., None, None], lenient, reading.logits)
    terms = {"ctc": mean_over(losses.ctc(logits, texts), read & ~turned)}
    if reading.turned_logits is not None:
        loss = optax.sigmoid_binary_cross_entropy(reading.turned_logits, turned)
        terms["direction"] = mean_over(loss, read)
    return terms


def _reading(model: SRSTS, encoded: Encoded, ribbons: Array, batch: Batch) -> Reading:
    """The long slots get twice the points, and the others blank frames to match."""
    points, levels = model.config.points, batch["levels"][:, : ribbons.shape[1]]

    def read(slots: slice, count: int) -> Reading:
        sampled = geometry.resampled(ribbons[:, slots], count)
        return model.read(encoded, sampled, levels[:, slots], True, batch["texts"][:, slots])

    if "long" not in batch:
        return read(slice(None), points)
    split = batch["long"].shape[1]
    long, usual = read(slice(split), 2 * points), read(slice(split, None), points)
    usual = replace(usual, logits=losses.with_blank_frames(usual.logits, points))
    return jax.tree.map(lambda *parts: jnp.concatenate(parts, axis=1), long, usual)


def _turned_where(condition: Array, ribbons: Array) -> Array:
    return jnp.where(condition[..., None, None, None], geometry.turned(ribbons), ribbons)


def _guided(ribbons: Array, truth: Array, noise_keys: Array, strength_keys: Array) -> Array:
    """The sampler's ribbons where they lie on their words and the true ones elsewhere, shaken.

    The sampler fits training photos better than new ones, and the reader must bear the gap.
    """
    stations = ribbons.shape[-3]
    on_word = losses.misfit(ribbons, truth) < _ON_WORD
    ribbons = jnp.where(
        on_word[..., None, None, None], ribbons, geometry.resampled(truth, stations)
    )
    slots = on_word.shape[1]
    strength = jax.vmap(lambda key: jax.random.uniform(key, (slots,)))(strength_keys)
    noise = jax.vmap(lambda key: jax.random.normal(key, (slots, 3, 2, 2)))(noise_keys)
    noise *= (0.13 * strength * geometry.height(truth))[..., None, None, None]
    noise = geometry.resampled(noise, stations)
    tangent = tangents(jax.lax.stop_gradient(ribbons))[..., None, :]
    return ribbons + noise[..., :1] * tangent + noise[..., 1:] * downwards(tangent)
