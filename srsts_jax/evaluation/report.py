"""A self-contained HTML page about one score."""

import base64
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from srsts_jax.data.records import Annotation
from srsts_jax.errors import InputError
from srsts_jax.evaluation import breakdown, charts
from srsts_jax.evaluation.scoring import Outcome, Predictions, Score

_WORST = 12
_PHOTO_SIDE = 900


def write_report(
    folder: Path,
    result: Score,
    record: dict[str, Any],
    candidates: Predictions,
    steps: Mapping[int, Score] | None = None,
) -> Path:
    """Writes `index.html` and `result.json`. `candidates` may go below the score threshold."""
    records = [outcome.record for outcome in result.outcomes]
    drawn = {"F by training step": charts.learning_curve(steps)} if steps else {}
    if curve := breakdown.by_threshold(records, candidates, result.protocol):
        drawn["Precision and recall, by score threshold"] = charts.precision_recall(curve, result)
    drawn["F by text height"] = charts.bars(breakdown.by_height(result), "height")
    drawn["F by curvature"] = charts.bars(breakdown.by_curvature(result), "turn of the centre line")
    worst = sorted(
        filter(breakdown.mistakes, result.outcomes), key=breakdown.mistakes, reverse=True
    )
    text = json.dumps(record, indent=2, ensure_ascii=False)
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        result=result,
        lexicon=record["lexicon"],
        steps=steps or {},
        has_curve=bool(curve),
        charts={title: _uri("image/svg+xml", svg) for title, svg in drawn.items()},
        photos=[_photo(outcome) for outcome in worst[:_WORST]],
        record=text,
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "result.json").write_text(text + "\n", encoding="utf-8")
    (folder / "index.html").write_text(page, encoding="utf-8")
    return folder / "index.html"


def _uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _photo(outcome: Outcome) -> dict[str, Any]:
    truth, found, matching = outcome.record.words, outcome.found, outcome.matching
    words = dict(pair[::-1] for pair in matching.pairs)
    paired = {word for word, _ in matching.pairs}
    marks = [
        _mark("missed", truth[word], truth[word].text)
        for word in np.flatnonzero(outcome.cared).tolist()
        if word not in paired
    ]
    for index in np.flatnonzero(matching.counted).tolist():
        one = found[index]
        if matching.precision_credit[index]:
            marks.append(_mark("right", one, ""))
        elif index in words:
            marks.append(_mark("misread", one, f"{truth[words[index]].text} → {one.text}"))
        else:
            marks.append(_mark("false", one, one.text))
    try:
        image = Image.fromarray(outcome.record.pixels())
    except InputError:  # scoring needs no photos, so the outlines may stand alone
        corner = np.concatenate([word.polygon for word in (*truth, *found)]).max(0).clip(1)
        return {"name": outcome.record.image.name, "size": corner, "uri": None, "marks": marks}
    size, file = image.size, io.BytesIO()
    image.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
    image.save(file, "JPEG", quality=80)
    uri = _uri("image/jpeg", file.getvalue())
    return {"name": outcome.record.image.name, "size": size, "uri": uri, "marks": marks}


def _mark(kind: str, word: Annotation, text: str) -> dict[str, str]:
    return {"kind": kind, "text": text, "points": " ".join(f"{x:g},{y:g}" for x, y in word.polygon)}
