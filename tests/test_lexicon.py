import string
from random import Random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from srsts_jax.errors import InputError
from srsts_jax.lexicon import Lexicon

LETTERS = string.ascii_lowercase


def chances(*positions, alphabet=LETTERS):
    return np.array([[position.get(c, 0) for c in alphabet] for position in positions])


def test_the_published_distances():
    expected = {
        "cat": 0,
        "cut": 0,
        "cot": 0.5,
        "ct": 0.6,
        "cart": 0.7,
        "cats": 0.8,
        "at": 1,
        "scat": 1,
    }
    read = chances({"c": 0.9}, {"a": 0.6, "u": 0.3, "o": 0.06}, {"t": 0.8})
    distances = Lexicon(list(expected)).weighted_distances(np.arange(8), "cat", read, LETTERS)
    np.testing.assert_allclose(distances, list(expected.values()), atol=1e-12)


def weighted(read, word, p):
    q = [p[j, LETTERS.index(c)] for j, c in enumerate(read)]
    table = np.add.outer(np.arange(len(word) + 1.0), np.arange(len(read) + 1))
    for i, letter in enumerate(word, 1):
        for j in range(1, len(read) + 1):
            swap = max(0, 1 - 5 * p[j - 1, LETTERS.index(letter)] / q[j - 1])
            table[i, j] = min(
                table[i, j - 1] + q[j - 1],
                table[i - 1, j] + (q[j - 1] + q[min(j, len(q) - 1)]) / 2,
                table[i - 1, j - 1] + swap,
            )
    return table[-1, -1]


@pytest.mark.parametrize("seed", range(30))
def test_the_quick_search_agrees_with_a_plain_one(seed):
    rng = Random(seed)
    read, *words = ("".join(rng.choices("abcdeq", k=rng.randint(1, 10))) for _ in range(300))
    p = np.random.default_rng(seed).dirichlet(np.full(26, 0.1), len(read)) / 2
    p[range(len(read)), [LETTERS.index(c) for c in read]] += 0.5
    plain = {word: Levenshtein.distance(read, word) for word in words}
    shortlist = [word for word in plain if plain[word] <= min(plain.values()) + 2]
    best = min(shortlist, key=lambda word: weighted(read, word, p))
    assert Lexicon(words).nearest(read, p, LETTERS) == (
        best,
        pytest.approx(weighted(read, best, p)),
    )
    assert Lexicon(words).nearest(read)[0] == min(plain, key=plain.get)


def test_both_cases_of_a_letter_count_together():
    read = chances({"B": 0.8, "c": 0.06, "d": 0.05, "D": 0.05}, alphabet="BcdD")
    assert Lexicon(["C", "d"]).nearest("B", read, "BcdD")[0] == "d"


def test_numbers_are_left_alone():
    assert [Lexicon(["sale"]).nearest(text)[0] for text in ("5a1e", "501", "$4.99")] == [
        "sale",
        "501",
        "$4.99",
    ]


def test_a_pair_list_is_told_from_a_list_of_phrases(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeff# note\r\nHM H&M\r\nLEVEL3 LEVEL 3\r\n\r\nCAT CAT\r\n".encode())
    assert [Lexicon.load(path).nearest(text)[0] for text in ("h&m", "level3")] == ["H&M", "LEVEL 3"]
    path.write_text("New York\nSan José\n", encoding="utf-8")
    assert Lexicon.load(path).nearest("NEWYORK")[0] == "New York"
    assert Lexicon.load(path).as_written_with(LETTERS).nearest("newyork")[0] == "NewYork"
    path.write_text("# nothing\n")
    with pytest.raises(InputError, match="no words"):
        Lexicon.load(path)
