"""Teaches an identifier a script from a font or from a few crops, with no training."""

from pathlib import Path
from random import Random

import numpy as np

from srsts_jax.config.identifier import IdentifierConfig
from srsts_jax.config.training import SynthConfig
from srsts_jax.data.records import corners
from srsts_jax.data.script_crops import synthetic_strip
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.errors import InputError
from srsts_jax.images import as_rgb, images_under
from srsts_jax.inference.identification import ScriptNamer
from srsts_jax.weights.file import Weights

_RENDERED, _HEIGHTS = 1200, (14.0, 30.0)


def from_fonts(
    weights: Weights[IdentifierConfig],
    script: str,
    fonts: str | None = None,
    words: str | None = None,
) -> Weights[IdentifierConfig]:
    """`fonts` is a file or a folder, by default the system's; `words` is a file of words."""
    config = SynthConfig(fonts, words, _HEIGHTS, scripts=(script,), script_fonts=fonts)
    synthesizer, rng, height = Synthesizer(config, words), Random(script), weights.model.crop[0]
    strips = [synthetic_strip(synthesizer, script, height, rng)[0] for _ in range(_RENDERED)]
    return ScriptNamer(weights).with_script(script, strips)


def from_crops(
    weights: Weights[IdentifierConfig], script: str, folder: Path
) -> Weights[IdentifierConfig]:
    """Each image in the folder is one word or line, cut out level."""
    namer = ScriptNamer(weights)
    crops = [*map(as_rgb, images_under(folder))] if folder.is_dir() else []
    if not crops:
        raise InputError(f"{folder}: not a folder with images in it")
    return namer.with_script(
        script,
        [
            namer.strips(crop, [np.reshape(corners(0, 0, *crop.shape[1::-1]), (4, 2))])[0]
            for crop in crops
        ],
    )
