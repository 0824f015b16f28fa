"""From places to read to text."""

from dataclasses import dataclass

import numpy as np

from srsts_jax import geometry
from srsts_jax.alphabet import BLANK, Alphabet
from srsts_jax.config.model import SequenceReaderConfig
from srsts_jax.inference.detection import sigmoid
from srsts_jax.inference.network import Network
from srsts_jax.model.srsts import Encoded

_LEAST_DENSITY = 5  # points for each height of a word's length
_MAYBE_TURNED = 0.1  # a word this likely to start at its other end is read from there too


@dataclass(frozen=True)
class Transcription:
    text: str
    probabilities: np.ndarray  # [characters, alphabet], at the first frame of each
    confidence: float  # that the whole text is right
    ribbon: np.ndarray  # [K, 2, 2], in reading direction


def transcribe(
    network: Network, encoded: Encoded, ribbons: np.ndarray, levels: np.ndarray
) -> list[Transcription]:
    """A reader that takes any number of points gets twice as many for a long word."""
    if not network.config.reads:
        return [Transcription("", np.zeros((0, 0)), 1.0, ribbon) for ribbon in ribbons]
    counts = np.full(len(ribbons), network.config.points)
    if isinstance(network.config.reader, SequenceReaderConfig):
        counts[geometry.length(ribbons) / geometry.height(ribbons) > counts / _LEAST_DENSITY] *= 2
    results: dict[int, Transcription] = {}
    for count in np.unique(counts).tolist():
        words = np.flatnonzero(counts == count)
        sampled = geometry.resampled(ribbons[words], count)
        results.update(
            zip(words, _either_way(network, encoded, sampled, levels[words]), strict=True)
        )
    return [results[word] for word in range(len(ribbons))]


def _either_way(
    network: Network, encoded: Encoded, ribbons: np.ndarray, levels: np.ndarray
) -> list[Transcription]:
    alphabet = Alphabet(network.config.alphabet)

    def read(ribbons: np.ndarray, levels: np.ndarray) -> tuple[list[Transcription], np.ndarray]:
        reading = network.read(encoded, ribbons, levels)
        turned = (
            np.zeros(len(ribbons))
            if reading.turned_logits is None
            else sigmoid(reading.turned_logits)
        )
        return [
            greedy(logits, alphabet, ribbon, 1 - doubt, reading.spelled)
            for logits, ribbon, doubt in zip(reading.logits, ribbons, turned, strict=True)
        ], turned

    results, turned = read(ribbons, levels)
    again = np.flatnonzero(turned > _MAYBE_TURNED)
    if len(again):
        others = read(geometry.turned(ribbons[again]), levels[again])[0]
        for index, other in zip(again, others, strict=True):
            results[index] = max(results[index], other, key=lambda result: result.confidence)
    return results


def greedy(
    logits: np.ndarray,
    alphabet: Alphabet,
    ribbon: np.ndarray,
    prior: float = 1.0,
    spelled: bool = False,
) -> Transcription:
    """The likeliest class at each frame, without repeats and blanks; or up to the first blank."""
    probabilities = np.exp(logits - logits.max(-1, keepdims=True))
    probabilities /= probabilities.sum(-1, keepdims=True)
    classes = probabilities.argmax(-1)
    if spelled:
        classes[np.logical_or.accumulate(classes == BLANK)] = BLANK
    starts = np.flatnonzero(np.diff(classes, prepend=-1).astype(bool) | spelled)
    peaks = np.maximum.reduceat(probabilities.max(-1), starts)
    emitted = classes[starts] != BLANK
    confidence = float(prior * peaks[emitted].prod())
    first = starts[emitted]
    return Transcription(
        alphabet.decode(classes[first]), probabilities[first, 1:], confidence, ribbon
    )
