"""The front door: a photo in, words out."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from srsts_jax.images import ImageLike, as_rgb
from srsts_jax.inference.devices import spread
from srsts_jax.inference.network import Network
from srsts_jax.inference.order import reading_order
from srsts_jax.inference.sighting import sight
from srsts_jax.weights.file import Weights, load_weights
from srsts_jax.words import Word

if TYPE_CHECKING:
    from srsts_jax.lexicon import Lexicon


class Spotter:
    """Finds and reads the words in photos. Several threads may call one at once.

    >>> spotter = Spotter.load()
    >>> for word in spotter("photo.jpg"):
    ...     print(word.text, word.score, word.polygon)
    """

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._network = Network(weights)

    @classmethod
    def load(cls, weights: str | os.PathLike[str] | None = None) -> Spotter:
        """From a weights file; by default, the shipped one."""
        return cls(load_weights(weights))

    def __call__(self, image: ImageLike, lexicon: "Lexicon | None" = None) -> list[Word]:
        """The words in a file, a PIL image or an RGB array [H, W, 3] of uint8, in reading order.

        With a lexicon, each word's text is its nearest entry.
        """
        alphabet = self.weights.model.alphabet
        return [
            replace(word, text=lexicon.nearest(word.text, chances, alphabet)[0])
            if lexicon
            else word
            for word, chances in self.with_probabilities(image)
        ]

    def map(
        self, images: Iterable[ImageLike], lexicon: "Lexicon | None" = None
    ) -> Iterator[list[Word]]:
        """The words in each image, in order. Several are worked on at once, on all devices."""
        # Pixels are copied at once, since a video or a TIFF gives one object again and again.
        own = (one if isinstance(one, str | os.PathLike) else as_rgb(one).copy() for one in images)
        results = spread(partial(self, lexicon=lexicon), own)
        return (words.result() for _, words in results)

    def with_probabilities(
        self, image: ImageLike, threshold: float | None = None
    ) -> list[tuple[Word, np.ndarray]]:
        """Each word, with probabilities [its characters, the alphabet's characters].

        `threshold` replaces the weights' own least score.
        """
        config = self.weights.decoding
        sightings = sight(self._network, as_rgb(image), config)
        least = config.score_threshold if threshold is None else threshold
        # Ordered before any is dropped, so that the threshold does not change the order.
        ordered = [sightings[i] for i in reading_order([one.ribbon for one in sightings])]
        return [(one.word(), one.probabilities) for one in ordered if one.score >= least]
