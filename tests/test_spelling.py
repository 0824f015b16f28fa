import itertools

import jax
import numpy as np
import pytest

from srsts_jax.alphabet import PRINTABLE, Alphabet
from srsts_jax.spelling import fitting, ngrams
from srsts_jax.spelling.greedy import greedy
from srsts_jax.spelling.search import search

ALPHABET = Alphabet(PRINTABLE + "äЖж")
searching = jax.jit(search, static_argnums=1)


def frames(*columns):
    """Each column is a character or {character: probability}; `_` is the blank."""
    result = np.zeros((12, ALPHABET.classes), np.float32)
    for row, column in zip(result, (*columns, *"_" * 12), strict=False):
        for character, chance in (column if isinstance(column, dict) else {column: 1}).items():
            row[0 if character == "_" else ALPHABET.encode(character)[0]] = chance
    return result


def read(probabilities, weight=0.8):
    classes, confidence = searching(probabilities, ALPHABET.characters, ngrams.load(), weight)
    return ALPHABET.decode(filter(None, classes.tolist())), float(confidence)


@pytest.mark.parametrize(
    ("columns", "text"),
    [
        (("C", "o", "f", "_", "f", {"c": 0.7, "e": 0.3}, "_", "e"), "Coffee"),
        (("C", "o", "f", "_", "f", {"c": 1, "e": 1e-4}, "_", "e"), "Coffce"),
        (("X", "K", {"Q": 0.7, "O": 0.3}, "7", "Z"), "XKQ7Z"),
        (("1", "1", "_", "1", "0", "_", "0"), "1100"),
        (("$", "1", "4", {".": 0.6, "_": 0.4}, "9", {"5": 0.6, "_": 0.4}), "$14.95"),
        (("1", "4", {",": 0.4, "_": 0.6}, "9", {"5": 0.4, "_": 0.6}), "149"),
        (("S", {"o": 0.6, "O": 0.4}, "L", "D"), "SOLD"),
        (tuple("LLlloyd"), "Lloyd"),
        (tuple("McCoy"), "McCoy"),
        (("i", "P", "o", "d"), "iPod"),
        (("B", {"ä": 0.8, "a": 0.2}, "r", "Ж"), "BärЖ"),
        ((), ""),
    ],
)
def test_spelling_settles_only_what_is_in_doubt(columns, text):
    assert read(frames(*columns))[0] == text


def test_doubt_lowers_confidence_but_odd_spelling_does_not():
    assert read(frames(*"XKQ7Z"))[1] > 0.99
    assert read(frames("4", {"3": 0.5, "8": 0.5}))[1] < 0.5


@pytest.mark.parametrize("seed", range(8))
def test_with_no_weight_it_finds_the_text_whose_paths_sum_highest(seed):
    chances = np.random.default_rng(seed).dirichlet([1, 1, 1], 4)
    totals = {}
    for path in itertools.product(range(3), repeat=4):
        text = "".join("_12"[one] for one, _ in itertools.groupby(path)).replace("_", "")
        totals[text] = totals.get(text, 0) + chances[range(4), path].prod()
    columns = (dict(zip("_12", row, strict=True)) for row in chances)
    assert read(frames(*columns), 0.0)[0] == max(totals, key=totals.get)


def test_greedy_drops_repeats_and_blanks_or_stops_at_a_blank():
    probabilities = frames({"a": 0.6, "_": 0.4}, {"a": 0.9}, "_", "a", {"b": 0.5})
    for spelled, text, confidence in ((False, "aab", 0.45), (True, "aa", 0.54)):
        classes, own = greedy(probabilities, spelled)
        assert ALPHABET.decode(filter(None, classes.tolist())) == text
        assert own == pytest.approx(confidence)


def test_a_fitted_automaton_is_a_distribution_that_prefers_its_words(tmp_path):
    fitting.fit({"banana": 50, "bandit": 20, "nab": 5}, 60, tmp_path / "small.npz")
    following, costs = ngrams.load(tmp_path / "small.npz")

    def cost(word):
        state, total = ngrams.START, 0
        for symbol in map(ngrams.SYMBOLS.index, f"{word} "):
            state, total = following[state, symbol], total + costs[state, symbol] * ngrams.UNIT
        return total

    np.testing.assert_allclose(np.exp(-costs * ngrams.UNIT).sum(1), 1, atol=0.1)
    assert cost("banana") < cost("bandit") < cost("nab") < cost("banzai") < 100
