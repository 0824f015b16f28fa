"""Scores a data set's predictions. `srsts score`, `srsts evaluate` and validation all end here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from srsts_jax.data.records import Annotation, Record
from srsts_jax.errors import InputError
from srsts_jax.evaluation.matching import Matching, by_deteval, by_iou
from srsts_jax.evaluation.protocols import Protocol
from srsts_jax.evaluation.transcripts import same_end_to_end, spotting_form

Predictions = Mapping[str, Sequence[Annotation]]  # by the stem of the image's file


@dataclass(frozen=True)
class Outcome:
    """One image. A pair whose text is wrong stays in `matching.pairs`, with no credit."""

    record: Record
    found: Sequence[Annotation]
    cared: np.ndarray  # [truth]: whether the protocol scores the word
    matching: Matching


@dataclass(frozen=True)
class Score:
    protocol: Protocol
    outcomes: list[Outcome]

    @property
    def words(self) -> int:
        return sum(int(outcome.cared.sum()) for outcome in self.outcomes)

    @property
    def predictions(self) -> int:
        return sum(int(outcome.matching.counted.sum()) for outcome in self.outcomes)

    @property
    def correct(self) -> float:
        return float(sum(outcome.matching.recall_credit.sum() for outcome in self.outcomes))

    @property
    def precision(self) -> float:
        credit = sum(outcome.matching.precision_credit.sum() for outcome in self.outcomes)
        return float(credit) / max(self.predictions, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.words, 1)

    @property
    def f(self) -> float:
        return harmonic_mean(self.precision, self.recall)

    @property
    def error_rate(self) -> float | None:
        """The share of the words found, at an IoU above 0.5, that were misread."""
        paired = sum(len(outcome.matching.pairs) for outcome in self.outcomes)
        return 1 - self.correct / paired if self.protocol.reads and paired else None

    def figures(self) -> dict[str, Any]:
        names = ("precision", "recall", "f", "error_rate", "correct", "words", "predictions")
        return {
            "protocol": self.protocol.value,
            **{name: getattr(self, name) for name in names},
            "images": len(self.outcomes),
        }


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def score(
    records: Sequence[Record], predictions: Predictions, protocol: str = Protocol.END_TO_END
) -> Score:
    """Every record counts once; one that has no entry in `predictions` has no predictions."""
    protocol, names = Protocol(protocol), image_names(records)
    for name in predictions:
        if name not in names:
            raise InputError(
                f"there are predictions for {name}, an image that the data does not have"
            )
    return Score(
        protocol,
        [_outcome(record, predictions.get(name, ()), protocol) for name, record in names.items()],
    )


def image_names(records: Sequence[Record]) -> dict[str, Record]:
    names: dict[str, Record] = {}
    for record in records:
        if (other := names.setdefault(record.image.stem, record)) is not record:
            raise InputError(
                f"{other.image} and {record.image} cannot be told apart by their stems"
            )
    return names


def _outcome(record: Record, found: Sequence[Annotation], protocol: Protocol) -> Outcome:
    texts = [word.text if word.readable else None for word in record.words]
    if protocol is Protocol.WORD_SPOTTING:
        texts = [None if text is None else spotting_form(text) for text in texts]
    cared = np.array([text is not None for text in texts], bool)
    if protocol is Protocol.DETEVAL and any(word.pointed for word in record.words):
        raise InputError(f"{record.image}: deteval needs outlines, and a word here is only a point")
    match = by_deteval if protocol is Protocol.DETEVAL else by_iou
    matching = match([word.polygon for word in record.words], cared, [one.polygon for one in found])
    for word, prediction in matching.pairs if protocol.reads else ():
        if not same_end_to_end(texts[word] or "", found[prediction].text):
            matching.recall_credit[word] = matching.precision_credit[prediction] = 0
    return Outcome(record, found, cared, matching)
