"""Where a score was won and lost."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from srsts_jax import geometry
from srsts_jax.data.records import Annotation, Record
from srsts_jax.evaluation.scoring import Outcome, Predictions, Score, harmonic_mean, score

_THRESHOLDS = 20


class Group(NamedTuple):
    label: str
    words: int
    f: float


def above(predictions: Predictions, threshold: float) -> Predictions:
    return {
        name: [word for word in words if word.score is None or word.score >= threshold]
        for name, words in predictions.items()
    }


def by_threshold(
    records: Sequence[Record], predictions: Predictions, protocol: str
) -> dict[float, Score]:
    """The whole scoring, repeated at thresholds spread over the predictions' scores."""
    scores = [
        word.score for words in predictions.values() for word in words if word.score is not None
    ]
    steps = np.linspace(0, 1, _THRESHOLDS, endpoint=False)
    thresholds = np.unique(np.quantile(scores, steps, method="lower")).tolist() if scores else []
    return {least: score(records, above(predictions, least), protocol) for least in thresholds}


def by_height(result: Score) -> list[Group]:
    return _grouped(result, geometry.height, (12, 16, 24, 32, 48, 96), "px")


def by_curvature(result: Score) -> list[Group]:
    """By the angle through which a word's centre line turns."""
    return _grouped(result, _turning, (10, 25, 45, 90), "°")


def mistakes(outcome: Outcome) -> float:
    matching = outcome.matching
    wanted = outcome.cared.sum() + matching.counted.sum()
    return float(wanted - matching.recall_credit.sum() - matching.precision_credit.sum())


def _turning(ribbon: np.ndarray) -> float:
    steps = np.diff(geometry.centre_line(geometry.resampled(ribbon, 5)), axis=0)
    return float(np.degrees(np.ptp(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0])))))


def _grouped(
    result: Score, measure: Callable[[np.ndarray], float], edges: tuple[int, ...], unit: str
) -> list[Group]:
    """A matched prediction falls in its word's group, and any other in that of its own outline."""

    def group(word: Annotation) -> int:
        return int(np.digitize(measure(geometry.ribbon_of(word.polygon, len(word.text))), edges))

    recall, precision = np.zeros((2, len(edges) + 1, 2))  # each group's credit, and its count
    for outcome in result.outcomes:
        matching = outcome.matching
        groups = {
            word: group(outcome.record.words[word])
            for word in np.flatnonzero(outcome.cared).tolist()
        }
        inherited = {found: groups[word] for word, found in matching.pairs}
        for word, own in groups.items():
            recall[own] += matching.recall_credit[word], 1
        for found in np.flatnonzero(matching.counted).tolist():
            own = inherited[found] if found in inherited else group(outcome.found[found])
            precision[own] += matching.precision_credit[found], 1
    labels = [f"<{edges[0]}", *map("{}-{}".format, edges, edges[1:], strict=False), f"{edges[-1]}+"]
    return [
        Group(f"{label} {unit}", int(r[1]), harmonic_mean(p[0] / max(p[1], 1), r[0] / r[1]))
        for label, p, r in zip(labels, precision, recall, strict=True)
        if r[1]
    ]
