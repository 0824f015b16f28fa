"""Runs the network over a photo at each scale, and decodes what it gives."""

from dataclasses import dataclass

import jax
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.model import DecodingConfig, MaskBoundaryConfig
from srsts_jax.inference import detection, rules
from srsts_jax.inference.canvas import Canvas, View
from srsts_jax.inference.closer import closer_look
from srsts_jax.inference.network import Network
from srsts_jax.inference.recognition import transcribe
from srsts_jax.inference.sizing import canvases
from srsts_jax.inference.suppression import distinct
from srsts_jax.model.heads import Anchors, Encoded, RibbonShapes
from srsts_jax.words import Word, as_points


@dataclass(frozen=True)
class Sighting:
    """A word in the photo's pixels, however low its score."""

    text: str
    score: float
    probabilities: np.ndarray  # [characters, alphabet]
    polygon: np.ndarray
    anchor: np.ndarray
    ribbon: np.ndarray

    def word(self) -> Word:
        anchor, line = as_points(self.anchor[None])[0], geometry.centre_line(self.ribbon)
        return Word(self.text, self.score, as_points(self.polygon), anchor, as_points(line))


@dataclass(frozen=True)
class _Unread:
    """A word in a canvas's pixels."""

    view: View
    score: float
    polygon: np.ndarray
    anchor: np.ndarray
    level: int
    ribbon: np.ndarray

    @property
    def on_photo(self) -> np.ndarray:
        return self.view.to_photo(self.ribbon)


def sight(network: Network, image: np.ndarray, config: DecodingConfig) -> list[Sighting]:
    first, *others = canvases(image, config)
    encoded, unread = _look(network, first, config)
    ribbons = np.array([one.on_photo for one in unread] or np.zeros((0, 2, 2, 2)))
    closer = closer_look(image, first, ribbons, config)
    unread = [one for index, one in enumerate(unread) if index not in closer.replaced]
    found = _read(network, encoded, unread, config)
    for canvas in others:
        found += _read(network, *_look(network, canvas, config), config)
    for tile in closer.tiles:
        encoded, unread = _look(network, tile, config)
        unread = [one for one in unread if geometry.height(one.on_photo) < closer.tallest]
        found += _read(network, encoded, unread, config)
    if len(config.scales) == 1 and not (config.closer_below or config.length_lead):
        return found
    found.sort(key=lambda one: -rules.precedence(one.score, len(one.text), config))
    return [found[i] for i in distinct([one.polygon for one in found], config.overlap_threshold)]


def _look(
    network: Network, canvas: Canvas, config: DecodingConfig
) -> tuple[Encoded, list[_Unread]]:
    strides = network.config.anchor_strides
    logits, encoded = network.encode(canvas.pixels)
    parts = [
        detection.find_anchors(logits, strides, canvas.searched(view), config)
        for view in canvas.views
    ]
    views = [view for view, (_, own) in zip(canvas.views, parts, strict=True) for _ in own]
    anchors, peaks = jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)
    if not len(peaks):
        return encoded, []
    courses = None
    if isinstance(network.config.boundary, MaskBoundaryConfig):
        masks = network.outline(encoded, anchors)
        found = detection.from_masks(masks, encoded.boundary, anchors, peaks, config)
    else:
        courses, shapes = network.locate(encoded, anchors)
        assert isinstance(shapes, RibbonShapes)
        found = detection.from_ribbons(shapes, peaks, config)
    found = [one for one in found if not canvas.leaves_out(views[one.index], one.polygon)]
    if not found:
        return encoded, []
    chosen = np.array([one.index for one in found])
    anchors = Anchors(anchors.points[chosen], anchors.levels[chosen])
    if config.reading_anchor != "found":
        anchors, courses = detection.recentred(found, anchors, logits, strides, config), None
    ribbons = courses.ribbons[chosen] if courses else network.locate(encoded, anchors)[0].ribbons
    return encoded, [
        _Unread(views[one.index], one.score, one.polygon, anchor, level, ribbon)
        for one, anchor, level, ribbon in zip(
            found, anchors.points, anchors.levels, ribbons, strict=True
        )
        if views[one.index] is canvas.views[0] or not rules.left_to_the_largest_view(ribbon)
    ]


def _read(
    network: Network, encoded: Encoded, words: list[_Unread], config: DecodingConfig
) -> list[Sighting]:
    if not words:
        return []
    ribbons, levels = (
        np.array([one.ribbon for one in words]),
        np.array([one.level for one in words]),
    )
    return [
        Sighting(
            read.text,
            round(rules.of_words(one.score, read.confidence), 4),
            read.probabilities,
            *map(one.view.to_photo, (one.polygon, one.anchor, read.ribbon)),
        )
        for one, read in zip(words, transcribe(network, encoded, ribbons, levels), strict=True)
        if not network.config.reads
        or rules.legible(len(read.text), read.probabilities.max(-1).sum(), config)
    ]
