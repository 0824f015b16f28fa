"""Lays a photo on canvases of a few shapes, so that few programs are ever compiled."""

import math

import numpy as np

from srsts_jax.config.model import DecodingConfig
from srsts_jax.inference.canvas import GAP, Canvas, blank, ground, pasted, resized

_SIDES = (128, 256, 384, 512, 640, 768, 1024, 1280, 1536, 2048, 2560, 3072, 4096)
# The widths and heights that a photo is fitted into, as shares of `size`.
_FRAMES = np.array([(14, 14), (16, 12), (12, 16), (20, 11), (11, 20), (32, 6), (6, 32)]) / 14
_MOST_ENLARGED = 3


def canvases(image: np.ndarray, config: DecodingConfig) -> list[Canvas]:
    """Between them they show the photo at each of the config's scales."""
    if config.measure == "fitted":
        return [_sheet(image, config)]
    return [_padded(image, config, share) for share in config.scales]


def _padded(image: np.ndarray, config: DecodingConfig, share: float) -> Canvas:
    """The photo at the top left, then black."""
    size = np.array(image.shape[1::-1])
    measure = {"mean": math.sqrt(size.prod()), "short": size.min(), "long": size.max()}[
        config.measure
    ]
    scale = min(share * np.clip(measure, *config.size) / measure, _SIDES[-1] / size.max())
    copy = resized(image, size * scale)
    sides = _SIDES if config.pad_to is None else range(0, _SIDES[-1] + config.pad_to, config.pad_to)
    shape = [next(side for side in sides if side >= wanted) for wanted in copy.shape[:2]]
    pixels = np.zeros((*shape, 3), np.uint8)
    return Canvas(pixels, [pasted(copy, pixels, np.zeros(2, int), size)])


def fitted_side(image: np.ndarray, config: DecodingConfig) -> float:
    """The mean side of its frame: the photo's own, in steps of a quarter, within `size`."""
    steps = math.ceil(math.log(math.sqrt(image.size / 3) / config.size[0], 1.25))
    return min(config.size[0] * 1.25 ** max(steps, 0), config.size[1])


def _sheet(image: np.ndarray, config: DecodingConfig) -> Canvas:
    """The photo in the middle of the frame that suits it, and its smaller copies in a strip along
    the frame's longer side. One pass of the network then serves all scales.
    """
    whole = np.array(image.shape[1::-1])
    first, *others = sorted(config.scales, reverse=True)
    frames = _rounded(_FRAMES * fitted_side(image, config) * first)
    fits = np.minimum((frames / whole).min(1), _MOST_ENLARGED * first)
    frame, scale = frames[fits.argmax()], fits.max()
    along, across = (0, 1) if frame[0] >= frame[1] else (1, 0)
    size = frame.copy()
    if others:
        size[across] += _rounded(frame[across] * others[0] / first)
    pixels, copy = blank(size, ground(image)), resized(image, whole * scale)
    views = [pasted(copy, pixels, (frame - copy.shape[1::-1]) // 2, whole)]

    strip, corner = size[across] - frame[across], np.zeros(2, int)
    for share in others:
        corner[along] += GAP
        room = min((strip - GAP) / whole[across], (size[along] - corner[along]) / whole[along])
        if room <= 0:
            break
        copy = resized(copy, whole * min(scale * share / first, room))
        corner[across] = frame[across] + (strip + GAP - copy.shape[1 - across]) // 2
        views.append(pasted(copy, pixels, corner.copy(), whole))
        corner[along] += copy.shape[1 - along] + GAP
    return Canvas(pixels, views)


def _rounded(sides: np.ndarray) -> np.ndarray:
    return 64 * np.maximum(np.rint(sides / 64).astype(int), 1)
