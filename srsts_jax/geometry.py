"""Polygons and ribbons.

Points are (x, y) with y down, and pixel i covers i to i + 1. A *ribbon* is a word's shape as an
array [..., P, 2, 2]: P stations in reading order, each a top point and a bottom point.
Functions marked "any array" use only operators, so they serve NumPy and JAX alike.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np

STATIONS = 16  # P, for labels
_SUBPIXEL_BITS = 4


def centre_line(ribbons: Any) -> Any:
    """[..., P, 2]. Any array."""
    return (ribbons[..., 0, :] + ribbons[..., 1, :]) / 2


def norm(vectors: Any) -> Any:
    """Length over the last axis; never zero, so it can divide and be differentiated. Any array."""
    return (vectors[..., 0] ** 2 + vectors[..., 1] ** 2 + 1e-6) ** 0.5


def length(ribbons: Any) -> Any:
    """Length of the centre line. Any array."""
    line = centre_line(ribbons)
    return norm(line[..., 1:, :] - line[..., :-1, :]).sum(-1)


def height(ribbons: Any) -> Any:
    """Mean distance from top to bottom. Any array."""
    return norm(ribbons[..., 0, :] - ribbons[..., 1, :]).mean(-1)


def chord(ribbons: Any) -> Any:
    """The vector from the start of the word to its end. Any array."""
    line = centre_line(ribbons)
    return line[..., -1, :] - line[..., 0, :]


def turned(ribbons: Any) -> Any:
    """The same shape, read from its other end. Any array."""
    return ribbons[..., ::-1, ::-1, :]


def outline(ribbons: Any) -> Any:
    """[..., 2P, 2]: along the top, then back along the bottom. Any array."""
    sides = [ribbons[..., 0, :], ribbons[..., ::-1, 1, :]]
    return ribbons.__array_namespace__().concatenate(sides, axis=-2)


@cache
def interpolation(stations: int, count: int, start: float = 0.0, stop: float = 1.0) -> np.ndarray:
    """[count, stations] weights for even steps from `start` to `stop`, extrapolating past 0..1."""
    position = np.linspace(start, stop, count) * (stations - 1)
    lower = np.clip(np.floor(position).astype(int), 0, stations - 2)
    weights = np.zeros((count, stations), np.float32)
    weights[np.arange(count), lower] = 1 - (position - lower)
    weights[np.arange(count), lower + 1] = position - lower
    return weights


def resampled(ribbons: Any, count: int, start: float = 0.0, stop: float = 1.0) -> Any:
    """`count` stations over the given fractions of the word. Any array."""
    weights = interpolation(ribbons.shape[-3], count, start, stop)
    # Not a matrix product: accelerators would round the coordinates in one.
    return (weights[:, :, None, None] * ribbons[..., None, :, :, :]).sum(-3)


def quadrilateral(ribbons: np.ndarray) -> np.ndarray:
    """[..., 4, 2]: a straight line fitted to the top and to the bottom, each moved out past any
    bulge of its own.
    """
    stations = ribbons.shape[-3]
    ends = np.einsum("es,...sij->...eij", np.linalg.pinv(interpolation(2, stations)), ribbons)
    across = ends[..., 1, :] - ends[..., 0, :]
    outwards = (across / norm(across)[..., None])[..., None, :] * np.array([[-1], [1]])
    beyond = ((ribbons - resampled(ends, stations)) * resampled(outwards, stations)).sum(-1)
    return outline(ends + outwards * beyond.max(-2)[..., None, :, None])


def shrunk(ribbons: np.ndarray, rate: float) -> np.ndarray:
    """The central part: the middle `rate` of the length and of the height (equation 3)."""
    middle = resampled(ribbons, 3 if rate < 0.5 else STATIONS, 0.5 - rate / 2, 0.5 + rate / 2)
    centre = centre_line(middle)[..., None, :]
    return centre + (middle - centre) * rate


def transformed(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Points [..., 2] under an affine [2, 3] or perspective [3, 3] matrix."""
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return moved if len(matrix) == 2 else moved[..., :2] / moved[..., 2:]


def fill(canvas: np.ndarray, polygon: np.ndarray, value: Any, smooth: bool = False) -> None:
    """Paints the pixels of a polygon; even a tiny one paints one."""
    vertices = np.rint((polygon - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.fillPoly(canvas, [vertices], value, cv2.LINE_AA if smooth else cv2.LINE_8, _SUBPIXEL_BITS)


def signed_area(polygon: np.ndarray) -> float:
    """The shoelace sum: positive for a polygon that runs clockwise on screen."""
    x, y = polygon.T.astype(float)
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def ribbon_of(
    polygon: np.ndarray, characters: int | None = None, heading: np.ndarray | None = None
) -> np.ndarray:
    """The ribbon of a polygon with any number of vertices, any first vertex and either winding.

    `characters` helps to tell a word's length from its height. `heading` points roughly from its
    start to its end; without one, the word is taken not to be upside down.
    """
    vertices = polygon[norm(polygon - np.roll(polygon, -1, axis=0)) > 0.01].astype(float)
    if len(vertices) < 4:
        box = cv2.minAreaRect(polygon.astype(np.float32))
        vertices = cv2.boxPoints((box[0], np.maximum(box[1], 1).tolist(), box[2])).astype(float)
    if signed_area(vertices) < 0:
        vertices = np.roll(vertices[::-1], 1, axis=0)
    start, end = _end_edges(vertices, characters, heading)
    vertices = np.roll(vertices, -start - 1, axis=0)
    split = (end - start) % len(vertices)
    ribbon = np.stack([_evenly(vertices[:split]), _evenly(vertices[split:][::-1])], axis=1)

    direction = chord(ribbon) / norm(chord(ribbon))
    if heading is not None:
        backwards = direction @ heading < 0
    elif start == len(vertices) - 1:  # the first vertex begins a side, as the benchmarks have it
        backwards = direction[0] < -0.5
    else:
        backwards = direction[int(abs(direction[0]) < 0.3)] < 0
    return (turned(ribbon) if backwards else ribbon).astype(np.float32)


def _end_edges(
    vertices: np.ndarray, characters: int | None, heading: np.ndarray | None
) -> tuple[int, int]:
    """The two edges of a clockwise polygon that best close the ends of a word, later edge first.

    Edge i leaves vertex i.
    """
    count = len(vertices)
    edges = np.roll(vertices, -1, axis=0) - vertices
    lengths = norm(edges)
    angles = np.arctan2(edges[:, 1], edges[:, 0])
    turns = (angles - np.roll(angles, 1) + np.pi) % (2 * np.pi) - np.pi
    half_turn_error = np.abs(turns + np.roll(turns, -1) - np.pi)

    start, end = np.tril_indices(count, -2)
    apart = start - end <= count - 2
    start, end = start[apart], end[apart]
    travelled = np.cumsum(lengths)
    ends = lengths[start] + lengths[end]
    sides = travelled[-1] - ends
    bottom = travelled[start - 1] - travelled[end]
    middles = vertices + edges / 2
    axis = middles[end] - middles[start]
    axis /= norm(axis)[:, None]

    cost = half_turn_error[start] + half_turn_error[end] + np.abs(2 * bottom - sides) / sides
    if characters:
        cost += np.abs(np.log(sides / ends / (0.6 * characters)))
    else:
        cost += np.maximum(np.log(2 * ends / sides), 0)
    if heading is not None:
        cost -= 4 * np.abs(axis @ heading) / norm(heading)
    else:
        cost += 0.7 * np.abs(axis[:, 1])
        cost -= 0.6 * ((start == count - 1) & (np.abs(2 * end + 2 - count) <= 1))
    best = np.argmin(cost)
    return int(start[best]), int(end[best])


def _evenly(line: np.ndarray) -> np.ndarray:
    travelled = np.concatenate([[0], np.cumsum(norm(np.diff(line, axis=0)))])
    steps = np.linspace(0, travelled[-1], STATIONS)
    return np.stack([np.interp(steps, travelled, axis) for axis in line.T], axis=-1)
