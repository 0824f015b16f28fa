"""Spotting as one pure function of a photo, with fixed shapes and no work on the host.

It follows `sighting`, with three differences: it weighs a fixed number of anchors, it takes no
closer look at small print, and its outlines are ribbons or, for a mask, boxes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.model import SequenceReaderConfig
from srsts_jax.inference import recognition, rules, sizing, stages
from srsts_jax.inference.canvas import Canvas, View, ground, resizings
from srsts_jax.inference.network import variables_of
from srsts_jax.model import winograd
from srsts_jax.model.heads import Anchors, Encoded, MaskShapes, Texts
from srsts_jax.model.layers import Array
from srsts_jax.model.refiner import lattice
from srsts_jax.model.srsts import SRSTS, highest_peaks
from srsts_jax.weights.file import Weights

OUTPUTS = ("text", "score", "polygon")
_READ_AT_ONCE = 4


@dataclass(frozen=True)
class WholeSpotter:
    """Takes uint8 RGB [height, width, 3], and gives `words` rows, the best first:

    text [words, frames], Unicode code points among zeros; score [words], 0 where the row is no
    word; polygon [words, vertices, 2], in the photo's pixels.
    """

    weights: Weights
    words: int
    precision: str = "float32"  # of the work on whole maps

    def __call__(self, photo: Array) -> tuple[Array, Array, Array]:
        config = self.weights.decoding
        with stages.misfits_refused(), winograd.avoided():  # the program may run on any device
            looks = [
                self._look(photo, canvas)
                for canvas in sizing.canvases(np.zeros(photo.shape, np.uint8), config)
            ]
        classes, scores, outlines = (jnp.concatenate(parts) for parts in zip(*looks, strict=True))
        ranks = rules.precedence(scores, (classes > 0).sum(-1), config)
        scores *= _distinct(outlines, ranks, config.overlap_threshold) > 0
        scores, best = jax.lax.top_k(scores * (scores >= config.score_threshold), self.words)
        codes = jnp.array([0, *map(ord, self.weights.model.alphabet)])[classes[best]]
        return codes * (scores[:, None] > 0), scores, geometry.outline(outlines[best])

    def _look(self, photo: Array, canvas: Canvas) -> tuple[Array, Array, Array]:
        model, config = self.weights.model, self.weights.decoding
        variables = jax.tree.map(jnp.asarray, variables_of(self.weights))
        pixels = _painted(photo, canvas, config.measure == "fitted")
        network = SRSTS(model, jnp.dtype(self.precision))
        logits, encoded = network.apply(variables, pixels[None], method="encode")
        assert isinstance(encoded, Encoded)
        on_photo = []
        for level, stride in zip(logits, model.anchor_strides, strict=True):
            shown = np.zeros(level.shape[1:], bool)
            for view in canvas.views:
                shown[view.cells(stride)] = True
            on_photo.append(jnp.where(shown, level, -100))
        peaks, anchors = highest_peaks(tuple(on_photo), model.anchor_strides, self.words)
        courses, shapes = stages.locate(model, variables, encoded, anchors)

        scores = jax.nn.sigmoid(peaks[0])
        scores *= scores > config.anchor_threshold
        if isinstance(shapes, MaskShapes):
            outlines = shapes.boxes[0][:, np.array([[[0, 1], [0, 3]], [[2, 1], [2, 3]]])]
            rankings = [scores]
        else:
            outlines = shapes.ribbons[0]
            scores = rules.of_ribbons(scores, jax.nn.sigmoid(shapes.quality_logits[0]), config)
            rankings = rules.rankings(scores, outlines, config)
        scores *= sum(_distinct(outlines, one, config.overlap_threshold) for one in rankings) > 0
        low = rules.left_to_the_largest_view(courses.ribbons[0])
        scores *= _on_view(anchors.points[0], canvas.views[0]) | ~low
        classes, confidences = jnp.zeros((self.words, 1), jnp.int32), jnp.ones(self.words)
        if model.reads:
            read = partial(stages.read, (model, config.spelling), variables, encoded)
            classes, confidences = self._transcribed(read, courses.ribbons[0], anchors, scores > 0)
        scores = rules.of_words(scores, confidences)
        return classes, scores, _on_photo(outlines, anchors.points[0], canvas)

    def _transcribed(
        self, read: Callable[..., Texts], ribbons: Array, anchors: Anchors, alive: Array
    ) -> tuple[Array, Array]:
        """As `recognition.transcribe`. A text that the config would drop has no confidence."""
        config, counts = self.weights.decoding, recognition.point_counts(self.weights.model)
        wanted = jnp.minimum(recognition.points_wanted(ribbons), counts[-1])
        both_ways = jnp.concatenate([ribbons, geometry.turned(ribbons)])
        levels, rows = jnp.tile(anchors.levels[0], 2), np.arange(2 * self.words)
        costly = isinstance(self.weights.model.reader, SequenceReaderConfig)
        at_once = min(_READ_AT_ONCE, len(rows)) if costly else self.words

        def read_some(count: int, state: Any) -> Any:
            pending, classes, confidences = state
            chosen = jax.lax.top_k(pending.astype(jnp.float32), at_once)[1]
            sampled = recognition.at_points(both_ways[chosen], count, self.weights.model)
            texts = read((sampled[None], levels[chosen][None]))
            own, written = texts.classes[0], texts.classes[0] > 0
            sureness = (texts.probabilities[0, :, :, 1:].max(-1) * written).sum(-1)
            kept = rules.legible(written.sum(-1), sureness, config)
            confidence = texts.confidences[0] * (1 - texts.turned[0]) * kept
            slots = rows[:, None] == chosen
            slot, done = slots.argmax(1), slots.any(1) & pending
            again = done & (texts.turned[0][slot] > recognition.MAYBE_TURNED)
            better = done & (confidence[slot] > confidences)
            own = jnp.pad(own, ((0, 0), (0, counts[-1] - count)))
            return (
                pending & ~done | jnp.pad(again[: self.words], (self.words, 0)),
                jnp.where(better[:, None], own[slot], classes),
                jnp.where(better, confidence[slot], confidences),
            )

        classes, confidences = jnp.zeros((len(rows), counts[-1]), jnp.int32), jnp.zeros(len(rows))
        for count in counts:
            due = alive & (wanted <= count)
            _, classes, confidences = jax.lax.while_loop(
                lambda state: state[0].any(),
                partial(read_some, count),
                (jnp.pad(due, (0, self.words)), classes, confidences),
            )
            best = rows[: self.words] + self.words * confidences.reshape(2, -1).argmax(0)
            cramped = (classes[best] > 0).sum(-1) * recognition.FRAMES_A_CHARACTER > count
            alive &= ~due | cramped
        return classes[best], confidences[best]


def _painted(photo: Array, canvas: Canvas, on_own_ground: bool) -> Array:
    copy = photo.astype(jnp.float32)
    pixels = jnp.zeros(canvas.pixels.shape) + (ground(copy, jnp) if on_own_ground else 0)
    for view in canvas.views:
        for width, height in resizings(copy.shape, view.extent):
            copy = jax.image.resize(copy, (height, width, 3), "linear", antialias=False)
        pixels = jax.lax.dynamic_update_slice(pixels, copy, (*view.corner[::-1].tolist(), 0))
    return pixels


def _on_photo(ribbons: Array, anchors: Array, canvas: Canvas) -> Array:
    """Each by the view that its anchor lies on."""
    result = ribbons
    for view in canvas.views:
        on_view = _on_view(anchors, view)[:, None, None, None]
        result = jnp.where(on_view, view.to_photo(ribbons), result)
    return result


def _on_view(anchors: Array, view: View) -> Array:
    return (jnp.abs(anchors - view.corner - view.extent / 2) <= view.extent / 2 + 4).all(-1)


def _distinct(ribbons: Array, scores: Array, threshold: float) -> Array:
    """The scores, with 0 for each ribbon that a better one overlaps.

    An overlap is the share of a lattice on one ribbon that lies inside the other.
    """
    points = lattice(geometry.resampled(ribbons, 10, 0.05, 0.95), (0.125, 0.375, 0.625, 0.875))
    points = points.reshape(len(points), 1, -1, 1, 2)
    starts = geometry.outline(ribbons)[:, None]
    ends = jnp.concatenate([starts[..., 1:, :], starts[..., :1, :]], axis=-2)
    (x, y), (dx, dy) = (jnp.moveaxis(pair, -1, 0) for pair in (points - starts, ends - starts))
    crossings = ((y > 0) != (y > dy)) & ((x * dy - y * dx) * dy < 0)
    share = (crossings.sum(-1) % 2).mean(-1)
    earlier = np.tri(len(scores), k=-1, dtype=bool)
    better = (scores > scores[:, None]) | ((scores == scores[:, None]) & earlier)
    ousted_by = (jnp.maximum(share, share.T) >= threshold) & better

    def revised(state: tuple[Array, Array]) -> Any:
        """It settles on what greedy suppression gives, in a few rounds and not one a word."""
        kept = scores * ~(ousted_by & (state[0] > 0)).any(1)
        return kept, ((kept > 0) != (state[0] > 0)).any()

    return jax.lax.while_loop(lambda state: state[1], revised, (scores, jnp.array(True)))[0]
