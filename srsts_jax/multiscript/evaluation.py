"""The paper's measures: box precision, recall and F, and each script's 11-point AP."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from srsts_jax.data.records import UNREADABLE, Annotation, Record
from srsts_jax.errors import InputError
from srsts_jax.evaluation.evaluate import over_photos
from srsts_jax.evaluation.matching import by_iou
from srsts_jax.evaluation.protocols import Protocol
from srsts_jax.evaluation.scoring import Predictions, score
from srsts_jax.multiscript.spotter import ScriptSpotter
from srsts_jax.writing import NO_SCRIPT, SEEN, UNSEEN


@dataclass(frozen=True)
class Found:
    candidates: Predictions  # however low the detector's score
    kept: Predictions  # what `srsts scripts spot` gives


def predict(spotter: ScriptSpotter, records: Iterable[Record]) -> Found:
    least, candidates, kept = spotter.detector.weights.decoding.score_threshold, {}, {}
    for stem, words in over_photos(
        lambda image: spotter.with_box_scores(image, 0), records
    ).items():
        found = [
            (Annotation(np.array(word.polygon), "", score=word.score, script=word.script), box)
            for word, box in words
        ]
        candidates[stem] = [word for word, _ in found]
        kept[stem] = [word for word, box in found if box >= least]
    return Found(candidates, kept)


def scripts_in(records: Iterable[Record]) -> list[str]:
    named = {word.script for record in records for word in record.words if word.readable}
    return sorted(script for script in named if script and script not in NO_SCRIPT)


def of_split(records: Sequence[Record], split: str) -> list[Record]:
    """The paper keeps the photos that have only seen scripts, or only unseen ones."""
    if split == "all":
        return list(records)
    own, other = (SEEN, UNSEEN) if split == "seen" else (UNSEEN, SEEN)
    chosen = [
        record
        for record in records
        for scripts in [set(scripts_in([record]))]
        if scripts & set(own) and not scripts & set(other)
    ]
    if not chosen:
        raise InputError(f"no photo has only {split} scripts ({', '.join(own)})")
    return chosen


def figures(records: Sequence[Record], found: Found) -> dict[str, Any]:
    """A script's box figures are over the photos that have it, ignoring the other scripts."""
    scripts = {}
    for script in scripts_in(records):
        own = [_only(record, script) for record in records if script in scripts_in([record])]
        ap = average_precision(records, found.candidates, script)
        scripts[script] = _boxes(own, found.kept) | {"ap": ap}
    means = {
        name: _mean([row["ap"] for script, row in scripts.items() if script in group])
        for name, group in (("map", scripts), ("map_seen", SEEN), ("map_unseen", UNSEEN))
    }
    return {
        "protocol": Protocol.DETECTION.value,
        **_boxes(records, found.kept),
        **means,
        "scripts": scripts,
    }


def average_precision(records: Sequence[Record], found: Predictions, script: str) -> float:
    """PASCAL VOC's, at IoU 0.5: the mean of the best precision at recall 0, 0.1, ... 1 or above.

    A box named for this script that lies on another script's word is wrong. One on unreadable text,
    or on text with no one script, is ignored.
    """
    ranked: list[tuple[float, float]] = []
    total = 0
    for record in records:
        words = [word for word in record.words if word.script == script or not _named(word)]
        cared = np.array([_named(word) for word in words], bool)
        own = [one for one in found.get(record.image.stem, ()) if one.script == script]
        own.sort(key=lambda one: -(one.score or 0))
        matching = by_iou([word.polygon for word in words], cared, [one.polygon for one in own])
        outcomes = zip(own, matching.precision_credit, matching.counted, strict=True)
        ranked += [(one.score or 0, right) for one, right, counted in outcomes if counted]
        total += int(cared.sum())
    hits = np.cumsum([right for _, right in sorted(ranked, key=lambda one: (-one[0], one[1]))])
    precision = hits / np.arange(1, len(hits) + 1)
    return float(
        np.mean([precision[10 * hits >= tenth * total].max(initial=0) for tenth in range(11)])
    )


def _named(word: Annotation) -> bool:
    return word.readable and word.script not in (None, *NO_SCRIPT)


def _only(record: Record, script: str) -> Record:
    words = (one if one.script == script else replace(one, text=UNREADABLE) for one in record.words)
    return replace(record, words=tuple(words))


def _boxes(records: Sequence[Record], found: Predictions) -> dict[str, Any]:
    own = {one.image.stem: found.get(one.image.stem, ()) for one in records}
    result: Mapping[str, Any] = score(records, own, Protocol.DETECTION).figures()
    return {name: result[name] for name in ("precision", "recall", "f", "words", "images")}


def _mean(values: list[float]) -> float | None:
    return float(np.mean(values)) if values else None
