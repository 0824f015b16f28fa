"""Geometric augmentation: pixels and words move together."""

import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.training import CropConfig
from srsts_jax.data.scene import Scene, Transcript

_CUT = 0.3  # a word is cut when its centre line leaves the image by this many word heights
_CROP_TRIES = 20


def rotation(degrees: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def affine(linear: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The [2, 3] matrix with this linear part that takes one point to another."""
    return np.column_stack([linear, target - linear @ source])


def warped(
    scene: Scene, matrix: np.ndarray, size: tuple[int, int], ground: Sequence[float] = (0, 0, 0)
) -> Scene:
    """The scene under an affine matrix, seen through a window of (height, width).

    Words outside the window go, and words that its edge cuts become unreadable.
    """
    extent = np.array(size[::-1])
    ribbons = geometry.transformed(scene.ribbons, matrix).astype(np.float32)
    seen = ((ribbons.max((1, 2)) > 0) & (ribbons.min((1, 2)) < extent)).all(-1)
    line = geometry.centre_line(ribbons)
    cut = np.maximum(-line, line - extent).max((1, 2)) > _CUT * geometry.height(ribbons)
    ribbons[cut] = np.clip(ribbons[cut], 0, extent)
    transcripts = [
        Transcript(None) if cut[index] else scene.transcripts[index]
        for index in np.flatnonzero(seen)
    ]
    return Scene(_warped_pixels(scene.image, matrix, size, ground), ribbons[seen], transcripts)


def _warped_pixels(
    image: np.ndarray, matrix: np.ndarray, size: tuple[int, int], ground: Sequence[float]
) -> np.ndarray:
    linear, offset = matrix[:, :2], matrix[:, 2] + matrix[:, :2].sum(1) / 2 - 0.5
    while abs(np.linalg.det(linear)) < 0.3 and min(image.shape[:2]) > 2:  # against aliasing
        image, linear = cv2.pyrDown(image), linear * 2
    return cv2.warpAffine(image, np.column_stack([linear, offset]), size[::-1], borderValue=ground)


def paper_crop(scene: Scene, config: CropConfig, size: tuple[int, int], rng: Random) -> Scene:
    """Scales and rotates, crops with edges that avoid all text, shrinks to fit and pads."""
    linear = rng.uniform(*config.scale) * rotation(rng.uniform(-config.degrees, config.degrees))
    height, width = scene.image.shape[:2]
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ linear.T
    words = scene.ribbons @ linear.T
    low, high = _crop_between_words(
        words.min((1, 2)), words.max((1, 2)), corners.min(0), corners.max(0), size, rng
    )
    fit = min(1.0, *(np.array(size[::-1]) / (high - low)))
    shown = np.clip(np.ceil((high - low) * fit).astype(int)[::-1], 1, size)
    padded = Scene(np.zeros((*size, 3), np.uint8))
    padded.paste(warped(scene, np.column_stack([linear, -low]) * fit, (shown[0], shown[1])), 0, 0)
    return padded


def _crop_between_words(
    starts: np.ndarray,
    ends: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    size: tuple[int, int],
    rng: Random,
) -> tuple[np.ndarray, np.ndarray]:
    """A window of `size` that holds a word and cuts none or, failing that, the whole image."""
    extent = np.minimum(size[::-1], high - low)
    for _ in range(_CROP_TRIES):
        corner = low + (high - low - extent) * (rng.random(), rng.random())
        touched = ((ends > corner) & (starts < corner + extent)).all(-1)
        held = (np.maximum(starts, low) >= corner) & (np.minimum(ends, high) <= corner + extent)
        if held[touched].all() and (touched.any() or not len(starts)):
            return corner, corner + extent
    return low, high
