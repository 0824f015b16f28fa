"""Exported programs, run by the manual's own code, give the words that `spot` gives."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import jax
import numpy as np
import pytest
import shapely
from helpers import blocks, box, sign, srsts

from srsts_jax import Spotter
from srsts_jax.inference.suppression import distinct
from srsts_jax.inference.whole import _distinct

SIZE = "--width", "640", "--height", "360", "--words", "48"


@pytest.fixture
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image = sign("", (640, 360))
    image.paste(sign("Harbour Street 25", (640, 120)), (0, 0))
    image.paste(sign("Internationally", (640, 120), 44), (0, 120))
    image.paste(sign("market", (640, 120)).rotate(180), (0, 240))
    image.save("photo.png")
    return image


def assert_same_words(photo, example):
    exec(blocks("docs/export.md", "python")[example], names := {})
    exec(blocks("docs/export.md", "python")[2], names)
    spotted = {word.text: word for word in Spotter.load()(photo)}
    assert sorted(text for text, *_ in names["words"]) == sorted(spotted) and len(spotted) == 5
    for text, score, polygon in names["words"]:
        assert score == pytest.approx(spotted[text].score, abs=0.05)
        ours, theirs = shapely.Polygon(np.array(polygon)), shapely.Polygon(spotted[text].polygon)
        assert (ours & theirs).area > 0.9 * (ours | theirs).area


def test_jax_export(photo):
    assert srsts("export", "--out", "spotter.jax", *SIZE).exit_code == 0
    assert_same_words(photo, 0)


def test_a_batch_in_bfloat16(photo):
    options = "--batch", "2", "--precision", "bfloat16"
    assert srsts("export", "--out", "spotter.jax", *SIZE, *options).exit_code == 0
    spotter = jax.jit(jax.export.deserialize(bytearray(Path("spotter.jax").read_bytes())).call)
    text, score, _ = jax.device_get(spotter(np.stack([np.full_like(photo, 255), photo])))
    words = ["".join(map(chr, row[row > 0])) for row in text[1][score[1] > 0]]
    assert not score[0].any()
    assert sorted(words) == sorted(word.text for word in Spotter.load()(photo))


@pytest.mark.skipif(not find_spec("jax2onnx"), reason="jax2onnx is not installed")
def test_onnx(photo):
    """In a process of its own, since the converter patches JAX and Flax."""
    command = [sys.executable, "-m", "srsts_jax", "export", "--out", "spotter.onnx", *SIZE]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    assert_same_words(photo, 1)


def test_onnx_takes_no_batch(photo):
    refusal = srsts("export", "--out", "spotter.onnx", "--batch", "2").exception
    assert "one photo at a time" in str(refusal)


@pytest.mark.parametrize("seed", range(5))
def test_suppression_in_rounds_is_greedy_suppression(seed):
    """Equal squares in a row, so that each ousts its neighbours and no overlap is in doubt."""
    rng = np.random.default_rng(seed)
    squares = np.array([box(10 * place, 0, 10 * place + 20, 20) for place in range(24)])
    scores = rng.integers(1, 9, len(squares)).astype(np.float32)  # with ties
    order = np.argsort(-scores, kind="stable")
    kept = _distinct(squares[:, [[0, 3], [1, 2]]], scores, 0.3)
    assert np.flatnonzero(kept).tolist() == sorted(order[distinct(squares[order], 0.3)])
