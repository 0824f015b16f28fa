"""Exact areas and overlaps of polygons, with the benchmarks' rules for malformed ones."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from srsts_jax.geometry import signed_area


class Overlaps(NamedTuple):
    shared: np.ndarray  # [truth, found]
    truth: np.ndarray  # [truth, 1]: each polygon's own area
    found: np.ndarray  # [found]


def overlaps(
    truth: Sequence[np.ndarray],
    found: Sequence[np.ndarray],
    repair: Callable[[Any], Any] = shapely.make_valid,
) -> Overlaps:
    """A polygon's own area is its absolute shoelace sum, even if it crosses itself.

    It is intersected after `repair`, which by default takes its inside by the even-odd rule.
    """
    shared = np.zeros((len(truth), len(found)))
    if shared.size:
        rows, columns = repair(_regions(truth)), repair(_regions(found))
        row, column = shapely.STRtree(columns).query(rows)
        shared[row, column] = shapely.area(shapely.intersection(rows[row], columns[column]))
    return Overlaps(shared, _areas(truth)[:, None], _areas(found))


def containing(polygons: Sequence[np.ndarray], point: np.ndarray) -> np.ndarray:
    return shapely.intersects_xy(_regions(polygons), *point) if polygons else np.zeros(0, bool)


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """0 where the denominator is."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator != 0)


def _areas(polygons: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([abs(signed_area(polygon)) for polygon in polygons], float)


def _regions(polygons: Sequence[np.ndarray]) -> np.ndarray:
    rings = [polygon if len(polygon) > 3 else np.resize(polygon, (4, 2)) for polygon in polygons]
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    return np.asarray(shapely.polygons(shapely.linearrings(np.concatenate(rings), indices=owners)))
