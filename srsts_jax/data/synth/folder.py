"""Saves synthetic scenes as a data set."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from srsts_jax import geometry
from srsts_jax.data.chance import example_rng
from srsts_jax.data.formats.jsonl import TRUTH_FILE
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.words import Word, as_points, json_line


def write_scenes(
    folder: Path, synthesizer: Synthesizer, size: tuple[int, int], seed: int, numbers: Iterable[int]
) -> None:
    (folder / "images").mkdir(parents=True, exist_ok=True)
    with (folder / TRUTH_FILE).open("wb") as truth:
        for number in numbers:
            rng = example_rng(seed, number)
            scene = synthesizer.scene(size, rng.randint(3, 20), rng)
            name = f"images/{number:06}.jpg"
            Image.fromarray(scene.image).save(folder / name, quality=95)
            words = [
                _word(ribbon, transcript.text or "")
                for ribbon, transcript in zip(scene.ribbons, scene.transcripts, strict=True)
            ]
            truth.write(json_line(name, size[1], size[0], words))


def _word(ribbon: np.ndarray, text: str) -> Word:
    middle = as_points(geometry.centre_line(geometry.resampled(ribbon, 3)))[1]
    polygon, line = geometry.outline(ribbon), geometry.centre_line(ribbon)
    return Word(text, 1.0, as_points(polygon), middle, as_points(line))
