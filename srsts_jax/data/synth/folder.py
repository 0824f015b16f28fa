"""Saves synthetic scenes as a data set."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from srsts_jax import geometry
from srsts_jax.data.chance import example_rng
from srsts_jax.data.formats.jsonl import Picture, write_set
from srsts_jax.data.scene import Transcript
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.words import Word, as_points


def write_scenes(
    folder: Path, synthesizer: Synthesizer, size: tuple[int, int], seed: int, numbers: Iterable[int]
) -> None:
    write_set(folder, (picture(synthesizer, size, seed, number) for number in numbers))


def picture(synthesizer: Synthesizer, size: tuple[int, int], seed: int, number: int) -> Picture:
    rng = example_rng(seed, number)
    scene = synthesizer.scene(size, rng.randint(3, 20), rng)
    return (
        f"{number:06}",
        scene.image,
        [*map(_word, scene.ribbons, scene.transcripts, strict=True)],
    )


def _word(ribbon: np.ndarray, transcript: Transcript) -> dict[str, Any]:
    text = transcript.text or ""
    if transcript.script:
        polygon = as_points(geometry.quadrilateral(ribbon))
        return {"text": text, "script": transcript.script, "polygon": polygon}
    middle = as_points(geometry.centre_line(geometry.resampled(ribbon, 3)))[1]
    polygon, line = as_points(geometry.outline(ribbon)), as_points(geometry.centre_line(ribbon))
    return vars(Word(text, 1.0, polygon, middle, line))
