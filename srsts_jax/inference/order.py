"""Reading order: along each line of words, whatever its course, and lines from the top down."""

from collections.abc import Sequence

import numpy as np
import shapely

from srsts_jax import geometry

_WIDEST_GAP = 2.5  # between two words of a line, in word heights
_ASIDE = 0.6  # how far a word may start from where the last one was heading


def reading_order(shapes: Sequence[np.ndarray]) -> list[int]:
    """Indices into a list of ribbons."""
    if not shapes:
        return []
    ribbons = np.array([geometry.resampled(ribbon, 9) for ribbon in shapes])
    line, heights = geometry.centre_line(ribbons), geometry.height(ribbons)
    following = _links(line, heights)
    chains = []
    # Words that nothing leads to come first; what then remains lies on closed rings.
    for word in sorted(range(len(line)), key=set(following.values()).__contains__):
        chains.append([word])
        while chains[-1][-1] in following:
            chains[-1].append(following.pop(chains[-1][-1]))
    seen: set[int] = set()
    lines = []
    for chain in chains:
        if fresh := [word for word in dict.fromkeys(chain) if word not in seen]:
            seen.update(fresh)
            lines.append(fresh)

    rows: list[list[list[int]]] = []
    level = -np.inf
    for words in sorted(lines, key=lambda words: line[words, :, 1].mean()):
        y = line[words, :, 1].mean()
        if y - level > heights[words].mean() / 2:
            rows.append([])
            level = y
        rows[-1].append(words)
    return [
        word
        for row in rows
        for words in sorted(row, key=lambda words: line[words, :, 0].min())
        for word in words
    ]


def _links(line: np.ndarray, heights: np.ndarray) -> dict[int, int]:
    """For each word, the one that carries its line on."""
    starts, ends = line[:, 0], line[:, -1]
    quarter = max(line.shape[1] // 4, 1)
    leaving, entering = (
        step / geometry.norm(step)[:, None]
        for step in (ends - line[:, -1 - quarter], line[:, quarter] - starts)
    )
    tree = shapely.STRtree(np.asarray(shapely.points(starts)))
    word, other = tree.query(shapely.points(ends), "dwithin", _WIDEST_GAP * heights)
    gap, heading = starts[other] - ends[word], leaving[word] + entering[other]
    agreement = geometry.norm(heading)
    heading = heading / agreement[:, None]
    aside = np.abs(gap[:, 0] * heading[:, 1] - gap[:, 1] * heading[:, 0])
    ahead = ((line[other].mean(1) - line[word].mean(1)) * heading).sum(-1) > 0
    fits = ahead & (agreement > 1.4) & (aside < _ASIDE * np.maximum(heights[word], heights[other]))
    following: dict[int, int] = {}
    followed: set[int] = set()
    for pair in np.argsort(geometry.norm(gap), kind="stable"):
        if fits[pair] and word[pair] not in following and other[pair] not in followed:
            following[int(word[pair])] = int(other[pair])
            followed.add(int(other[pair]))
    return following
