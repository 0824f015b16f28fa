"""`spot`, `score` and `evaluate` as people run them."""

import json
import os
import pty
import signal
import subprocess
import sys
import zipfile

import pytest
from benchmark_kills import wait_until
from helpers import sign, srsts, srsts_json
from PIL import Image


def process(*arguments, **options):
    command = [sys.executable, "-m", "srsts_jax", *map(str, arguments)]
    return subprocess.run(command, text=True, **{"stdout": -1, "stderr": -1} | options)


def test_bad_images_get_a_line_each_and_the_rest_are_read(tmp_path):
    sign().save(tmp_path / "b é.PNG")
    (tmp_path / "a.jpg").write_text("not a picture")
    (tmp_path / "c.png").write_bytes((tmp_path / "b é.PNG").read_bytes()[:900])
    result = process("spot", tmp_path, tmp_path / "absent.jpg")
    assert result.returncode == 1
    errors = result.stderr.splitlines()
    assert all(
        name in line for name, line in zip(("a.jpg", "c.png", "absent"), errors, strict=True)
    )
    line = json.loads(result.stdout)
    assert (line["image"], line["width"], line["height"]) == (str(tmp_path / "b é.PNG"), 640, 240)
    assert [word["text"] for word in line["words"]] == ["Harbour", "Street", "25"]
    assert list(line["words"][0]) == ["text", "score", "polygon", "anchor", "points"]


def test_an_interrupted_run_keeps_its_finished_lines(tmp_path):
    for number in range(40):
        sign().save(tmp_path / f"{number:02}.png")
    out = tmp_path / "words.jsonl"
    command = [sys.executable, "-m", "srsts_jax", "spot", tmp_path, "--out", out]
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    running = subprocess.Popen(command, stderr=subprocess.PIPE)
    signal.signal(signal.SIGINT, usual)
    wait_until(lambda: out.exists() and out.stat().st_size, running)
    running.send_signal(signal.SIGINT)
    assert b"Traceback" not in running.communicate()[1] and running.returncode == 130
    assert 0 < len([*map(json.loads, out.read_text().splitlines())]) < 40


def test_a_drawing_that_fails_loses_no_words(tmp_path):
    sign().save(tmp_path / "a.png")
    result = srsts("spot", tmp_path / "a.png", "--draw", tmp_path / "a.png/drawn")
    assert result.exit_code == 1 and "a.spotted.jpg" in result.stderr
    assert len(json.loads(result.stdout)["words"]) == 3


def test_a_terminal_gets_a_table(tmp_path):
    sign().save(tmp_path / "sign.png")
    screen, terminal = pty.openpty()
    assert process("spot", tmp_path / "sign.png", stdout=terminal).returncode == 0
    rows = [row.split()[0] for row in os.read(screen, 9999).decode().splitlines()]
    assert rows[1:] == ["text", "Harbour", "Street", "25"]


def test_drawings_overwrite_neither_inputs_nor_each_other(tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("a.png", "more/a.png", "a.spotted.jpg"):
        sign().save(tmp_path / name)
    before = (tmp_path / "a.spotted.jpg").read_bytes()
    assert srsts("spot", tmp_path, tmp_path / "a.spotted.jpg", "--draw", tmp_path).exit_code == 0
    assert (tmp_path / "a.spotted.jpg").read_bytes() == before
    assert len(list(tmp_path.glob("*.spotted.jpg"))) == 4
    colours = Image.open(tmp_path / "a-2.spotted.jpg").getcolors(10**6)
    assert any(green > 180 and red < 90 for _, (red, green, _) in colours)
    assert "overwrite" in str(srsts("spot", tmp_path, "--out", tmp_path / "a.png").exception)


def test_an_unknown_config_key_is_one_line(tmp_path):
    (tmp_path / "mine.yaml").write_text("base: smoke\noptimizer: {lerning_rate: 1}")
    result = process("train", "--config", tmp_path / "mine.yaml", "--workdir", tmp_path / "work")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "lerning_rate" in result.stderr and not (tmp_path / "work").exists()


@pytest.mark.parametrize(
    ("modules", "absent"),
    [
        ("cli.main", "numpy"),
        ("evaluation.results", "jax"),
        ("data.feeders", "jax"),
        ("training.loop", "tensorflow"),
    ],
)
def test_heavy_libraries_stay_out(modules, absent):
    code = f"import sys, srsts_jax.{modules}; sys.exit({absent!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


FIGURES = ("protocol", "precision", "recall", "f", "words", "predictions", "truth_sha256")


@pytest.mark.parametrize("protocol", ["end-to-end", "detection"])
def test_evaluate_agrees_with_scoring_spots_lines_and_the_submission(photos, tmp_path, protocol):
    data = "--data", photos, "--protocol", protocol
    evaluated = srsts_json("evaluate", *data, "--submission", tmp_path / "res.zip")
    assert evaluated["f"] == 1
    assert evaluated == srsts_json("evaluate", *data)
    assert {"weights_sha256", "images_sha256", "decoding", "device", "versions"} <= evaluated.keys()
    srsts("spot", photos, "--out", tmp_path / "lines.jsonl")
    zipfile.ZipFile(tmp_path / "res.zip").extractall(tmp_path / "folder")
    first = (tmp_path / "folder/res_img_0.txt").read_text().strip().split(",")
    assert all(map(str.isdigit, first[:8])) and first[8:] == ["EXIT"] * (protocol == "end-to-end")
    for name in ("lines.jsonl", "res.zip", "folder"):
        scored = srsts_json("score", *data, "--predictions", tmp_path / name)
        assert [scored[key] for key in FIGURES] == [evaluated[key] for key in FIGURES]


def test_a_decoding_setting_is_used_and_recorded(photos):
    record = srsts_json("evaluate", "--data", photos, "--set", "min_characters=5")
    assert (record["decoding"]["min_characters"], record["predictions"]) == (5, 1)


def predictions(photos, folder, *texts):
    """The true boxes, with these texts."""
    folder.mkdir()
    for number, text in enumerate(texts):
        polygon = (photos / f"gt_img_{number}.txt").read_text().rpartition(",")[0]
        (folder / f"res_img_{number}.txt").write_text(f"{polygon},{text}")
    return "score", "--data", photos, "--predictions", folder


def test_lexicons_for_all_images_or_for_each(photos, tmp_path):
    score = predictions(photos, tmp_path / "res", "EXlT", "Bxxes")
    (tmp_path / "all.txt").write_text("EXIT\nBAKES\n")
    with zipfile.ZipFile(tmp_path / "each.zip", "w") as archive:
        for number, text in enumerate(("EXIT", "BOXES", "ANY")):
            archive.writestr(f"voc_img_{number}.txt", text)
    assert srsts_json(*score)["correct"] == 0
    assert srsts_json(*score, "--lexicon", tmp_path / "all.txt")["correct"] == 2
    assert srsts_json(*score, "--lexicon", tmp_path / "each.zip")["correct"] == 1
    cut = (*score, "--lexicon", tmp_path / "all.txt", "--lexicon-cutoff", 1.5)
    assert srsts_json(*cut)["predictions"] == 1
    printed = srsts(*cut).stdout
    assert "end-to-end: IoU" in printed and "all.txt: nearest by edit distance" in printed


def test_a_file_for_an_unknown_image_is_named(photos, tmp_path):
    score = predictions(photos, tmp_path / "res", "EXIT")
    (tmp_path / "res/res_img_77.txt").touch()
    assert "res_img_77.txt" in str(srsts(*score).exception)


def test_an_empty_set_scores_zero(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "none.jsonl").touch()
    score = "score", "--data", tmp_path / "data", "--predictions", tmp_path / "none.jsonl"
    record = srsts_json(*score, "--report", tmp_path / "report")
    assert (record["f"], record["images"]) == (0, 0)


def test_the_report_stands_alone_and_transcripts_stay_text(photos, tmp_path):
    score = predictions(photos, tmp_path / "res", "<script>alert(1)</script>", "{{ 7 * 7 }}")
    record = srsts_json(*score, "--report", tmp_path / "report")
    page = (tmp_path / "report/index.html").read_text(encoding="utf-8")
    assert "<script" not in page and "EXIT → &lt;script&gt;" in page and "{{ 7 * 7 }}" in page
    assert page.count("data:image/jpeg") == 3 and "http" not in page.replace("http-equiv", "")
    assert json.loads((tmp_path / "report/result.json").read_text(encoding="utf-8")) == record
