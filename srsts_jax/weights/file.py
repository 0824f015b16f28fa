"""The weights file: one safetensors file that holds all that is needed to use it.

Tensors are named by their path in the variables, such as `params/neck/mix0/conv/kernel`. An
int8 tensor has a float32 one beside it, named with `.scale`, that multiplies its last axis.
The metadata holds `format_version`, and `model`, `decoding` and `training` as JSON.
"""

import os
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from srsts_jax.config.identifier import IdentifierConfig, NetworkConfig
from srsts_jax.config.model import DecodingConfig, ModelConfig
from srsts_jax.errors import InputError
from srsts_jax.places import local_copy, place, write_whole

if TYPE_CHECKING:
    from srsts_jax.model.heads import Variables

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("compact.safetensors")
_LEAST_QUANTISED = 10_000  # smaller tensors are the sensitive ones, and take little room


@dataclass(frozen=True)
class Weights[Network: NetworkConfig = ModelConfig]:
    model: Network
    decoding: DecodingConfig  # a script identifier makes no use of it
    variables: "Variables"
    training: dict[str, Any] = field(default_factory=dict)  # how they were made


def save_weights(
    weights: Weights[NetworkConfig],
    path: str | os.PathLike[str],
    kernels: Literal["float32", "int8"] = "float32",
) -> None:
    """With `kernels="int8"` the file is a quarter of the size."""
    import jax  # only here, so that a file can be read while JAX is being imported

    tensors = {}
    for keys, value in jax.tree.leaves_with_path(jax.device_get(weights.variables)):
        name = jax.tree_util.keystr(keys, simple=True, separator="/")
        array = np.ascontiguousarray(value, np.float32)
        if kernels == "int8" and name.endswith("/kernel") and array.size >= _LEAST_QUANTISED:
            scale = np.abs(array).reshape(-1, array.shape[-1]).max(0).clip(1e-12) / 127
            array, tensors[f"{name}.scale"] = np.rint(array / scale).astype(np.int8), scale
        tensors[name] = array
    metadata = {"format_version": str(FORMAT_VERSION)} | {
        name: msgspec.json.encode(getattr(weights, name)).decode()
        for name in ("model", "decoding", "training")
    }
    path = place(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, safetensors.numpy.save(tensors, metadata))


def load_weights(path: str | os.PathLike[str] | None = None) -> Weights:
    """Reads a spotter's or a detector's weights file; by default, the shipped spotter's."""
    return load_network(SHIPPED if path is None else path, ModelConfig)


def load_network[Network: NetworkConfig](
    path: str | os.PathLike[str], kind: type[Network]
) -> Weights[Network]:
    """`kind` is the class of config that the file must hold."""
    path = place(path)
    tensors, metadata = read_safetensors(path)
    version = metadata.get("format_version")
    if version is None:
        raise InputError(f"{path}: not an srsts weights file")
    if version != str(FORMAT_VERSION):
        raise InputError(f"{path}: its format, version {version}, needs a newer srsts_jax")
    try:
        identifier = "kind" in msgspec.json.decode(metadata["model"])
        if identifier != (kind is IdentifierConfig):
            raise InputError(f"{path}: it is {'' if identifier else 'not '}a script identifier")
        return Weights(
            msgspec.json.decode(metadata["model"], type=kind),
            msgspec.json.decode(metadata["decoding"], type=DecodingConfig),
            _variables(tensors),
            msgspec.json.decode(metadata["training"]),
        )
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, msgspec.DecodeError) as error:
        cause = "it needs a newer srsts_jax" if "unknown field" in str(error) else "damaged"
        raise InputError(f"{path}: {cause}: {error}") from None


def _variables(tensors: dict[str, np.ndarray]) -> Variables:
    tree: Variables = {}
    for name, array in tensors.items():
        if not name.endswith(".scale"):
            *modules, last = name.split("/")
            module = reduce(lambda parent, child: parent.setdefault(child, {}), modules, tree)
            scaled = array * tensors[f"{name}.scale"] if array.dtype == np.int8 else array
            module[last] = scaled.astype(np.float32, copy=False)
    return tree


def read_safetensors(path: Path) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with local_copy(path) as local, safetensors.safe_open(local, "numpy") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, file.metadata() or {}
    except (OSError, TypeError, safetensors.SafetensorError) as error:
        raise InputError(f"{path}: damaged, or not a safetensors file ({error})") from None
