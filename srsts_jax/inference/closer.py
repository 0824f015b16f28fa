"""A second look, on enlarged tiles, at small print or at a banner. Most photos need none."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from srsts_jax import geometry
from srsts_jax.config.model import DecodingConfig
from srsts_jax.inference.canvas import Canvas, blank, ground, pasted, resized
from srsts_jax.inference.sizing import fitted_side

_MANY_SMALL = 24  # words in a photo that make a closer look worth its time
_COMFORTABLE = 26  # pixels: the height that it brings them to
_LEEWAY = np.linspace(1.2, 0.88, 17)  # times the scale that would do that
_CLOSEST = 2.5  # times the photo's own pixels
_LEAST_GAIN = 1.35
_OVERLAP = 224  # of tiles
_SURELY_WHOLE = 0.7  # a word up to this share of the overlap lies whole on the tile nearest to it


@dataclass(frozen=True)
class CloserLook:
    tiles: Iterable[Canvas] = ()
    replaced: frozenset[int] = frozenset()  # words of the first look, which then need no reading
    tallest: float = math.inf  # in the photo's pixels; a taller word is left to the first look


def closer_look(
    image: np.ndarray, first: Canvas, ribbons: np.ndarray, config: DecodingConfig
) -> CloserLook:
    """`ribbons` are those found on the `first` canvas, in the photo's pixels."""
    if not config.closer_below:
        return CloserLook()
    scale = first.views[0].scale.max()
    least = config.closer_below / scale
    heights, lengths = geometry.height(ribbons), geometry.length(ribbons)
    small = (heights < least) & (lengths > heights)
    dense = small.sum() >= _MANY_SMALL
    if dense:
        closer = min(_COMFORTABLE / np.median(heights[small]), _CLOSEST)
    else:  # only a banner gains from this
        closer = min(fitted_side(image, config) / math.sqrt(image.size / 3), _CLOSEST)
    if closer < _LEAST_GAIN * scale:
        return CloserLook()
    if not dense:
        return CloserLook(_tiles(image, closer, first, None))
    closer = _thrifty(image, closer, first)
    whole = lengths * closer < _SURELY_WHOLE * _overlap(first).min()
    return CloserLook(
        _tiles(image, closer, first, ribbons[small].mean((1, 2))),
        frozenset(np.flatnonzero(small & whole).tolist()),
        2 * least,
    )


def _overlap(like: Canvas) -> np.ndarray:
    return np.minimum(_OVERLAP, np.array(like.pixels.shape[1::-1]) // 2)


def _counts(extent: np.ndarray, like: Canvas) -> np.ndarray:
    """The columns and rows of tiles that cover this width and height."""
    size = np.array(like.pixels.shape[1::-1])
    return np.maximum(np.ceil((extent - size) / (size - _overlap(like))), 0).astype(int) + 1


def _thrifty(image: np.ndarray, scale: float, like: Canvas) -> float:
    """Of the scales near this one, the largest that takes the fewest tiles."""
    scales = np.minimum(scale * _LEEWAY, _CLOSEST)
    return scales[_counts(np.outer(scales, image.shape[1::-1]), like).prod(1).argmin()]


def _tiles(
    image: np.ndarray, scale: float, like: Canvas, wanted: np.ndarray | None
) -> Iterator[Canvas]:
    """Overlapping canvases that show the photo at this scale, or just its `wanted` points."""
    size, whole = np.array(like.pixels.shape[1::-1]), np.array(image.shape[1::-1])
    copy, colour = resized(image, whole * scale), ground(image)
    extent = np.array(copy.shape[1::-1])
    counts = _counts(extent, like)
    starts = [
        np.linspace(0, beyond, count).astype(int) if count > 1 else np.array([beyond // 2])
        for beyond, count in zip(extent - size, counts, strict=True)
    ]
    places = [(column, row) for row in range(counts[1]) for column in range(counts[0])]
    corners = np.array([(starts[0][column], starts[1][row]) for column, row in places])
    overlap = size - (extent - size) // np.maximum(counts - 1, 1)
    if wanted is not None:
        distances = np.abs((wanted * scale)[:, None] - corners - size / 2).sum(-1)
        chosen = np.unique(distances.argmin(1))
        places, corners = [places[index] for index in chosen], corners[chosen]
    for (column, row), corner in zip(places, corners, strict=True):
        beside = [[(column + way, row) in places, (column, row + way) in places] for way in (-1, 1)]
        pixels = blank(size, colour)
        yield Canvas(pixels, [pasted(copy, pixels, -corner, whole)], overlap * beside)
