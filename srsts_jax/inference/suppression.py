"""Non-maximum suppression."""

from collections.abc import Sequence

import numpy as np
import shapely


def distinct(polygons: Sequence[np.ndarray] | np.ndarray, threshold: float) -> list[int]:
    """Overlap is a share of the smaller polygon, so a word and a part of it never both stay."""
    if not len(polygons):
        return []
    owners = np.repeat(np.arange(len(polygons)), [*map(len, polygons)])
    regions = shapely.polygons(shapely.linearrings(np.concatenate(polygons), indices=owners))
    return _survivors(np.asarray(shapely.make_valid(regions)), threshold, of_union=False)


def distinct_boxes(boxes: np.ndarray, threshold: float) -> list[int]:
    """By IoU, counting the pixels at both edges of a box."""
    return _survivors(shapely.box(*(boxes + np.array([0, 0, 1, 1])).T), threshold, of_union=True)


def _survivors(regions: np.ndarray, threshold: float, of_union: bool) -> list[int]:
    """Greedy suppression among regions that are sorted best first."""
    tree, areas = shapely.STRtree(regions), shapely.area(regions)
    alive, kept = areas > 0, []
    for index in range(len(regions)):
        if alive[index]:
            kept.append(index)
            alive[index] = False
            near = tree.query(regions[index])
            near = near[alive[near]]
            shared = shapely.area(shapely.intersection(regions[index], regions[near]))
            whole = (
                areas[index] + areas[near] - shared
                if of_union
                else areas[near].clip(max=areas[index])
            )
            alive[near[shared >= threshold * whole]] = False
    return kept
