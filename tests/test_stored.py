"""What a release stored opens whole in every later one. Never regenerate these files.

stored/version1.zip is a `smoke` work folder after three steps, as version 0.1.0 wrote it.
"""

import shutil

import jax
import numpy as np
import pytest
from helpers import ROOT, metrics

from srsts_jax.config.files import load_config
from srsts_jax.evaluation.provenance import weights_digest
from srsts_jax.model.networks import variable_shapes
from srsts_jax.training.loop import train
from srsts_jax.training.workdir import Workdir
from srsts_jax.weights.file import load_weights


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(ROOT / "tests/stored/version1.zip", tmp_path)
    return tmp_path


def test_a_weights_file_opens_with_its_own_decoding(folder):
    weights = load_weights(folder / "weights.safetensors")
    assert weights_digest(weights).startswith("9ff0076793eca3f3")
    assert jax.tree.map(np.shape, weights.variables) == jax.tree.map(
        lambda leaf: leaf.shape, variable_shapes(weights.model)
    )
    decoding = weights.decoding
    assert (decoding.measure, decoding.spelling, decoding.closer_below) == ("mean", 0, 0)


def test_a_work_folder_opens_and_resumes(folder):
    with Workdir(folder) as workdir:
        assert weights_digest(workdir.load_weights(3)).startswith("9ff0076793eca3f3")
    config = load_config(folder / "config.yaml", ["steps=4", "data.feeder=processes"])
    assert load_weights(train(config, folder)).training["steps"] == 4
    assert [line["step"] for line in metrics(folder)][-2:] == [3, 4]
