"""Exact areas and overlaps of polygons, with the benchmarks' rules for malformed ones."""

from collections.abc import Sequence

import numpy as np
import shapely

from srsts_jax.geometry import signed_area


def areas(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """The absolute shoelace sum, even of a polygon that crosses itself."""
    return np.array([abs(signed_area(polygon)) for polygon in polygons], float)


def intersections(first: Sequence[np.ndarray], second: Sequence[np.ndarray]) -> np.ndarray:
    """Areas [first, second]. The inside of a polygon that crosses itself is by the even-odd rule."""
    rows, columns = _regions(first), _regions(second)
    shared = np.zeros((len(rows), len(columns)))
    row, column = shapely.STRtree(columns).query(rows)
    shared[row, column] = shapely.area(shapely.intersection(rows[row], columns[column]))
    return shared


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """0 where the denominator is."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator != 0)


def _regions(polygons: Sequence[np.ndarray]) -> np.ndarray:
    shapes = [shapely.Polygon(polygon if len(polygon) > 2 else None) for polygon in polygons]
    return shapely.make_valid(np.array(shapes, object))
