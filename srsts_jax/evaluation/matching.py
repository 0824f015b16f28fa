"""Matches one image's predictions to its truth, by IoU or by DetEval."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from srsts_jax.evaluation.regions import containing, overlaps, ratio

_RECALLED, _PRECISE, _SCATTERED = 0.7, 0.6, 0.8  # DetEval's two thresholds and its penalty


@dataclass(frozen=True)
class Matching:
    counted: np.ndarray  # [found]: false for a prediction that lies on don't-care text
    pairs: list[tuple[int, int]]  # (truth, found)
    recall_credit: np.ndarray  # [truth]
    precision_credit: np.ndarray  # [found]


def by_iou(truth: Sequence[np.ndarray], cared: np.ndarray, found: Sequence[np.ndarray]) -> Matching:
    """Each word, in file order, takes the first free prediction with an IoU above 0.5.

    A word that is only a point takes the first that contains it.
    """
    areas = overlaps(truth, found)
    counted = ratio(areas.shared[~cared], areas.found).max(0, initial=0) <= 0.5
    close = ratio(areas.shared, areas.truth + areas.found - areas.shared) > 0.5
    for word in (word for word, polygon in enumerate(truth) if len(polygon) == 1):
        close[word] = containing(found, truth[word][0])
    matching = Matching(counted, [], np.zeros(len(truth)), np.zeros(len(found)))
    for word, prediction in np.argwhere(close & cared[:, None] & counted).tolist():
        if not matching.recall_credit[word] and not matching.precision_credit[prediction]:
            _credit(matching, [word], [prediction], 1)
    return matching


def by_deteval(
    truth: Sequence[np.ndarray], cared: np.ndarray, found: Sequence[np.ndarray]
) -> Matching:
    """Total-Text's script, which gives part credit for split and merged words."""
    areas = overlaps(truth, found, partial(shapely.buffer, distance=0))
    counted = ~(areas.shared[~cared] / (areas.found + 1) > 0.5).any(0)
    shared = areas.shared * (cared[:, None] & counted)
    recall, precision = ratio(shared, areas.truth).round(2), ratio(shared, areas.found).round(2)
    matching = Matching(counted, [], np.zeros(len(truth)), np.zeros(len(found)))

    recalled, precise = recall > _RECALLED, precision > _PRECISE
    for word in np.flatnonzero((recalled.sum(1) == 1) & (precise.sum(1) == 1)).tolist():
        first, second = int(recalled[word].argmax()), precise[word].argmax()
        if recalled[:, first].sum() == precise[:, second].sum() == 1:
            _credit(matching, [word], [first], 1)
    for word in np.flatnonzero((recall > 0).sum(1) > 1).tolist():
        parts = np.flatnonzero((precision[word] >= _PRECISE) & (matching.precision_credit == 0))
        if not matching.recall_credit[word] and recall[word, parts].sum() >= _RECALLED:
            _credit(matching, [word], parts.tolist(), 1 if len(parts) == 1 else _SCATTERED)
    for whole in np.flatnonzero((precision > 0).sum(0) > 1).tolist():
        words = np.flatnonzero((recall[:, whole] >= _PRECISE) & (matching.recall_credit == 0))
        if matching.precision_credit[whole] or precision[words, whole].sum() < _PRECISE:
            continue
        if len(words) > 1 or recall[words[0], whole] >= _RECALLED:
            _credit(matching, words.tolist(), [whole], 1 if len(words) == 1 else _SCATTERED)
    return matching


def _credit(matching: Matching, words: list[int], predictions: list[int], credit: float) -> None:
    matching.recall_credit[words] += credit
    matching.precision_credit[predictions] += credit
    matching.pairs.extend((word, prediction) for word in words for prediction in predictions)
