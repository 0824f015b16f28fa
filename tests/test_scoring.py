import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import record, srsts_json, word

from srsts_jax.data.formats import read_records
from srsts_jax.data.records import Annotation
from srsts_jax.errors import InputError
from srsts_jax.evaluation import breakdown
from srsts_jax.evaluation.protocols import Protocol
from srsts_jax.evaluation.regions import overlaps
from srsts_jax.evaluation.scoring import score
from srsts_jax.evaluation.transcripts import same_end_to_end, spotting_form

PLACE = (0, 0, 100, 20)


def scored(truth, found, protocol="end-to-end"):
    return score([record(Path("a.jpg"), *truth)], {"a": found}, protocol)


def counts(result):
    return result.correct, result.words, result.predictions


@pytest.mark.parametrize("index", range(6))
def test_the_official_evaluators_figures(shared, index):
    folder = shared / "reference/scoring"
    entry = json.loads((folder / "expected.json").read_text())[index]
    result = srsts_json(
        *("score", "--data", shared / "data" / entry["data"], "--protocol", entry["protocol"]),
        *("--predictions", folder / entry["predictions"]),
    )
    for name in ("precision", "recall", "f"):
        assert result[name] == pytest.approx(entry[name], abs=1e-6)


def test_a_perfect_model_of_36_characters_on_icdar_2015(shared):
    records = read_records(shared / "data/icdar2015/test")
    found = {
        one.image.stem: [
            replace(w, text=re.sub("[^0-9a-z]", "", w.text.lower()))
            for w in one.words
            if w.readable
        ]
        for one in records
    }
    assert counts(score(records, found)) == (1969, 2077, 2077)
    assert counts(score(records, found, "word-spotting")) == (1932, 1958, 1957)


@pytest.mark.parametrize(
    ("truth", "predicted", "right"),
    [
        ("stop!", "STOP", True),
        ("stop", "stop!", False),
        ("(both)", "both", True),
        ("oh!!", "oh", False),
        ("$5", "5", False),
        ("ANN'S", "anns", False),
        ("", "", True),
    ],
)
def test_end_to_end_text(truth, predicted, right):
    assert same_end_to_end(truth, predicted) == right


def test_word_spotting_scores_only_dictionary_words():
    texts = ("ANN'S", "-CO-OP-", "Café!", "R&B", "101", "to", "B2B", "his/her")
    assert [spotting_form(text) for text in texts] == ["ANN", "CO-OP", "Café", *[None] * 5]


def test_the_first_close_prediction_takes_the_word_whatever_it_says():
    result = scored([word("cat", *PLACE)], [word("cot", 9, 0, 100, 20), word("cat", *PLACE)])
    assert (counts(result), result.error_rate) == ((0, 1, 2), 1)


def test_an_iou_of_exactly_a_half_is_no_match():
    assert counts(scored([word("cat", *PLACE)], [word("cat", 0, 0, 50, 20)])) == (0, 1, 1)


def test_overlaps_with_unreadable_text_are_not_summed():
    truth = [word("###", 0, 0, 40, 20), word("###", 60, 0, 100, 20)]
    assert scored(truth, [word("x", *PLACE), word("y", 0, 0, 70, 20)]).predictions == 1


def test_deteval_gives_part_credit_for_splits_and_merges():
    halves = [word("a", 0, 0, 50, 20), word("b", 50, 0, 100, 20)]
    for truth, found in (([word("ab", *PLACE)], halves), (halves, [word("ab", *PLACE)])):
        result = scored(truth, found, "deteval")
        assert (result.precision, result.recall) == pytest.approx((0.8, 0.8))


def test_a_bow_tie_has_no_area_yet_intersects_by_the_even_odd_rule():
    bow_tie = np.array([[0, 0], [10, 10], [10, 0], [0, 10]], float)
    areas = overlaps([word("", -9, -9, 99, 99).polygon], [bow_tie])
    assert (areas.found[0], areas.shared[0, 0]) == (0, pytest.approx(50))


@pytest.mark.parametrize("protocol", Protocol)
def test_odd_polygons_and_empty_sets_are_scored(protocol):
    truth = [word("cat", *PLACE)]
    assert scored(truth, [replace(truth[0], polygon=truth[0].polygon[::-1])], protocol).f == 1
    assert counts(score([record(Path("a.jpg"), *truth)], {}, protocol)) == (0, 1, 0)
    assert score([], {}, protocol).f == scored([], [], protocol).f == 0
    rng = np.random.default_rng(0)
    for _ in range(30):
        odd = [
            Annotation(rng.integers(0, 6, (rng.integers(1, 8), 2)) * 5.0, "cat") for _ in range(8)
        ]
        if protocol == "deteval" and any(one.pointed for one in odd[:4]):
            with pytest.raises(InputError, match="only a point"):
                scored(odd[:4], odd[4:], protocol)
            continue
        result = scored(odd[:4], odd[4:], protocol)
        assert counts(result)[1:] == (4, 4) and np.isfinite(result.f)
        assert sum(group.words for group in breakdown.by_curvature(result)) == 4


def test_predictions_for_an_unknown_image_are_refused():
    with pytest.raises(InputError, match="stranger"):
        score([record(Path("a.jpg"))], {"stranger": []})


def test_breakdown_by_height():
    truth = [word("small", 0, 0, 50, 10), word("large", 0, 100, 300, 160)]
    groups = breakdown.by_height(scored(truth, truth[1:]))
    assert groups == [("<12 px", 1, 0), ("48-96 px", 1, 1)]
