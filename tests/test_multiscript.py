import json
from pathlib import Path
from random import Random

import cv2
import jax
import numpy as np
import pytest
from helpers import box, metrics, sign, srsts, srsts_json
from PIL import Image, features

from srsts_jax import InputError, geometry
from srsts_jax.config.files import load_config
from srsts_jax.config.training import SynthConfig
from srsts_jax.data.crops import cut_out, windows
from srsts_jax.data.formats import read_records
from srsts_jax.data.photos import Photos
from srsts_jax.data.records import Annotation, Record
from srsts_jax.data.synth.other_scripts import ScriptWriter
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.data.warp import rotation
from srsts_jax.inference.classes import in_company
from srsts_jax.model.networks import variable_shapes
from srsts_jax.multiscript import cross, evaluation
from srsts_jax.multiscript.single import concealed
from srsts_jax.multiscript.spotter import DETECTOR, IDENTIFIER, load_identifier
from srsts_jax.training.loop import train
from srsts_jax.weights.file import load_weights
from srsts_jax.weights.paths import flat
from srsts_jax.weights.torch_names import with_imagenet
from srsts_jax.writing import SCRIPTS, UNSEEN


def writer(script):
    try:
        return ScriptWriter(script, None)
    except InputError as error:
        pytest.skip(str(error))


def word(script, left, score=None, text="x"):
    return Annotation(box(left, 0, left + 10, 10), text, score=score, script=script)


@pytest.fixture
def mlt(tmp_path):
    """Stripes stand for a second script, so that no font is needed."""
    (tmp_path / "mlt").mkdir()
    for number in range(8):
        pixels = np.array(sign("EXIT", (128, 128), 40))
        pixels[100:120, 20:100:4] = 0
        Image.fromarray(pixels).save(tmp_path / f"mlt/img_{number}.png")
        lines = "20,46,108,46,108,82,20,82,Latin,EXIT\n18,98,102,98,102,122,18,122,Japanese,x"
        (tmp_path / f"mlt/img_{number}.txt").write_text(lines)
    return tmp_path / "mlt"


def test_a_missing_font_or_shaper_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "broken.ttf").write_text("not a font")
    monkeypatch.setattr(features, "check", lambda _: True)
    with pytest.raises(InputError, match=r"Hindi letters: install .*fonts-noto-core"):
        ScriptWriter("Hindi", str(tmp_path))
    monkeypatch.setattr(features, "check", lambda _: False)
    with pytest.raises(InputError, match="install libfribidi0"):
        Synthesizer(SynthConfig(scripts=("Arabic",)))


def test_arabic_is_joined_and_a_missing_glyph_is_never_drawn():
    arabic, rng = writer("Arabic"), Random(0)
    for _ in range(10):
        font = arabic.font(arabic.typeface(rng), 30)
        [joined], [alone] = font.spelled("\u0633" * 3)[1], font.spelled("\u0633")[1]
        assert joined.advance < 2.9 * alone.advance
        assert font.spelled("\u0633\U0010fffc") == ("", [])


@pytest.mark.parametrize(("script", "units"), [("Japanese", 1), ("Korean", 3), ("Hebrew", 3)])
def test_labels_are_by_line_or_by_word(script, units):
    assert len(writer(script).line(3, str.lower, Random(0))) == units


@pytest.mark.parametrize("degrees", [0, 20, -40, 90])
def test_a_region_comes_out_level(degrees):
    image = np.zeros((300, 300, 3), np.uint8)
    for channel, (left, right) in enumerate(((-80, 0), (0, 80))):
        half = box(left, -20, right, 20) @ rotation(degrees).T + 150
        geometry.fill(image, half, (255 * (channel == 0), 255 * (channel == 1), 0))
    strip = cut_out(image, box(-80, -20, 80, 20) @ rotation(degrees).T + 150, 32)
    assert strip.shape[0] == 32 and abs(strip.shape[1] - 128) <= 1
    assert strip[2:-2, 3:60, 0].min() > 200 and strip[2:-2, 68:-3, 1].min() > 200
    assert [one.shape[1] for one in windows(strip, 50) + windows(strip, 200)] == [50] * 3 + [200]


def test_a_quadrilateral_keeps_straight_sides_and_holds_a_curve():
    quad = np.array([[0, 0], [100, 10], [95, 40], [5, 20]], float)
    ribbon = geometry.ribbon_of(quad)
    np.testing.assert_allclose(geometry.quadrilateral(ribbon), quad, atol=0.01)
    ribbon[..., 1] -= 20 * np.sin(np.linspace(0, np.pi, len(ribbon)))[:, None]
    around = geometry.quadrilateral(ribbon).astype(np.float32)
    middle = ribbon[2:-2].reshape(-1, 2).tolist()
    assert min(cv2.pointPolygonTest(around, point, True) for point in middle) > -0.5


def test_average_precision_and_box_figures_by_hand():
    truth = [word("Hindi", 0), word("Hindi", 20), word("Latin", 40), word("Hindi", 60, text="###")]
    records = [Record(Path("a.jpg"), (*truth, word("Symbols", 80)))]
    found = [word("Hindi", left, score) for left, score in ((0, 0.9), (40, 0.8), (20, 0.5))]
    found += [word("Hindi", left, 1.0) for left in (60, 80)]  # neither is counted
    figures = evaluation.figures(records, evaluation.Found({"a": found}, {"a": found[:2]}))
    hindi, latin = figures["scripts"]["Hindi"], figures["scripts"]["Latin"]
    assert hindi["ap"] == pytest.approx((6 + 5 * 2 / 3) / 11) == figures["map_unseen"]
    assert (latin["ap"], figures["map"]) == (0, hindi["ap"] / 2)
    assert (hindi["precision"], hindi["recall"], latin["f"], figures["recall"]) == (1, 0.5, 1, 0.5)


def test_the_papers_split_leaves_out_photos_with_both_kinds(mlt):
    (mlt / "img_0.txt").write_text("0,0,9,0,9,9,0,9,Korean,x\n0,0,9,0,9,9,0,9,Symbols,-")
    (mlt / "img_1.txt").write_text("0,0,9,0,9,9,0,9,Korean,x\n0,0,9,0,9,9,0,9,Latin,x")
    sizes = [
        len(evaluation.of_split(read_records(mlt), name)) for name in ("seen", "unseen", "all")
    ]
    assert sizes == [6, 1, 8]
    data = {"sources": [{"path": str(mlt)}], "validation": 0}
    assert len(Photos(load_config("scripts_detector", [{"data": data}]).data).places()) == 6


def test_concealing_paints_out_the_other_script_alone(mlt):
    record = read_records(mlt)[0]
    pixels, words = concealed(record, "Japanese")
    assert [one.script for one in words] == ["Japanese"] and pixels[:90].min() > 240
    np.testing.assert_array_equal(pixels[90:], record.pixels()[90:])


def test_the_cross_study_resumes_and_draws(mlt, tmp_path, monkeypatch):
    settings = ["steps=2", "data={size: [128, 128], validation: 0.5, workers: 1}"]
    config = load_config("scripts_cross", [*settings, "decoding.size=[128, 128]"])
    trained = []

    def interrupted_once(config, workdir):
        trained.append(workdir.name)
        return None if len(trained) == 2 else train(config, workdir)

    monkeypatch.setattr(cross, "train", interrupted_once)
    assert cross.cross_study(str(mlt), tmp_path / "study", config) is None
    result = cross.cross_study(str(mlt), tmp_path / "study", config)
    assert trained == ["Japanese", "Latin", "Latin"]
    assert list(result["f"]) == list(result["f"]["Latin"]) == ["Japanese", "Latin"]
    assert list(result["mean_f_by_labels"]) == ["line to word", "word to line"]
    assert {path.stem for path in tmp_path.glob("study/*.png")} == {
        "matrix",
        "proximity",
        "box_plots",
    }
    refusal = srsts("scripts", "cross", "--data", mlt, "--workdir", tmp_path / "study")
    assert "other data or settings" in str(refusal.exception)


def test_an_identifier_trains_and_then_learns_a_script_from_crops(mlt, tmp_path):
    pytest.importorskip("gensim")
    (tmp_path / "corpus.txt").write_text("Latin is not Japanese, nor is Hangul.\n\n" * 9)
    identifier = {
        "seen": ["Japanese", "Latin"],
        "unseen": ["Korean"],
        "crop": [16, 32],
        "width": 16,
    }
    identifier["characters"] = 31
    identifier["backbone"] = {"kind": "small", "widths": [8], "blocks": [1]}
    data = {"sources": [{"path": str(mlt)}], "synthetic": 0, "batch_size": 8, "validation": 0.5}
    changes = {"identifier": identifier, "data": data | {"synth": {"scripts": []}}, "steps": 40}
    changes |= {"corpus": str(tmp_path / "corpus.txt"), "imagenet": None}
    config = load_config("scripts_identifier", [changes, "optimizer.learning_rate=1e-2"])
    path = train(config, tmp_path / "run")
    assert metrics(tmp_path / "run")[-1]["validation_f"] == 1
    with pytest.raises(InputError, match="it is a script identifier"):
        load_weights(path)

    options = "--identifier", path, "--crops", mlt, "--out", tmp_path / "more"
    assert srsts("scripts", "add", "runes", *options).exit_code == 0
    before, after = (flat(load_identifier(one).variables) for one in (path, tmp_path / "more"))
    assert after.pop("classes/means/Runes").shape == after.pop("classes/scatter").shape[1:] == (32,)
    assert after.pop("classes/count") == 8
    jax.tree.map(np.testing.assert_array_equal, before, after)


def test_a_photos_other_words_settle_a_doubtful_one_but_not_a_clear_one():
    logits = np.array([[5.0, 0], [5, 0], [5, 0], [0, 0.5], [0, 9]])
    assert in_company(logits).argmax(1).tolist() == [0, 0, 0, 0, 1]
    assert in_company(logits[3:4]).argmax() == in_company(logits, [0, 0, 0, 1, 1])[3].argmax() == 1


def test_vgg_is_filled_by_torchvisions_names(tmp_path):
    from safetensors.numpy import save_file

    config = load_config("scripts_identifier").identifier
    shapes, tensors = variable_shapes(config), {}
    layers = 0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28
    for index in layers:
        shape = shapes["params"]["backbone"][f"layer{index}"]["kernel"].shape[::-1]
        tensors[f"features.{index}.weight"] = np.full(shape, index, np.float16)
        tensors[f"features.{index}.bias"] = np.zeros(shape[0], np.float16)
    save_file(tensors, tmp_path / "vgg.safetensors")
    filled = with_imagenet(shapes, config, str(tmp_path / "vgg.safetensors"))["params"]["backbone"]
    assert {name: one["kernel"].max() for name, one in filled.items()} == {
        f"layer{i}": i for i in layers
    }


def test_the_shipped_weights_are_small_and_name_all_seven():
    weights = load_identifier()
    assert DETECTOR.stat().st_size + IDENTIFIER.stat().st_size < 10**7
    assert set(weights.variables["classes"]["means"]) == set(SCRIPTS)
    assert not set(weights.model.seen) & set(UNSEEN)


def test_spot_and_evaluate_with_the_shipped_weights(tmp_path):
    sign("Harbour").save(tmp_path / "a.png")
    [found] = json.loads(srsts("scripts", "spot", tmp_path, "--draw", tmp_path).stdout)["words"]
    assert list(found) == ["script", "score", "polygon"] and found["script"] == "Latin"
    assert len(found["polygon"]) == 4 and (tmp_path / "a.spotted.jpg").exists()
    (tmp_path / "a.txt").write_text("212,94,428,94,428,146,212,146,Latin,Harbour")
    figures = srsts_json("scripts", "evaluate", "--data", tmp_path)
    assert (figures["f"], figures["map"], figures["map_unseen"]) == (1, 1, None)
    assert "not Elvish" in str(srsts("scripts", "spot", tmp_path, "--among", "elvish").exception)
