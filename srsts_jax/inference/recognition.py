"""From places to read to text: which end to start from, and at how many points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from srsts_jax import geometry
from srsts_jax.alphabet import Alphabet
from srsts_jax.config.model import ModelConfig, SequenceReaderConfig
from srsts_jax.inference.network import Network
from srsts_jax.model.heads import Encoded

MAYBE_TURNED = 0.1  # a word this likely to start at its other end is read from there too
FRAMES_A_CHARACTER = 3.7  # a text that had fewer is read again, at twice the points
_LEAST_DENSITY = 5  # points for each height of a word's length
_LONGEST_NARROWED = 0.85  # of its height, since the outline of a very long word tends to be loose


@dataclass(frozen=True)
class Transcription:
    text: str
    probabilities: np.ndarray  # [characters, alphabet], where each was read
    confidence: float  # that the whole text is right
    ribbon: np.ndarray  # [K, 2, 2], in reading direction


def point_counts(config: ModelConfig) -> tuple[int, ...]:
    """A reader that takes any number of points gets two or four times as many for a long word."""
    factors = (1, 2, 4) if isinstance(config.reader, SequenceReaderConfig) else (1,)
    return tuple(config.points * factor for factor in factors)


def points_wanted(ribbons: Any) -> Any:
    """Any array."""
    return _LEAST_DENSITY * geometry.length(ribbons) / geometry.height(ribbons)


def at_points(ribbons: Any, count: int, config: ModelConfig) -> Any:
    """Where to read at this many points. Any array."""
    sampled = geometry.resampled(ribbons, count)
    if count < 4 * config.points:
        return sampled
    middle = sampled.mean(-2, keepdims=True)
    return middle + (sampled - middle) * _LONGEST_NARROWED


def transcribe(
    network: Network, encoded: Encoded, ribbons: np.ndarray, levels: np.ndarray
) -> list[Transcription]:
    if not network.config.reads:
        return [Transcription("", np.zeros((0, 0)), 1.0, ribbon) for ribbon in ribbons]
    counts = point_counts(network.config)
    wanted, alphabet = (
        points_wanted(ribbons).clip(max=counts[-1]),
        Alphabet(network.config.alphabet),
    )
    readings: list[list[Transcription]] = [[] for _ in ribbons]

    def read(words: np.ndarray, sampled: np.ndarray) -> np.ndarray:
        """Gives which of the words may be turned."""
        texts = network.read(encoded, sampled, levels[words])
        for index, word in enumerate(words):
            frames = np.flatnonzero(texts.classes[index])
            readings[word].append(
                Transcription(
                    alphabet.decode(texts.classes[index, frames]),
                    texts.probabilities[index, frames, 1:],
                    float(texts.confidences[index] * (1 - texts.turned[index])),
                    sampled[index],
                )
            )
        return texts.turned > MAYBE_TURNED

    def best(word: int | np.integer) -> Transcription:
        return max(readings[word], key=lambda one: one.confidence)

    for count in counts:
        if len(words := np.flatnonzero(wanted <= count)):
            sampled = at_points(ribbons[words], count, network.config)
            if (again := read(words, sampled)).any():
                read(words[again], geometry.turned(sampled[again]))
            cramped = [len(best(word).text) * FRAMES_A_CHARACTER > count for word in words]
            wanted[words] = np.where(cramped, count + 1, np.inf)
    return [*map(best, range(len(ribbons)))]
