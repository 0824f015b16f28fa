"""Which words are kept, and how sure each is. The host and an exported program share these rules,
so all take any array.
"""

from typing import Any

from srsts_jax import geometry
from srsts_jax.config.model import DecodingConfig

_LOWEST_ON_COPY = 12  # pixels
_PASSING = 1000  # more than any length can add


def of_ribbons(anchor_scores: Any, qualities: Any, config: DecodingConfig) -> Any:
    """0 for one that is dropped."""
    return anchor_scores * qualities * (qualities >= config.outline_threshold)


def rankings(scores: Any, ribbons: Any, config: DecodingConfig) -> list[Any]:
    """A ribbon is read if it survives suppression under any of them."""
    return [scores * geometry.length(ribbons) ** power for power in sorted({0, config.length_lead})]


def left_to_the_largest_view(ribbons: Any) -> Any:
    """Whether words on a smaller copy of the photo are too low to be worth reading there."""
    return geometry.height(ribbons) < _LOWEST_ON_COPY


def legible(characters: Any, summed_probability: Any, config: DecodingConfig) -> Any:
    return (characters >= config.min_characters) & (
        summed_probability > config.text_threshold * characters
    )


def of_words(outline_scores: Any, confidences: Any) -> Any:
    return (outline_scores * confidences) ** 0.5


def precedence(scores: Any, characters: Any, config: DecodingConfig) -> Any:
    """Of two that overlap, the higher stays. One under the threshold never ousts one over it."""
    passing = (scores >= config.score_threshold) & (scores > 0)
    return scores * (characters + (characters == 0)) ** config.wholeness + _PASSING * passing
