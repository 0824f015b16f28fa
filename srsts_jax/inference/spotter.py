"""The front door: a photo in, words out."""

import os

import numpy as np

from srsts_jax import geometry
from srsts_jax.images import ImageLike, as_rgb
from srsts_jax.inference import detection
from srsts_jax.inference.network import Network
from srsts_jax.inference.order import reading_order
from srsts_jax.inference.recognition import transcribe
from srsts_jax.inference.sizing import to_canvas
from srsts_jax.model.heads import MaskShapes
from srsts_jax.weights.file import Weights, load_weights
from srsts_jax.words import Point, Word


class Spotter:
    """Finds and reads the words in photos.

    >>> spotter = Spotter.load()
    >>> for word in spotter("photo.jpg"):
    ...     print(word.text, word.score, word.polygon)
    """

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._network = Network(weights)

    @classmethod
    def load(cls, weights: str | os.PathLike[str] | None = None) -> "Spotter":
        """From a weights file; by default, the shipped one."""
        return cls(load_weights(weights))

    def __call__(self, image: ImageLike) -> list[Word]:
        """The words in a file, a PIL image or an RGB array [H, W, 3] of uint8, in reading order."""
        model, config = self.weights.model, self.weights.decoding
        canvas = to_canvas(as_rgb(image), config)
        logits, encoded = self._network.encode(canvas.pixels)
        anchors, scores = detection.find_anchors(
            logits, model.anchor_strides, canvas.extent, config
        )
        if not len(scores):
            return []
        courses, shapes = self._network.locate(encoded, anchors)
        if isinstance(shapes, MaskShapes):
            found = detection.from_masks(shapes, encoded.boundary, anchors, scores, config)
        else:
            found = detection.from_ribbons(shapes, scores, config)
        if not found:
            return []
        chosen = np.array([one.index for one in found])
        texts = transcribe(
            self._network, encoded, courses.ribbons[chosen], anchors.levels[chosen], model
        )

        def in_photo(points: np.ndarray) -> list[Point]:
            pixels = np.clip(points, 0, canvas.extent) / canvas.scale
            return [(x, y) for x, y in pixels.round(1).tolist()]

        words, ribbons = [], []
        for one, read in zip(found, texts, strict=True):
            score = (one.score * read.confidence) ** 0.5
            if not read.text or score < config.score_threshold:
                continue
            if read.probabilities.max(-1).mean() <= config.text_threshold:
                continue
            anchor = in_photo(anchors.points[one.index, None])[0]
            points = in_photo(geometry.centre_line(read.ribbon))
            words.append(Word(read.text, round(score, 4), in_photo(one.polygon), anchor, points))
            ribbons.append(read.ribbon)
        return [words[index] for index in reading_order(np.array(ribbons))] if words else []
