"""What the network is shown: copies of a photo on a plain ground."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

GAP = 8  # between the smaller copies of a photo, and between a whole word and a tile's edge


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
    overlap: np.ndarray | int = 0  # of a tile with those at its [[left, top], [right, bottom]]

    def searched(self, view: View) -> View:
        """The part of a view that can hold the anchors of the words that are not left out."""
        margins = np.maximum(self.overlap // 3 - 3 * GAP, np.zeros((2, 2), int))
        low = np.maximum(view.corner, margins[0])
        high = np.minimum(view.corner + view.extent, self.pixels.shape[1::-1] - margins[1])
        return View(low, high - low, view.scale)

    def leaves_out(self, view: View, points: np.ndarray) -> bool:
        """Whether a word is cut by an edge beyond which the photo goes on, or lies whole on the
        tile there and clearly nearer to its middle.
        """
        size, low, high = np.array(self.pixels.shape[1::-1]), points.min(0), points.max(0)
        goes_on = np.array([view.corner < 0, view.corner + view.extent > size])
        near, far = np.array([low, size - high]), np.array([high, size - low])
        theirs = (far < self.overlap - 2 * GAP) & (near + far < self.overlap - 6 * GAP)
        return bool((goes_on & ((near < GAP) | theirs)).any())


def resizings(shape: tuple[int, ...], extent: np.ndarray) -> Iterator[list[int]]:
    """The widths and heights to go through. Halving is much quicker than an area filter."""
    size = np.array(shape[1::-1])
    while min(size / extent) >= 2:
        yield (size := size // 2).tolist()
    yield extent.tolist()


def resized(image: np.ndarray, size: np.ndarray) -> np.ndarray:
    for step in resizings(image.shape, np.maximum(np.rint(size).astype(int), 1)):
        image = cv2.resize(image, step)
    return image


def ground(image: Any, numpy: Any = np) -> Any:
    """The usual colour of the photo's edge, so that a tight crop's background seems to go on."""
    edges = image[0], image[-1], image[:, 0], image[:, -1]
    return numpy.median(numpy.concatenate([edge[:: len(edge) // 64 + 1] for edge in edges]), 0)


def blank(size: np.ndarray, colour: np.ndarray) -> np.ndarray:
    pixels = np.empty((size[1], size[0], 3), np.uint8)
    return cv2.rectangle(pixels, (0, 0), size.tolist(), colour.tolist(), cv2.FILLED)


def pasted(copy: np.ndarray, pixels: np.ndarray, corner: np.ndarray, whole: np.ndarray) -> View:
    extent = np.array(copy.shape[1::-1])
    view = View(corner, extent, extent / whole)
    target, (left, top) = pixels[view.cells(1)], np.maximum(-corner, 0)
    target[:] = copy[top : top + target.shape[0], left : left + target.shape[1]]
    return view
