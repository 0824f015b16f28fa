import jax
import numpy as np
import pytest

from srsts_jax.config.files import config_names, load_config, overridden, save_config
from srsts_jax.data.examples import Examples
from srsts_jax.errors import InputError
from srsts_jax.model.networks import variable_shapes
from srsts_jax.training.step import initial_state, make_step


@pytest.mark.parametrize("name", config_names())
def test_every_named_config_is_saved_as_it_is(name, tmp_path):
    config = load_config(name)
    save_config(config, tmp_path / "saved.yaml")
    assert load_config(tmp_path / "saved.yaml") == config


NETWORKS = {load_config(name).network: name for name in config_names()}


@pytest.mark.parametrize("name", NETWORKS.values())
def test_every_named_network_makes_a_step(name):
    config = load_config(name)
    synth = {"fonts": None, "words": None, "scripts": []}
    synthetic = {"data": {"sources": [], "synth": synth}}
    config = overridden(config, [synthetic], name)
    if config.identifier:
        example = {"image": np.zeros((*config.identifier.crop, 3), np.uint8), "script": np.array(0)}
        example["characters"] = np.ones(config.identifier.characters or 1, bool)
    else:
        example = Examples(config)(0)
    batch = {key: array[None] for key, array in example.items()}

    def first_step(variables):
        return make_step(config)(initial_state(config, variables), batch, np.float32(0))[1]

    assert jax.eval_shape(first_step, variable_shapes(config.network))["loss"].shape == ()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("stepz: 3", "stepz"),
        ("model: {reader: {widht: 3}}", "widht"),
        ("model: {reader: {kind: oracle}}", "oracle"),
        ("steps: many", "steps"),
        ("steps: 0", "steps"),
        ("data: {size: [100, 100]}", "data.size"),
        ("- steps", "keys and values"),
        ("steps: [", "line 1"),
        ("base: bad.yaml", "own base"),
        ("base: nowhere", "nowhere"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, named):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=named):
        load_config(tmp_path / "bad.yaml")


def test_a_file_builds_on_its_base_and_overrides_come_last(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "base: smoke\nmodel: {reader: {kind: pixel}, neck: {width: 24}}\nsteps: 7"
    )
    config = load_config(tmp_path / "mine.yaml", ["steps=9", "optimizer.learning_rate=1e-4"])
    assert config.model.backbone == load_config("smoke").model.backbone
    assert (config.model.neck.width, config.model.reader.widths[0]) == (24, 128)
    assert (config.steps, config.optimizer.learning_rate) == (9, 1e-4)


def test_fine_tuning_switches_off_the_sampling_loss_alone():
    before, after = load_config("paper").loss, load_config("paper_finetune").loss
    assert (before.anchor, before.box, before.mask, before.sampling, before.ctc) == (5, 5, 5, 1, 1)
    assert (after.anchor, after.box, after.mask, after.sampling, after.ctc) == (5, 5, 5, 0, 1)
