"""Region extraction: a word's minimum-area rectangle, turned level and cut out."""

import math

import cv2
import numpy as np

from srsts_jax.data.scene import Scene
from srsts_jax.data.warp import affine, rotation, warped

_TALL = 1.5  # a rectangle this many times as high as wide is a column, and is laid on its side
_LONGEST = 40  # heights


def cut_out(image: np.ndarray, polygon: np.ndarray, height: int) -> np.ndarray:
    """[height, any width, 3]. The rectangle keeps its proportions."""
    centre, (across, down), degrees = cv2.minAreaRect(polygon.astype(np.float32))
    quarters = round(degrees / 90)
    degrees -= 90 * quarters
    across, down = (down, across) if quarters % 2 else (across, down)
    if down > _TALL * across:
        across, down, degrees = down, across, degrees + 90
    across, down = max(across, 1), max(down, 1)
    width = int(np.clip(height * across / down, height // 2, _LONGEST * height))
    reach = math.ceil(math.hypot(across, down) / 2) + 1
    left, top = np.clip(np.array(centre, int) - reach, 0, np.array(image.shape[1::-1]) - 1)
    near = image[top : top + 2 * reach, left : left + 2 * reach]  # all that a warp need shrink
    linear = np.diag([width / across, height / down]) @ rotation(-degrees)
    matrix = affine(linear, np.array(centre) - (left, top), np.array([width, height]) / 2)
    return warped(Scene(near), matrix, (height, width), cv2.mean(near[::4, ::4])[:3]).image


def window(strip: np.ndarray, width: int, place: float) -> np.ndarray:
    """`width` columns, from 0 at the strip's start to 1 at its end. A short strip is repeated."""
    start = round(place * max(strip.shape[1] - width, 0))
    return strip.take(np.arange(start, start + width), axis=1, mode="wrap")


def windows(strip: np.ndarray, width: int) -> list[np.ndarray]:
    """As few as cover the strip, to within a tenth of one."""
    count = math.ceil(strip.shape[1] / width - 0.1) or 1
    return [window(strip, width, place) for place in np.linspace(0, 1, count)]
