import io

import jax
import numpy as np
import pytest
from helpers import NARROW_PAPER, first_batch, metrics, sign, srsts, srsts_json
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from srsts_jax.config.files import load_config
from srsts_jax.data.examples import Examples
from srsts_jax.errors import InputError
from srsts_jax.training.loop import train
from srsts_jax.training.start import starting_variables
from srsts_jax.training.step import initial_state, make_step
from srsts_jax.weights.file import load_weights
from srsts_jax.weights.paths import flat, matching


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


def test_a_run_learns_logs_validates_and_leaves_weights(run):
    lines = metrics(run[0] / "work")
    assert [line["step"] for line in lines] == [5, 10, 15, 20]
    assert lines[-1]["loss"] < 0.8 * lines[0]["loss"]
    assert {"ctc", "sampling", "masked_too_long", "validation_f"} <= lines[-1].keys()
    weights = load_weights(run[0] / "work/weights.safetensors")
    assert (weights.model, weights.training["steps"]) == (load_config("smoke").model, 20)


def test_tensorboard_shows_the_figures_and_drawn_photos(run):
    events = EventAccumulator(str(run[0] / "work/tensorboard")).Reload()
    wanted = {"ctc", "learning_rate", "images_a_second", "input_wait_a_step", "masked_too_long"}
    assert wanted <= set(events.Tags()["scalars"])
    losses = [line["loss"] for line in metrics(run[0] / "work")]
    assert [event.value for event in events.Scalars("loss")] == pytest.approx(losses)
    picture = Image.open(io.BytesIO(events.Images("validation/0")[0].encoded_image_string))
    assert picture.size == (256, 192)


def test_a_work_folder_refuses_another_model(run):
    with pytest.raises(InputError, match=r"model\.neck"):
        train(load_config("smoke", ["model.neck.width=24"]), run[0] / "work")
    with pytest.raises(InputError, match=r"another data\.batch_size, data\.validation, data\.sou"):
        train(load_config("smoke", ["data.batch_size=4"]), run[0] / "work")
    with pytest.raises(InputError, match="finished run with other loss"):
        train(load_config("smoke", [*run[1], "loss.ctc=2"]), run[0] / "work")


def test_files_of_the_users_own_are_not_overwritten(tmp_path):
    (tmp_path / "config.yaml").write_text("base: smoke")
    with pytest.raises(InputError, match="would be overwritten"):
        train(load_config(tmp_path / "config.yaml"), tmp_path)
    (tmp_path / "tensorboard").mkdir()
    (tmp_path / "weights.safetensors").touch()  # a finished run, less its checkpoints
    with pytest.raises(InputError, match="safetensors would be overwritten"):
        train(load_config("smoke"), tmp_path)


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
    assert held_out == len(Examples(load_config("smoke", run[1])).photos.validation) < 6


def test_mixed_labels_and_no_labels_train_with_every_option_on(tmp_path):
    """One compiled step serves for all of it."""
    lines = ["20,40,100,40,100,70,20,70,quad", "60,100,point", "20,5,90,30,box"]
    truths = {"mixed": lines, "points": lines[1:2], "none": []}
    options = ["accumulate=2", "remat=true", "precision=bfloat16", "average=0.9"]
    options += ["freeze=[backbone/stages]", "model.reader={kind: attention, widths: [8], width: 8}"]
    batches = {}
    for name, truth in truths.items():
        (tmp_path / name).mkdir()
        sign("words", (128, 128)).save(tmp_path / name / "wall.png")
        (tmp_path / name / "wall.txt").write_text("\n".join(truth))
        data = {"data": {"sources": [{"path": str(tmp_path / name)}], "batch_size": 2}}
        config = load_config("paper", [NARROW_PAPER, data, *options, "optimizer.name=sgd"])
        batches[name] = first_batch(config)
    state, step = initial_state(config, starting_variables(config)), jax.jit(make_step(config))
    stepped = {name: step(state, batch, np.float32(0.5)) for name, batch in batches.items()}

    for name, (new, terms) in stepped.items():
        assert not terms["skipped"] and terms["loss"].dtype == np.float32
        assert (terms["spelling"] > 0, terms["box"] > 0) == (name != "none", name == "mixed")
        old, now, mean = map(flat, (state["variables"], new["variables"], new["average"]))
        for path in matching(old, ["backbone/stages", "neck/lateral2"]):
            assert np.array_equal(old[path], now[path]) == ("backbone" in path), path
            np.testing.assert_allclose(mean[path], 0.1 * old[path] + 0.9 * now[path], atol=1e-6)
    assert batches["mixed"]["pointed"].sum() * 2 == batches["mixed"]["located"].sum()
    sampler = [stepped[name][0]["variables"]["params"]["sampler"] for name in ("points", "none")]
    assert not jax.tree.all(jax.tree.map(np.array_equal, *sampler))
