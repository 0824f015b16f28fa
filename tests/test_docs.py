import re
import shlex
from pathlib import Path

import pytest
from helpers import ROOT, blocks, metrics, sign, srsts

from srsts_jax.training.start import run_config, starting_variables
from srsts_jax.weights.file import load_weights


def code(page, language):
    return "\n".join(blocks(page, language))


@pytest.mark.parametrize(
    "page", ["README.md", "docs/spotting.md", "docs/evaluation.md", "docs/scripts.md"]
)
def test_the_python_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(code(page, "python"), {})


def test_the_surgery_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code("docs/surgery.md", "python"), {})
    assert run_config("finetune", ["init=swapped.safetensors"]).model.points == 64
    Path("mine.yaml").write_text(code("docs/surgery.md", "yaml"))
    assert "prototypes" in starting_variables(run_config("mine.yaml"))["params"]["boundary"]


def test_the_own_data_page_runs(tmp_path, monkeypatch):
    pytest.importorskip("tensorflow_datasets")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))
    Path("my_photos").mkdir()
    for number in range(5):
        sign("Bank", (128, 128), 40).save(f"my_photos/{number}.png")
        Path(f"my_photos/{number}.txt").write_text("15,45,113,85,Bänk", encoding="utf-8")
    small = "data.size=[128, 128]", "labels={anchors: 2, read: 2}", "decoding.size=[128, 128]"
    brief = ["--steps=1", *(f"--set={one}" for one in (*small, "decoding.scales=[1]"))]
    said = {}
    for line in filter(None, code("docs/own_data.md", "sh").splitlines()):
        words = shlex.split(line)[1:]
        result = srsts(*words, *brief * (words[0] == "train"))
        assert result.exit_code == 0, (line, result.exception)
        said[words[0]] = result.stderr
    exec(code("docs/own_data.md", "python"), {})

    assert re.search(r"alphabet: ä\n.* held-out photos: [\d.]+ before, [\d.]+ after", said["train"])
    assert [line["step"] for line in metrics(Path("runs/mine"))] == [0, 1]
    assert load_weights("runs/mine/weights.safetensors").model.alphabet.endswith("~ä")
    assert len(list(Path("labels").iterdir())) == 5
