import itertools
from pathlib import Path

import jax
import numpy as np
import pytest
import safetensors.numpy
from huggingface_hub import hf_hub_download

from srsts_jax import Spotter
from srsts_jax.config.files import load_config
from srsts_jax.errors import InputError
from srsts_jax.model.networks import variable_shapes
from srsts_jax.model.srsts import SRSTS
from srsts_jax.weights.file import load_weights, read_safetensors, save_weights
from srsts_jax.weights.torch_names import with_imagenet

PARTS = {
    "backbone": ({"kind": "resnet", "width": 4, "blocks": [1, 1, 1, 1]}, {}),
    "neck": ({"kind": "bifpn", "passes": 1}, {}),
    "sampler": ({"kind": "dense"}, {}),
    "boundary": ({"kind": "mask"}, {}),
    "reader": ({"kind": "pixel"}, {}),
}


@pytest.mark.parametrize(("part", "alone"), [*itertools.product(PARTS, (0, 1))])
def test_any_one_part_can_come_from_the_other_preset(part, alone):
    parts = {name: kinds[alone if name == part else 1 - alone] for name, kinds in PARTS.items()}
    config = load_config("smoke", [{"model": parts}]).model
    outputs = jax.eval_shape(
        lambda variables, images: SRSTS(config).apply(variables, images, 5),
        *(variable_shapes(config), np.zeros((2, 128, 192, 3), np.uint8)),
    )
    assert outputs.reading.logits.shape == (2, 5, 16, 96)


@pytest.mark.parametrize("name", ["paper", "compact"])
def test_the_readers_input_does_not_depend_on_the_boundary_head(name):
    config = load_config(name).model
    shapes = variable_shapes(config)
    program = jax.jit(lambda variables, images: SRSTS(config).apply(variables, images, 3).reading)
    text = program.lower(shapes, np.zeros((1, 128, 128, 3), np.uint8)).as_text(debug_info=True)
    # Compiled programs take only the arguments that they use.
    assert "['params']['sampler']" in text and "['params']['boundary']" not in text


def test_weights_survive_saving_and_nearly_survive_int8(tmp_path):
    weights = load_weights()
    for kernels, tolerance in (("float32", 0), ("int8", 1e-6)):
        save_weights(weights, tmp_path / "copy.safetensors", kernels)
        copy = load_weights(tmp_path / "copy.safetensors")
        assert (copy.model, copy.decoding) == (weights.model, weights.decoding)
        for a, b in zip(*map(jax.tree.leaves, (copy.variables, weights.variables)), strict=True):
            np.testing.assert_allclose(a, b, rtol=tolerance)
    assert (tmp_path / "copy.safetensors").stat().st_size < 12e6


def test_a_bad_weights_file_says_what_is_wrong(tmp_path):
    path, tensors = tmp_path / "w.safetensors", {"x": np.zeros(99, np.float32)}
    for content, message in (
        (safetensors.numpy.save(tensors)[:-9], "damaged"),
        (safetensors.numpy.save(tensors), "not an srsts weights file"),
        (safetensors.numpy.save(tensors, {"format_version": "2"}), "newer"),
        (safetensors.numpy.save(tensors, {"format_version": "1", "model": "5"}), "damaged"),
        (safetensors.numpy.save(tensors, {"format_version": "1", "model": '{"x":1}'}), "newer"),
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            load_weights(path)


@pytest.mark.parametrize("kernel", [{}, {"kernel": np.zeros((3, 3, 12, 5), np.float32)}])
def test_a_missing_or_misshapen_tensor_is_named(kernel):
    weights = load_weights()
    weights.variables["params"]["backbone"]["stem"]["conv"] = kernel
    with pytest.raises(InputError, match=r"damaged.*kernel.*stem[^\n]*$"):
        Spotter(weights)


@pytest.mark.parametrize(("name", "last"), [("paper", "4_2"), ("compact", "3_1")])
def test_imagenet_weights_come_by_name(shared, name, last):
    """It downloads, so it runs only along with the other tests that need outside data."""
    config = load_config(name)
    variables = with_imagenet(variable_shapes(config.model), config.model, config.imagenet)
    file = hf_hub_download(config.imagenet, "model.safetensors")
    theirs = read_safetensors(Path(file))[0][f"layer{last.replace('_', '.')}.conv2.weight"]
    ours = variables["params"]["backbone"]["stages"][f"stage{last}"]["conv2"]["conv"]["kernel"]
    np.testing.assert_array_equal(ours[0, 2, 5], theirs[:, 5, 0, 2])
    other = load_config("compact" if name == "paper" else "paper").model
    with pytest.raises(InputError, match="does not fit"):
        with_imagenet(variable_shapes(other), other, file)
