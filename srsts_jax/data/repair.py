"""From annotations as people draw them to the ribbons and transcripts that training needs."""

import math

import cv2
import numpy as np
import shapely

from srsts_jax import geometry
from srsts_jax.data.records import Annotation, Record
from srsts_jax.data.scene import Transcript

_HEIGHTS_A_SIDE = 16  # a pointed word is guessed to be this much lower than its photo's mean side
_CHARACTER = 0.7  # and each of its characters this many heights wide


def transcripts_of(record: Record, omits_punctuation: bool = False) -> list[Transcript]:
    return [
        Transcript(word.text if word.readable else None, omits_punctuation, word.pointed)
        for word in record.words
    ]


def ribbons_of(record: Record, shape: tuple[int, ...]) -> np.ndarray:
    """[words, P, 2, 2], for a photo of this height and width."""
    height = math.sqrt(shape[0] * shape[1]) / _HEIGHTS_A_SIDE
    ribbons = [_guessed(word, height) if word.pointed else _drawn(word) for word in record.words]
    return np.array(ribbons, np.float32).reshape(-1, geometry.STATIONS, 2, 2)


def middle_of(word: Annotation) -> np.ndarray:
    """[1, 2]: the middle of its centre line."""
    return geometry.centre_line(geometry.resampled(_drawn(word), 3))[1:2]


def crosses_itself(polygon: np.ndarray) -> bool:
    return len(polygon) > 3 and not shapely.is_simple(shapely.linearrings(polygon))


def _drawn(word: Annotation) -> np.ndarray:
    characters = len(word.text) if word.readable else None
    return geometry.ribbon_of(_untangled(word.polygon), characters, word.heading)


def _guessed(word: Annotation, height: float) -> np.ndarray:
    """Only augmentation and the ignored part of the anchor map use it."""
    reach = np.array([_CHARACTER * max(len(word.text), 1), 1]) * height / 2
    ends = word.polygon[0] + reach * [[[-1, -1], [-1, 1]], [[1, -1], [1, 1]]]
    return geometry.resampled(ends, geometry.STATIONS)


def _untangled(polygon: np.ndarray) -> np.ndarray:
    """Reverses the run of vertices that uncrosses it; failing that, takes the convex hull."""
    if not crosses_itself(polygon):
        return polygon
    half = len(polygon) // 2
    runs = [(half, len(polygon))] + [(start, start + 2) for start in range(len(polygon) - 1)]
    for start, stop in runs:
        mended = polygon.copy()
        mended[start:stop] = polygon[start:stop][::-1]
        if not crosses_itself(mended):
            return mended
    return cv2.convexHull(polygon.astype(np.float32))[:, 0]
