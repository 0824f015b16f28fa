"""Augmentation, the synthesizer and the feeders."""

import threading
from contextlib import closing
from itertools import count, islice
from random import Random

import cv2
import numpy as np
import pytest
from helpers import box, srsts

from srsts_jax import geometry
from srsts_jax.config.files import load_config
from srsts_jax.config.training import CropConfig, SynthConfig
from srsts_jax.data import warp
from srsts_jax.data.examples import Examples
from srsts_jax.data.feeders import batches
from srsts_jax.data.formats import read_records
from srsts_jax.data.replay import replayed
from srsts_jax.data.scene import Scene, Transcript
from srsts_jax.data.synth import layout, shapes
from srsts_jax.data.synth.fonts import SMALL, load_font
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.errors import InputError


def covered(ribbons, shape):
    mask = np.zeros(shape, np.uint8)
    for polygon in geometry.outline(ribbons):
        geometry.fill(mask, polygon, 1)
    return mask


def white_words():
    scene = Scene(np.zeros((900, 1200, 3), np.uint8))
    for edges in ((100, 100, 400, 180), (700, 500, 1100, 600), (200, 700, 380, 760)):
        geometry.fill(scene.image, box(*edges), (255, 255, 255))
        scene.add(geometry.ribbon_of(box(*edges), 6)[None], [Transcript("white")])
    return scene


@pytest.mark.parametrize("seed", range(12))
def test_the_papers_crop_moves_words_with_pixels_and_cuts_none(seed):
    scene = warp.paper_crop(white_words(), CropConfig(), (640, 640), Random(seed))
    assert scene.image.shape == (640, 640, 3)
    assert len(scene.readable) == len(scene.ribbons) > 0
    bright, inside = scene.image[..., 0] > 127, covered(scene.ribbons, (640, 640)) > 0
    assert (bright & inside).sum() / (bright | inside).sum() > 0.9


def test_a_cut_word_becomes_unreadable_and_an_unseen_one_goes():
    scene = warp.warped(white_words(), np.array([[1.0, 0, 0], [0, 1, 0]]), (650, 900))
    assert [transcript.text for transcript in scene.transcripts] == ["white", None]


@pytest.mark.parametrize("seed", range(40))
def test_a_bent_signs_letters_lie_inside_its_ribbons(seed, monkeypatch):
    monkeypatch.setattr(layout, "_ornaments", lambda *_: [])
    rng = Random(seed)
    block = layout.set_line(["Quay", "47"], load_font(None, SMALL), 30, 0.05, rng)
    sign = shapes.Sign(block, shapes.draw_shape(block, rng), 30, 12)
    ink = sign.mask() > 127
    inside = cv2.dilate(covered(sign.ribbons(), ink.shape), np.ones((3, 3), np.uint8))
    assert inside[ink].mean() > 0.99
    assert 0.1 < ink.sum() / inside.sum() < 0.7


def test_a_character_that_the_font_lacks_is_neither_drawn_nor_labelled():
    font = load_font(None, SMALL)
    lacking, plain = (layout.set_line([text], font, 30, 0, Random(0)) for text in ("a漢b", "ab"))
    assert lacking.texts == ["ab"]
    np.testing.assert_array_equal(lacking.mask, plain.mask)


def test_scenes_hold_words_numbers_prices_and_punctuation():
    synthesizer = Synthesizer(SynthConfig())
    scenes = [synthesizer.scene((384, 512), 20, Random(seed)) for seed in range(40)]
    texts = [transcript.text for scene in scenes for transcript in scene.transcripts]
    for kind in (str.isupper, str.islower, str.istitle, str.isdigit):
        assert any(map(kind, texts))
    assert set("$.,-/") <= set("".join(texts))
    points = np.concatenate([geometry.centre_line(scene.ribbons) for scene in scenes]).reshape(
        -1, 2
    )
    assert ((points > -4) & (points < (516, 388))).all()


def test_synth_writes_a_data_set_and_overwrites_nothing(tmp_path):
    for name in ("a", "b"):
        assert srsts("synth", "--out", tmp_path / name, "--count", 3).exit_code == 0
    first, second = read_records(tmp_path / "a"), read_records(tmp_path / "b")
    assert len(first) == 3 and all(record.words for record in first)
    np.testing.assert_array_equal(first[2].pixels(), second[2].pixels())
    assert "not empty" in str(srsts("synth", "--out", tmp_path / "a", "--count", 1).exception)


def feeder_config(feeder, folder, *more):
    data = {"feeder": feeder, "batch_size": 2, "sources": [{"path": str(folder)}], "validation": 0}
    return load_config("smoke", [{"data": data}, *more])


@pytest.mark.parametrize("feeder", ["tf.data", "processes"])
def test_a_feeder_gives_the_numbered_examples_from_any_step(feeder, photos, tmp_path):
    if feeder == "tf.data":
        pytest.importorskip("tensorflow")
    examples = Examples(feeder_config(feeder, photos))
    cached = Examples(feeder_config(feeder, photos, f"data.cache={tmp_path}"))
    with closing(batches(cached, first_step=3)) as feed:
        for step, batch in zip(range(3, 12), feed, strict=False):
            for name, array in examples(2 * step + 1).items():
                np.testing.assert_array_equal(batch[name][1], array, strict=True)


@pytest.mark.parametrize("feeder", ["tf.data", "processes"])
def test_a_feeder_names_a_photo_that_it_cannot_read(feeder, tmp_path):
    if feeder == "tf.data":
        pytest.importorskip("tensorflow")
    (tmp_path / "broken.jpg").write_text("not a picture")
    (tmp_path / "gt_broken.txt").write_text("")
    feed = batches(Examples(feeder_config(feeder, tmp_path, "data.synthetic=0")))
    with closing(feed), pytest.raises(InputError, match=r"broken\.jpg"):
        next(feed)


def test_recent_batches_are_shown_in_turn_until_a_new_one_is_ready():
    ready, ended = threading.Semaphore(3), []

    def feed():
        try:
            for number in count():
                ready.acquire()
                yield number
        finally:
            ended.append(True)

    with closing(replayed(feed(), kept=2)) as shown:
        assert 2 in shown
        assert [*islice(shown, 6)] in ([1, 2] * 3, [2, 1] * 3)
        ready.release()
        assert 3 in shown
        assert sorted(islice(shown, 4)) == [2, 2, 3, 3]
        ready.release()
    assert ended
