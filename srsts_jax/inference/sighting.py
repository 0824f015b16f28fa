"""Runs the network over a photo at each scale, and decodes what it gives."""

import math
from dataclasses import dataclass

import jax
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.model import DecodingConfig, MaskBoundaryConfig
from srsts_jax.inference import detection
from srsts_jax.inference.network import Network
from srsts_jax.inference.recognition import transcribe
from srsts_jax.inference.sizing import Canvas, canvases, fitted_side, tiles
from srsts_jax.inference.suppression import distinct
from srsts_jax.model.heads import Anchors, RibbonShapes
from srsts_jax.words import Word, as_points

_MANY_SMALL = 24  # words in a photo that make a closer look worth its time
_COMFORTABLE = 20  # pixels: the height that a closer look brings them to
_CLOSEST = 2  # times the photo's own pixels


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


def sight(network: Network, image: np.ndarray, config: DecodingConfig) -> list[Sighting]:
    first = canvases(image, config)
    found = [one for canvas in first for one in _look(network, canvas, config)]
    if config.closer_below:
        found += _closer_look(network, image, first[0], found, config)
    elif len(config.scales) == 1:
        return found
    found.sort(key=lambda one: -one.score)
    return [found[i] for i in distinct((one.polygon for one in found), config.overlap_threshold)]


def _closer_look(
    network: Network,
    image: np.ndarray,
    first: Canvas,
    found: list[Sighting],
    config: DecodingConfig,
) -> list[Sighting]:
    """The small words, from tiles of an enlarged photo. Most photos need none."""
    scale = first.views[0].scale.max()
    least = config.closer_below / scale
    small = [one for one in found if geometry.height(one.ribbon) < least and len(one.text) > 1]
    closer, wanted = fitted_side(image, config) / math.sqrt(image.size / 3), None  # for a banner
    if len(small) >= _MANY_SMALL:
        closer = _COMFORTABLE / np.median([geometry.height(one.ribbon) for one in small])
        wanted = np.array([one.anchor for one in small])
    closer = min(closer, _CLOSEST)
    if closer < 1.35 * scale:
        return []
    return [
        one
        for tile in tiles(image, closer, first, wanted)
        for one in _look(network, tile, config)
        if wanted is None or geometry.height(one.ribbon) < 2 * least
    ]


def _look(network: Network, canvas: Canvas, config: DecodingConfig) -> list[Sighting]:
    strides = network.config.anchor_strides
    logits, encoded = network.encode(canvas.pixels)
    parts = [detection.find_anchors(logits, strides, view, config) for view in canvas.views]
    views = [view for view, (_, own) in zip(canvas.views, parts, strict=True) for _ in own]
    anchors, scores = jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)
    if not len(scores):
        return []
    courses = None
    if isinstance(network.config.boundary, MaskBoundaryConfig):
        masks = network.outline(encoded, anchors)
        found = detection.from_masks(masks, encoded.boundary, anchors, scores, config)
    else:
        courses, shapes = network.locate(encoded, anchors)
        assert isinstance(shapes, RibbonShapes)
        found = detection.from_ribbons(shapes, scores, config)
    found = [one for one in found if not canvas.cuts(views[one.index], one.polygon)]
    if not found:
        return []
    chosen = np.array([one.index for one in found])
    anchors = Anchors(anchors.points[chosen], anchors.levels[chosen])
    if config.reading_anchor != "found":
        anchors, courses = detection.recentred(found, anchors, logits, strides, config), None
    ribbons = courses.ribbons[chosen] if courses else network.locate(encoded, anchors)[0].ribbons
    texts = transcribe(network, encoded, ribbons, anchors.levels)

    return [
        Sighting(
            read.text,
            round((one.score * read.confidence) ** 0.5, 4),
            read.probabilities,
            *map(views[one.index].to_photo, (one.polygon, anchor, read.ribbon)),
        )
        for one, anchor, read in zip(found, anchors.points, texts, strict=True)
        if not network.config.reads
        or (
            len(read.text) >= config.min_characters
            and read.probabilities.max(-1).mean() > config.text_threshold
        )
    ]
