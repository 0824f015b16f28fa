"""Runs the network over a photo at each scale, and decodes what it gives."""

from dataclasses import dataclass

import jax
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.model import DecodingConfig
from srsts_jax.inference import detection
from srsts_jax.inference.network import Network
from srsts_jax.inference.recognition import transcribe
from srsts_jax.inference.sizing import Canvas, to_canvas
from srsts_jax.inference.suppression import distinct
from srsts_jax.model.heads import MaskShapes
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


def sight(network: Network, image: np.ndarray, config: DecodingConfig) -> list[Sighting]:
    passes = [
        _one_pass(network, to_canvas(image, config, share), config) for share in config.scales
    ]
    if len(passes) == 1:
        return passes[0]
    found = sorted((one for own in passes for one in own), key=lambda one: -one.score)
    return [found[i] for i in distinct((one.polygon for one in found), config.overlap_threshold)]


def _one_pass(network: Network, canvas: Canvas, config: DecodingConfig) -> list[Sighting]:
    strides = network.config.anchor_strides
    logits, encoded = network.encode(canvas.pixels)
    anchors, scores = detection.find_anchors(logits, strides, canvas.extent, config)
    if not len(scores):
        return []
    courses, shapes = network.locate(encoded, anchors)
    if isinstance(shapes, MaskShapes):
        found = detection.from_masks(shapes, encoded.boundary, anchors, scores, config)
    else:
        found = detection.from_ribbons(shapes, scores, config)
    if not found:
        return []
    chosen = np.array([one.index for one in found])
    anchors, courses = jax.tree.map(lambda array: array[chosen], (anchors, courses))
    if config.reading_anchor != "found":
        anchors = detection.recentred(found, anchors, logits, strides, config)
        courses = network.locate(encoded, anchors)[0]
    texts = transcribe(network, encoded, courses.ribbons, anchors.levels)

    return [
        Sighting(
            read.text,
            round((one.score * read.confidence) ** 0.5, 4),
            read.probabilities,
            *map(canvas.to_photo, (one.polygon, anchor, read.ribbon)),
        )
        for one, anchor, read in zip(found, anchors.points, texts, strict=True)
        if not network.config.reads
        or (
            len(read.text) >= config.min_characters
            and read.probabilities.max(-1).mean() > config.text_threshold
        )
    ]
