"""Fills our variables from tensors that have PyTorch's names and axis order.

Two namings are known: that of torchvision's and timm's ResNets, and that of the checkpoints
which the authors of SRSTS released.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from srsts_jax.config.identifier import NetworkConfig
from srsts_jax.config.model import LightNetConfig
from srsts_jax.errors import InputError
from srsts_jax.model.heads import Variables
from srsts_jax.weights.file import read_safetensors

Tensors = Mapping[str, np.ndarray]

_LEAVES = {"kernel": "weight", "scale": "weight", "mean": "running_mean", "var": "running_var"}
# Our module's path, then their convolution's name and their BatchNorm's.
_RESNET = (
    (r"backbone/stem", "conv1", "bn1"),
    (r"backbone/stages/stage(\d)_(\d+)/conv(\d)", r"layer\1.\2.conv\3", r"layer\1.\2.bn\3"),
    (
        r"backbone/stages/stage(\d)_(\d+)/shortcut",
        r"layer\1.\2.downsample.0",
        r"layer\1.\2.downsample.1",
    ),
)
_FUSIONS = {
    "down4": ("conv4_up", "w_4_5"),
    "down3": ("conv3_up", "w_3_4"),
    "out2": ("conv2_up", "w_2_3"),
    "out3": ("conv3_out", "w_2up_3in_3up"),
    "out4": ("conv4_out", "w_3up_4in_4up"),
    "out5": ("conv5_out", "w_5in_5up"),
}
# Our module's path, then the name of their sequence of a convolution and a BatchNorm.
_SEQUENCES = (
    (r"neck/lateral(\d)", r"repeated_bifpn.0.fpn_in\1"),
    (r"neck/from2_to2", "fpn_out2_2"),
    (r"neck/from(\d)_to(\d)", r"fpn_out\1_\2.0"),
    (r"anchors/tower/layer0", "e2e_head.cls_tail.0"),
    (r"boundary/box/layer0", "e2e_head.loc_tail.0"),
    (r"boundary/coefficients/layer0", "e2e_head.weight_tail.0"),
    (r"boundary/prototypes/layer0", "e2e_head.mask_tail_1"),
    (r"sampler/offsets/layer(\d)", r"e2e_head.sampler.\1"),
    (r"reader/characters/layer(\d)", r"e2e_head.rec_proj.\1"),
)
_OUTPUTS = {
    "anchors/tower/output": "e2e_head.cls_tail.1",
    "boundary/box/output": "e2e_head.loc_tail.1",
    "boundary/coefficients/output": "e2e_head.weight_tail.1",
    "boundary/prototypes/output": "e2e_head.mask_tail_2.0",
    "sampler/offsets/output": "e2e_head.sampler.3",
    "reader/characters/output": "e2e_head.rec_tail",
}


def with_imagenet(variables: Variables, model: NetworkConfig, source: str) -> Variables:
    """The backbone from a ResNet or VGG: a safetensors file, or the name of one on Hugging Face.

    The light backbone takes ResNet-18's first three stages, the part that it shares.
    """
    light = isinstance(model.backbone, LightNetConfig)
    wanted = r"backbone/stages/stage[123]" if light else "backbone/"
    tensors = read_safetensors(_located(source))[0]
    return _filled(
        variables,
        lambda path: (
            _tensor(tensors, _name(path, _RESNET), source) if re.match(wanted, path) else None
        ),
        source,
    )


def with_released(variables: Variables, tensors: Tensors, source: str) -> Variables:
    """The whole `paper` network from the tensors of one of the authors' checkpoints."""
    rules = [(ours, f"backbone.{conv}", f"backbone.{norm}") for ours, conv, norm in _RESNET]
    rules += [(ours, f"{theirs}.0", f"{theirs}.1") for ours, theirs in _SEQUENCES]

    def find(path: str) -> np.ndarray:
        module, _, leaf = path.rpartition("/")
        if leaf == "box_scales":
            names = [f"e2e_head.scales.{level}.scale" for level in range(2)]
            return np.concatenate([_tensor(tensors, name, source) for name in names])
        if fusion := re.match(r"neck/pass(\d)/(\w+)", path):
            conv, weights = _FUSIONS[fusion[2]]
            name = (
                f"repeated_bifpn.{fusion[1]}.{weights if leaf == 'weights' else conv + '.weight'}"
            )
        elif module in _OUTPUTS:
            name = f"{_OUTPUTS[module]}.{_LEAVES.get(leaf, leaf)}"
        else:
            name = _name(path, tuple(rules))
        return _tensor(tensors, name, source)

    return _filled(variables, find, source)


def _name(path: str, rules: tuple[tuple[str, str, str], ...]) -> str:
    module, layer, leaf = path.rsplit("/", 2)
    if re.fullmatch(r"backbone/layer\d+", f"{module}/{layer}"):  # VGG's
        return f"features.{layer.removeprefix('layer')}.{_LEAVES.get(leaf, leaf)}"
    for pattern, conv, norm in rules:
        if match := re.fullmatch(pattern, module):
            return f"{match.expand(conv if layer == 'conv' else norm)}.{_LEAVES.get(leaf, leaf)}"
    return path


def _tensor(tensors: Tensors, name: str, source: str) -> np.ndarray:
    if name not in tensors:
        raise InputError(f"{source} does not fit the model: it has no {name}")
    tensor = np.asarray(tensors[name], np.float32)
    return tensor.transpose(2, 3, 1, 0) if tensor.ndim == 4 else tensor


def _filled(
    variables: Variables, find: Callable[[str], np.ndarray | None], source: str
) -> Variables:
    arrays = flatten_dict(variables, sep="/")
    for path, old in arrays.items():
        new = find(path.partition("/")[2])
        if new is not None and new.shape != old.shape:
            raise InputError(
                f"{source} does not fit the model: {path} is {old.shape}, not {new.shape}"
            )
        arrays[path] = old if new is None else new
    return unflatten_dict(arrays, sep="/")


def _located(source: str) -> Path:
    if Path(source).exists() or source.endswith(".safetensors"):
        return Path(source)
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(source, "model.safetensors"))
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"{source}: not a file, and Hugging Face did not give it: {reason}"
        ) from None
