"""Which words are kept, and how sure each is. The host and an exported program share these rules,
so all take any array.
"""

from typing import Any

from srsts_jax import geometry
from srsts_jax.config.model import DecodingConfig

_LOWEST_ON_COPY = 12  # pixels
_WHOLENESS = 0.4  # the power of its length by which a text is favoured


def of_ribbons(anchor_scores: Any, qualities: Any, config: DecodingConfig) -> Any:
    """0 for one that is dropped."""
    return anchor_scores * qualities * (qualities >= config.outline_threshold)


def left_to_the_largest_view(ribbons: Any) -> Any:
    """Whether words on a smaller copy of the photo are too low to be worth reading there."""
    return geometry.height(ribbons) < _LOWEST_ON_COPY


def legible(characters: Any, summed_probability: Any, config: DecodingConfig) -> Any:
    return (characters >= config.min_characters) & (
        summed_probability > config.text_threshold * characters
    )


def of_words(outline_scores: Any, confidences: Any) -> Any:
    return (outline_scores * confidences) ** 0.5


def precedence(scores: Any, characters: Any) -> Any:
    """Of two words that overlap, the higher stays. A part is easier to be sure of than a whole."""
    return scores * (characters + (characters == 0)) ** _WHOLENESS
