from random import Random

import numpy as np
from helpers import box

from srsts_jax import geometry
from srsts_jax.alphabet import Alphabet
from srsts_jax.config.files import load_config
from srsts_jax.data.labels import IGNORED, Masked, make_labels
from srsts_jax.data.scene import Scene, Transcript

PAPER, COMPACT = load_config("paper"), load_config("compact")


def labels(config, *words, omits_punctuation=False):
    scene = Scene(np.zeros((256, 512, 3), np.uint8))
    for text, *edges in words:
        ribbon = geometry.ribbon_of(box(*edges), 5)
        scene.add(ribbon[None], [Transcript(text, omits_punctuation)])
    return make_labels(scene, config.model, config.labels, Random(0))


def texts(config, example):
    alphabet = Alphabet(config.model.alphabet)
    return {alphabet.decode(row[row > 0]) for row in example["texts"][example["read"]]}


def test_height_picks_the_level_and_the_centre_is_positive():
    example = labels(PAPER, ("low", 0, 0, 200, 40 - 1), ("high", 100, 120, 500, 200))
    fine, coarse = example["anchor_map_0"], example["anchor_map_1"]
    assert (fine.shape, coarse.shape) == ((64, 128), (32, 64))
    rows, columns = np.nonzero(coarse > 0)  # the middle fifth is 260..340 by 152..168
    assert abs(columns.min() * 8 - 260) <= 8 and abs(columns.max() * 8 + 8 - 340) <= 8
    assert abs(rows.min() * 8 - 152) <= 8 and abs(rows.max() * 8 + 8 - 168) <= 8
    assert coarse[20, 28] == IGNORED and coarse[20, 15] == 0
    assert fine[5, 25] > 0 and not fine[20:].any() and not coarse[:10].any()


def test_each_slot_holds_a_positive_anchor_with_its_word():
    example = labels(PAPER, ("low", 0, 0, 200, 30), ("high", 100, 120, 500, 200))
    for (x, y), level, edges in zip(*map(example.get, ("anchors", "levels", "boxes")), strict=True):
        stride = (4, 8)[level]
        assert example[f"anchor_map_{level}"][int(y // stride), int(x // stride)] > 0
        assert edges.tolist() == ([0, 0, 200, 30], [100, 120, 500, 200])[level]
    assert example["masks"].all()


def test_a_curved_word_fills_only_part_of_its_mask():
    scene = Scene(np.zeros((256, 512, 3), np.uint8))
    bent = np.array([[0, 100], [100, 0], [200, 100], [200, 130], [100, 30], [0, 130]], float)
    scene.add(geometry.ribbon_of(bent, 9)[None], [Transcript("something")])
    mask = make_labels(scene, PAPER.model, PAPER.labels, Random(0))["masks"][0]
    assert mask[6, 24] and mask[42, 1] and not mask[42, 24] and not mask[2, 2]


def test_words_that_cannot_be_read_are_masked_and_counted():
    words = [None, "a" * 14, "ab" * 13, "café", "Joe's", "b" * 13]
    example = labels(PAPER, *((text, 0, 40 * i, 300, 40 * i + 30) for i, text in enumerate(words)))
    assert texts(PAPER, example) == {"joes", "b" * 13}
    assert dict(zip(Masked, example["masked"], strict=True)) == {
        Masked.UNREADABLE: 1,
        Masked.TOO_LONG: 2,
        Masked.OUTSIDE_ALPHABET: 1,
        Masked.NO_TEXT: 0,
    }
    assert example["anchor_map_0"][3, 37] == IGNORED
    assert example["anchor_map_0"][33, 37] > 0  # "café" is still to be found
    assert len(np.unique(example["boxes"], axis=0)) == 5


def test_compact_keeps_case_and_punctuation():
    example = labels(COMPACT, ("Joe's", 0, 0, 99, 30), ("B", 0, 50, 30, 80), omits_punctuation=True)
    assert texts(COMPACT, example) == {"Joe's", "B"}
    # A transcript that has a mark evidently does not leave them out.
    assert (example["omits_punctuation"] == (example["texts"][:, 1] == 0)).all()


def test_a_scene_without_text_has_the_same_shapes_and_counts_nothing():
    for config in (PAPER, COMPACT):
        empty, full = labels(config), labels(config, ("word", 0, 0, 99, 30))
        assert [(k, v.shape, v.dtype) for k, v in empty.items()] == [
            (k, v.shape, v.dtype) for k, v in full.items()
        ]
        assert not (empty["located"].any() or empty["read"].any() or empty["anchor_map_0"].any())


def test_the_longest_words_take_the_long_slots_and_only_those():
    config = load_config("compact", ["labels.long=1", "labels.longest=8"])
    words = "in", "thoroughfares", "out", "crossroads", "a" * 17
    example = labels(config, *((text, 0, 40 * i, 300, 40 * i + 30) for i, text in enumerate(words)))
    assert (example["texts"][0] > 0).sum() == len("thoroughfares")
    assert texts(config, {name: example[name][1:] for name in ("texts", "read")}) == {"in", "out"}
    assert example["masked"][Masked.TOO_LONG] == 2
