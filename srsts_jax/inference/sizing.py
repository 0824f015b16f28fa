"""Lays a photo on canvases of a few shapes, so that few programs are ever compiled."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from srsts_jax.config.model import DecodingConfig

_SIDES = (128, 256, 384, 512, 640, 768, 1024, 1280, 1536, 2048, 2560, 3072, 4096)
# The widths and heights that a photo is fitted into, as shares of `size`.
_FRAMES = np.array([(14, 14), (16, 12), (12, 16), (20, 11), (11, 20), (32, 6), (6, 32)]) / 14
_MOST_ENLARGED = 3
_GAP = 8  # between the smaller copies of a photo, and between a whole word and a tile's edge
_OVERLAP = 224  # of tiles: the longest word that is sure to lie whole on one


@dataclass(frozen=True)
class View:
    """One copy of the photo on a canvas. On a tile, it reaches past the edges."""

    corner: np.ndarray  # (x, y) of its top left
    extent: np.ndarray  # (width, height)
    scale: np.ndarray  # (x, y): canvas pixels to a photo pixel

    def to_photo(self, points: Any) -> Any:
        """Any array."""
        return (points - self.corner).clip(0, self.extent) / self.scale

    def cells(self, stride: int) -> tuple[slice, slice]:
        """The rows and columns that it touches, of a map at this stride."""
        low, high = np.maximum(self.corner // stride, 0), -(-(self.corner + self.extent) // stride)
        return slice(low[1], high[1]), slice(low[0], high[0])


@dataclass(frozen=True)
class Canvas:
    pixels: np.ndarray
    views: list[View]

    def cuts(self, view: View, points: np.ndarray) -> bool:
        """Whether the points come near to an edge beyond which the photo goes on."""
        size = np.array(self.pixels.shape[1::-1])
        before = (view.corner < 0) & (points.min(0) < _GAP)
        after = (view.corner + view.extent > size) & (points.max(0) > size - _GAP)
        return bool((before | after).any())


def canvases(image: np.ndarray, config: DecodingConfig) -> list[Canvas]:
    """Between them they show the photo at each of the config's scales."""
    if config.measure == "fitted":
        return [_sheet(image, config)]
    return [_padded(image, config, share) for share in config.scales]


def tiles(
    image: np.ndarray, scale: float, like: Canvas, wanted: np.ndarray | None
) -> Iterator[Canvas]:
    """Overlapping canvases that show the photo at this scale, or just its `wanted` points."""
    size, whole = np.array(like.pixels.shape[1::-1]), np.array(image.shape[1::-1])
    copy, colour = _resized(image, whole * scale), ground(image)
    extent = np.array(copy.shape[1::-1])
    step = np.maximum(size - _OVERLAP, size // 2)
    counts = np.maximum(np.ceil((extent - size) / step), 0).astype(int) + 1
    starts = [
        np.linspace(0, beyond, count).astype(int) if count > 1 else np.array([beyond // 2])
        for beyond, count in zip(extent - size, counts, strict=True)
    ]
    corners = np.array([(x, y) for y in starts[1] for x in starts[0]])
    if wanted is not None:
        distances = np.abs((wanted * scale)[:, None] - corners - size / 2).sum(-1)
        corners = corners[np.unique(distances.argmin(1))]
    for corner in corners:
        pixels = _blank(size, colour)
        yield Canvas(pixels, [_pasted(copy, pixels, -corner, whole)])


def _padded(image: np.ndarray, config: DecodingConfig, share: float) -> Canvas:
    """The photo at the top left, then black."""
    size = np.array(image.shape[1::-1])
    measure = {"mean": math.sqrt(size.prod()), "short": size.min(), "long": size.max()}[
        config.measure
    ]
    scale = min(share * np.clip(measure, *config.size) / measure, _SIDES[-1] / size.max())
    copy = _resized(image, size * scale)
    sides = _SIDES if config.pad_to is None else range(0, _SIDES[-1] + config.pad_to, config.pad_to)
    shape = [next(side for side in sides if side >= wanted) for wanted in copy.shape[:2]]
    pixels = np.zeros((*shape, 3), np.uint8)
    return Canvas(pixels, [_pasted(copy, pixels, np.zeros(2, int), size)])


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
    pixels, copy = _blank(size, ground(image)), _resized(image, whole * scale)
    views = [_pasted(copy, pixels, (frame - copy.shape[1::-1]) // 2, whole)]

    strip, corner = size[across] - frame[across], np.zeros(2, int)
    for share in others:
        corner[along] += _GAP
        room = min((strip - _GAP) / whole[across], (size[along] - corner[along]) / whole[along])
        if room <= 0:
            break
        copy = _resized(copy, whole * min(scale * share / first, room))
        corner[across] = frame[across] + (strip + _GAP - copy.shape[1 - across]) // 2
        views.append(_pasted(copy, pixels, corner.copy(), whole))
        corner[along] += copy.shape[1 - along] + _GAP
    return Canvas(pixels, views)


def _rounded(sides: np.ndarray) -> np.ndarray:
    return 64 * np.maximum(np.rint(sides / 64).astype(int), 1)


def resizings(shape: tuple[int, ...], extent: np.ndarray) -> Iterator[list[int]]:
    """The widths and heights to go through. Halving is much quicker than an area filter."""
    size = np.array(shape[1::-1])
    while min(size / extent) >= 2:
        yield (size := size // 2).tolist()
    yield extent.tolist()


def _resized(image: np.ndarray, size: np.ndarray) -> np.ndarray:
    for step in resizings(image.shape, np.maximum(np.rint(size).astype(int), 1)):
        image = cv2.resize(image, step)
    return image


def ground(image: Any, numpy: Any = np) -> Any:
    """The usual colour of the photo's edge, so that a tight crop's background seems to go on."""
    edges = image[0], image[-1], image[:, 0], image[:, -1]
    return numpy.median(numpy.concatenate([edge[:: len(edge) // 64 + 1] for edge in edges]), 0)


def _blank(size: np.ndarray, colour: np.ndarray) -> np.ndarray:
    pixels = np.empty((size[1], size[0], 3), np.uint8)
    return cv2.rectangle(pixels, (0, 0), size.tolist(), colour.tolist(), cv2.FILLED)


def _pasted(copy: np.ndarray, pixels: np.ndarray, corner: np.ndarray, whole: np.ndarray) -> View:
    extent = np.array(copy.shape[1::-1])
    view = View(corner, extent, extent / whole)
    target, (left, top) = pixels[view.cells(1)], np.maximum(-corner, 0)
    target[:] = copy[top : top + target.shape[0], left : left + target.shape[1]]
    return view
