"""Imports the PyTorch checkpoints that the authors of SRSTS released."""

import re
import string
from pathlib import Path
from typing import Any

import numpy as np

from srsts_jax.alphabet import ALPHANUMERIC
from srsts_jax.config.files import load_config
from srsts_jax.errors import InputError
from srsts_jax.model.networks import variable_shapes
from srsts_jax.weights.file import Weights
from srsts_jax.weights.torch_names import with_released

# How their decoding for each benchmark differs from the `paper` config's.
_DECODING: dict[str, dict[str, Any]] = {
    "totaltext": {"reading_anchor": "cells"},
    "icdar2015": {
        "measure": "long",
        "size": [1920, 1920],
        "anchor_threshold": 0.8,
        "text_threshold": 0.81,
        "min_characters": 3,
        "rectangles": True,
        "reading_anchor": "outline",
    },
    "ctw1500": {
        "measure": "long",
        "size": [704, 704],
        "anchor_threshold": 0.8,
        "text_threshold": 0.72,
        "reading_anchor": "cells",
    },
}
_CTW_ALPHABET = ALPHANUMERIC + " " + string.punctuation
_ICDAR_NAME = re.compile(r"ic(dar)?[-_ ]?(20)?15", re.IGNORECASE)


def import_released(
    path: Path, benchmark: str | None = None, alphabet: str | None = None
) -> Weights:
    tensors = _read(path)
    try:
        classes = len(tensors["e2e_head.rec_tail.bias"])
        points = len(tensors["e2e_head.sampler.3.bias"]) // 2
    except KeyError as error:
        raise InputError(f"{path}: not an SRSTS checkpoint: it has no {error.args[0]}") from None
    punctuated = classes > len(ALPHANUMERIC) + 1
    alphabet = alphabet or (_CTW_ALPHABET if punctuated else ALPHANUMERIC)
    if classes != len(alphabet) + 1:
        raise InputError(f"{path}: it reads {classes - 1} characters; list them with --alphabet")
    # The Total-Text and ICDAR 2015 checkpoints have the same shapes, so only a name can tell.
    named = "icdar2015" if _ICDAR_NAME.search(path.stem) else "totaltext"
    benchmark = str(benchmark or ("ctw1500" if punctuated else named))
    changes = {
        "model": {"alphabet": alphabet, "points": points, "sampler": {"released_skew": True}},
        "decoding": {"pad_to": 128, **_DECODING[benchmark]},
    }
    config = load_config("paper", [changes])
    variables = with_released(variable_shapes(config.model), tensors, str(path))
    return Weights(
        config.model,
        config.decoding,
        variables,
        {"imported_from": path.name, "benchmark": benchmark},
    )


def _read(path: Path) -> dict[str, np.ndarray]:
    try:
        import torch
    except ImportError:
        raise InputError("import-torch needs PyTorch: install the extra `torch`") from None
    with path.open("rb") as file:
        try:
            state = torch.load(file, map_location="cpu", weights_only=True)
        except Exception:  # unpickling fails in many ways, none of which helps the user
            raise InputError(
                f"{path}: not a PyTorch file of plain tensors; one that holds code is never loaded"
            ) from None
    return {
        str(name).removeprefix("module."): tensor.detach().float().numpy()
        for name, tensor in (state.items() if isinstance(state, dict) else ())
        if isinstance(tensor, torch.Tensor)
    }
