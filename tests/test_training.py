import json
import os
import signal

import jax
import numpy as np
import pytest
from helpers import srsts, srsts_json
from PIL import Image

from srsts_jax.config.files import load_config
from srsts_jax.data.examples import Examples
from srsts_jax.data.formats import read_records
from srsts_jax.errors import InputError
from srsts_jax.evaluation.results import Benchmark
from srsts_jax.training.loop import train
from srsts_jax.training.start import starting_variables
from srsts_jax.training.step import initial_state, make_step
from srsts_jax.weights.file import load_weights


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A finished `smoke` run, validated on synthetic photos, and the arguments that made it."""
    folder = tmp_path_factory.mktemp("run")
    srsts("synth", "--out", folder / "data", "--count", 6, "--width", 256, "--height", 192)
    settings = ["data.validation=0.5", "validate_every=20", "steps=20"]
    settings.append(f"data.sources=[{{path: {folder / 'data'}}}]")
    arguments = [part for setting in settings for part in ("--set", setting)]
    result = srsts("train", "--config", "smoke", "--workdir", folder / "work", *arguments)
    assert result.exit_code == 0, result.exception
    return folder, settings


def metrics(workdir):
    return [json.loads(line) for line in (workdir / "metrics.jsonl").read_text().splitlines()]


def test_a_run_learns_logs_validates_and_leaves_weights(run):
    lines = metrics(run[0] / "work")
    assert [line["step"] for line in lines] == [5, 10, 15, 20]
    assert lines[-1]["loss"] < 0.8 * lines[0]["loss"]
    assert {"ctc", "sampling", "masked_too_long", "validation_f"} <= lines[-1].keys()
    weights = load_weights(run[0] / "work/weights.safetensors")
    assert (weights.model, weights.training["steps"]) == (load_config("smoke").model, 20)


def test_a_stopped_run_resumes_to_the_same_weights(run, tmp_path):
    def stop_at_seven(step, progress, figures):
        if step == 7:
            os.kill(os.getpid(), signal.SIGTERM)

    config = load_config("smoke", [*run[1], "validate_every=0"])
    assert train(config, tmp_path, stop_at_seven) is None
    assert not (tmp_path / "weights.safetensors").exists()
    resumed, unbroken = map(
        load_weights, (train(config, tmp_path), run[0] / "work/weights.safetensors")
    )
    jax.tree.map(np.testing.assert_array_equal, resumed.variables, unbroken.variables)
    assert [line["step"] for line in metrics(tmp_path)] == [5, 10, 15, 20]


def test_a_work_folder_refuses_another_model(run):
    with pytest.raises(InputError, match=r"model\.neck"):
        train(load_config("smoke", ["model.neck.width=24"]), run[0] / "work")
    with pytest.raises(InputError, match="finished run with other data"):
        train(load_config("smoke", ["steps=20", "validate_every=20"]), run[0] / "work")


def test_files_of_the_users_own_are_not_overwritten(tmp_path):
    (tmp_path / "config.yaml").write_text("base: smoke")
    with pytest.raises(InputError, match="would be overwritten"):
        train(load_config(tmp_path / "config.yaml"), tmp_path)


def test_starting_weights_must_fit(run):
    path = run[0] / "work/weights.safetensors"
    given = starting_variables(load_config("smoke", [{"init": str(path)}]))
    jax.tree.map(np.testing.assert_array_equal, given, load_weights(path).variables)
    with pytest.raises(InputError, match=r"does not fit.*backbone"):
        starting_variables(load_config("smoke", ["init=shipped"]))


def test_a_work_folders_steps_are_evaluated(run, tmp_path):
    arguments = "evaluate", "--data", run[0] / "data", "--weights"
    every = srsts_json(*arguments, run[0] / "work", "--step", "all", "--report", tmp_path)
    final = srsts_json(*arguments, run[0] / "work/weights.safetensors")
    assert [row["step"] for row in every["steps"]] == [10, 20]
    assert every.pop("steps")[0]["weights_sha256"] != final["weights_sha256"]
    assert every == final
    assert "F by training step" in (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "10, 20" in str(srsts(*arguments, run[0] / "work", "--step", 3).exception)
    held_out = srsts_json(*arguments, run[0] / "work", "--split", "validation")["images"]
    assert held_out == len(Examples(load_config("smoke", run[1])).photos.validation[0]) < 6


NARROW_PAPER = {
    "model": {
        "points": 12,
        "backbone": {"blocks": [1, 1, 1, 1], "width": 8},
        "neck": {"width": 32, "passes": 1, "branch": 16},
        "anchors": {"width": 16, "height_splits": [27]},
        "sampler": {"widths": [32]},
        "boundary": {"width": 16},
        "reader": {"widths": [32, 32]},
    },
    "decoding": {"size": [128, 128]},
    "data": {
        "layout": {"scale": [1, 1], "degrees": 0, "blur": 0, "jitter": 0},
        **{"size": [128, 128], "batch_size": 4, "synthetic": 0, "validation": 0, "workers": 1},
    },
    "labels": {"anchors": 12, "read": 12},
    "optimizer": {"name": "muon", "learning_rate": 1e-2, "warmup": 0.05, "clip": 20},
    "imagenet": None,
    "steps": 300,
}


def test_a_narrow_paper_model_reads_back_its_training_photos(photos, tmp_path):
    config = load_config("paper", [NARROW_PAPER, {"data": {"sources": [{"path": str(photos)}]}}])
    assert {int(Examples(config)(number)["levels"][0]) for number in range(9)} == {0, 1}
    result = Benchmark(photos).evaluate(load_weights(train(config, tmp_path))).score
    assert (result.f, result.words) == (1, len(read_records(photos)))
    assert {"anchor", "box", "mask", "sampling", "ctc"} <= metrics(tmp_path)[-1].keys()


@pytest.mark.parametrize("name", ["smoke", "paper"])
def test_a_batch_with_no_text_has_a_finite_loss_and_gradient(name, tmp_path):
    Image.new("RGB", (128, 128), "grey").save(tmp_path / "wall.png")
    (tmp_path / "gt_wall.txt").touch()
    data = {"sources": [{"path": str(tmp_path)}], "synthetic": 0, "validation": 0}
    changes = [NARROW_PAPER] * (name == "paper") + [{"data": data, "optimizer": {"name": "sgd"}}]
    config = load_config(name, changes)
    batch = {key: array[None] for key, array in Examples(config)(0).items()}
    state = initial_state(config, starting_variables(config))
    _, terms = jax.jit(make_step(config))(state, batch, np.float32(0))
    assert np.isfinite(terms["loss"]) and np.isfinite(terms["gradient_norm"])
    assert not terms["skipped"] and terms["ctc"] == terms["sampling"] == 0
