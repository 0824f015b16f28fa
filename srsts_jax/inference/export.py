"""Writes a spotter as one program, for runtimes that do not have this package."""

import logging
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jax
import jax.extend
import numpy as np

from srsts_jax.errors import InputError
from srsts_jax.inference.whole import OUTPUTS, WholeSpotter
from srsts_jax.places import write_whole
from srsts_jax.weights.file import Weights


def export(
    weights: Weights,
    path: Path,
    size: tuple[int, ...],
    words: int,
    precision: str = "float32",
) -> None:
    """For a photo of (height, width), or photos of (batch, height, width). A path that ends in
    `.onnx` gets ONNX.
    """
    spotter = WholeSpotter(weights, words, precision)
    photo = jax.ShapeDtypeStruct((*size, 3), np.uint8)
    convert = _as_onnx if path.suffix.lower() == ".onnx" else _as_stablehlo
    content = convert(spotter, photo)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)


def _as_stablehlo(spotter: WholeSpotter, photo: jax.ShapeDtypeStruct) -> bytes:
    def batched(photos: jax.Array) -> Any:
        """A CPU gains nothing from taking them together."""
        in_turn = partial(jax.lax.map, spotter)
        return jax.lax.platform_dependent(photos, cpu=in_turn, default=jax.vmap(spotter))

    function = jax.jit(batched if photo.ndim > 3 else spotter.__call__)
    return bytes(jax.export.export(function, platforms=("cpu", "cuda", "tpu"))(photo).serialize())


def _as_onnx(spotter: WholeSpotter, photo: jax.ShapeDtypeStruct) -> bytes:
    if photo.ndim > 3 or spotter.precision != "float32":
        raise InputError("an ONNX file takes one photo at a time, in float32")
    if not find_spec("jax2onnx"):
        raise InputError(
            "ONNX needs `pip install jax2onnx`, in a Python 3.14 environment not used for training"
        )
    # Traced first, since the converter replaces Flax's layers with its own narrower ones.
    traced = jax.extend.core.jaxpr_as_fun(jax.make_jaxpr(spotter.__call__)(photo))
    import jax2onnx

    logging.getLogger("jax2onnx").setLevel(logging.ERROR)
    model = jax2onnx.to_onnx(traced, [photo], input_names=["photo"], output_names=list(OUTPUTS))
    return model.SerializeToString()
