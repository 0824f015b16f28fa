"""A photo in; each word's quadrilateral and script out."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from srsts_jax.config.identifier import IdentifierConfig
from srsts_jax.images import ImageLike, as_rgb
from srsts_jax.inference.identification import ScriptNamer
from srsts_jax.inference.spotter import Spotter
from srsts_jax.weights.file import SHIPPED, Weights, load_network, load_weights
from srsts_jax.words import ScriptWord
from srsts_jax.writing import Method

DETECTOR = SHIPPED.with_name("scripts_detector.safetensors")
IDENTIFIER = SHIPPED.with_name("scripts_identifier.safetensors")


def load_identifier(path: str | os.PathLike[str] | None = None) -> Weights[IdentifierConfig]:
    """By default, the shipped one."""
    return load_network(path or IDENTIFIER, IdentifierConfig)


class ScriptSpotter:
    """Finds words in any script, and names the script of each.

    >>> for word in ScriptSpotter.load()("photo.jpg"):
    ...     print(word.script, word.score, word.polygon)
    """

    def __init__(
        self,
        detector: Weights,
        identifier: Weights[IdentifierConfig],
        among: Sequence[str] = (),
        method: Method = Method.EXAMPLES,
    ) -> None:
        """`among` limits the scripts to choose from."""
        self.detector, self.namer = Spotter(detector), ScriptNamer(identifier)
        self.method, self.among = Method(method), tuple(dict.fromkeys(among))
        self.among = self.among or self.namer.usual_scripts(self.method)
        self.namer.check(self.among, self.method)

    @classmethod
    def load(
        cls,
        detector: str | Path | None = None,
        identifier: str | Path | None = None,
        among: Sequence[str] = (),
        method: Method = Method.EXAMPLES,
    ) -> ScriptSpotter:
        """From weights files; by default, the shipped ones."""
        return cls(load_weights(detector or DETECTOR), load_identifier(identifier), among, method)

    def __call__(self, image: ImageLike) -> list[ScriptWord]:
        """The words in a file, a PIL image or an RGB array, from left to right and top down."""
        return [word for word, _ in self.with_box_scores(image)]

    def with_box_scores(
        self, image: ImageLike, threshold: float | None = None
    ) -> list[tuple[ScriptWord, float]]:
        """Each word, with the detector's own score. `threshold` replaces its least one."""
        pixels = as_rgb(image)
        boxes = [word for word, _ in self.detector.with_probabilities(pixels, threshold)]
        strips = self.namer.strips(pixels, [np.array(box.polygon) for box in boxes])
        sure = [box.score >= self.detector.weights.decoding.score_threshold for box in boxes]
        chances = self.namer.probabilities(strips, self.among, self.method, sure)
        return [
            (
                ScriptWord(
                    self.among[own.argmax()], round(box.score * float(own.max()), 4), box.polygon
                ),
                box.score,
            )
            for box, own in zip(boxes, chances, strict=True)
        ]
