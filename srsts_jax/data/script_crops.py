"""Crops of single words, real or synthetic, each with its script."""

from collections import defaultdict
from random import Random

import cv2
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.identifier import IdentifierConfig
from srsts_jax.config.training import DataConfig
from srsts_jax.data import photometric
from srsts_jax.data.chance import array_rng
from srsts_jax.data.crops import cut_out, window
from srsts_jax.data.labels import Example
from srsts_jax.data.photos import Photos
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.errors import InputError

_LOOSENESS = 0.07  # how far a detector's corners stray, in word heights
_OWN_SHARE = 0.3  # of the examples go to the scripts that have real words, over their equal share


class ScriptCrops:
    """An identifier's training examples. `data.synthetic` applies to scripts with real words."""

    def __init__(
        self, config: IdentifierConfig, photos: Photos, synthesizer: Synthesizer, data: DataConfig
    ) -> None:
        self._config, self._photos = config, photos
        self._synthesizer, self._synthetic = synthesizer, data.synthetic
        # A script that `synth.scripts` lists several times is that much likelier.
        self._scripts = [
            script for script in config.seen for _ in range(data.synth.scripts.count(script) or 1)
        ]
        real = defaultdict(list)
        for photo in photos.places():
            for number, word in enumerate(photos.record(photo).words):
                if word.script in config.seen and word.readable and not word.pointed:
                    real[word.script].append((photo, number))
        self._real = dict(real)
        used = {index for words in real.values() for (index, _), _ in words}
        for source in (one for index, one in enumerate(data.sources) if index not in used):
            raise InputError(
                f"{source.path}: its truth puts no word in {', '.join(config.seen)}; "
                "if all are in one, give that as the source's `script`"
            )

    def __call__(self, rng: Random) -> Example:
        """image [H, W, 3]; script, an index into the seen ones; characters, true where present."""
        seen, (height, width) = self._config.seen, self._config.crop
        favoured = self._real and rng.random() < _OWN_SHARE
        script = rng.choice([*self._real] if favoured else self._scripts)
        if script in self._real and rng.random() >= self._synthetic:
            photo, number = rng.choice(self._real[script])
            record = self._photos.record(photo)
            text = record.words[number].text
            strip = _loosely_cut(
                self._photos.pixels(record), record.words[number].polygon, height, rng
            )
            strip = photometric.jittered(photometric.refocused(strip, rng), rng)
            strip = cv2.bitwise_not(strip) if rng.random() < 0.3 else strip
        else:
            strip, text = synthetic_strip(self._synthesizer, script, height, rng)
        characters = np.zeros(self._config.characters or 1, bool)
        characters[[ord(character) % len(characters) for character in text]] = True
        return {
            "image": window(strip, width, rng.random()),
            "script": np.array(seen.index(script), np.int32),
            "characters": characters,
        }


def synthetic_strip(
    synthesizer: Synthesizer, script: str, height: int, rng: Random
) -> tuple[np.ndarray, str]:
    """And its text."""
    scene = synthesizer.lone_word(script, rng)
    strip = _loosely_cut(scene.image, geometry.outline(scene.ribbons[0]), height, rng)
    return strip, scene.transcripts[0].text or ""


def _loosely_cut(image: np.ndarray, polygon: np.ndarray, height: int, rng: Random) -> np.ndarray:
    rectangle = cv2.minAreaRect(polygon.astype(np.float32))
    shake = array_rng(rng).normal(0, _LOOSENESS * min(rectangle[1]) + 1e-3, (4, 2))
    return cut_out(image, cv2.boxPoints(rectangle) + shake, height)
