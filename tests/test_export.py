"""Exported programs, run by the manual's own code, give the words that `spot` gives."""

import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import shapely
from helpers import blocks, sign, srsts

from srsts_jax import Spotter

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


@pytest.mark.skipif(not find_spec("jax2onnx"), reason="jax2onnx is not installed")
def test_onnx(photo):
    """In a process of its own, since the converter patches JAX and Flax."""
    command = [sys.executable, "-m", "srsts_jax", "export", "--out", "spotter.onnx", *SIZE]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    assert_same_words(photo, 1)
