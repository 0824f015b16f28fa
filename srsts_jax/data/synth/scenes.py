"""Fills the free parts of a scene with synthetic signs."""

from pathlib import Path
from random import Random

import cv2
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.training import SynthConfig
from srsts_jax.data import photometric
from srsts_jax.data.chance import log_uniform
from srsts_jax.data.scene import Scene, Transcript
from srsts_jax.data.synth import grounds, layout, paint
from srsts_jax.data.synth.fonts import LARGE, SMALL, Font, Fonts, load_font
from srsts_jax.data.synth.phrases import Phrases, draw_case
from srsts_jax.data.synth.shapes import Sign, draw_shape, straight

_CELL = 8  # pixels in a cell of the map of taken space
_LEAST_ROOM = 0.25  # a scene is full when signs of this share of its size find no place
_SHRINK = 0.68
_CHARACTER = 0.8  # a character's usual width, in capital heights


class Synthesizer:
    def __init__(self, config: SynthConfig) -> None:
        self._heights = config.heights
        self._fonts = Fonts(config.fonts)
        self._phrases = Phrases(config.words, config.words_only)

    def scene(self, size: tuple[int, int], words: int, rng: Random) -> Scene:
        """A whole picture of (height, width), with about `words` words."""
        scene = self.ground(size, rng)
        self.add_signs(scene, words, rng)
        scene.image = photometric.degraded(scene.image, rng)
        return scene

    def ground(self, size: tuple[int, int], rng: Random) -> Scene:
        make = grounds.blank_ground if rng.random() < 0.45 else grounds.cluttered_ground
        return Scene(make(size, rng))

    def add_signs(self, scene: Scene, words: int, rng: Random) -> None:
        """Adds about `words` words, or as many as fit, covering no text that is there."""
        if words <= 0:
            return
        height, width = scene.image.shape[:2]
        taken = np.zeros((height // _CELL, width // _CELL), np.uint8)
        for polygon in geometry.outline(scene.ribbons) / _CELL:
            geometry.fill(taken, polygon, 1)
        taken = cv2.dilate(taken, np.ones((3, 3), np.uint8))
        printed = np.ptp(scene.image[::16, ::16], axis=(0, 1)).max() == 0 and rng.random() < 0.7
        low, high = self._heights
        # The first sign may be as large as the scene allows; each failure shrinks the later ones.
        first = log_uniform(rng, high, max(high, height / 2)) if rng.random() < 0.2 else 0
        room = 1.0
        while words > 0 and room > _LEAST_ROOM:
            size = first or log_uniform(rng, low * (0.8 if printed else 1), max(low, high * room))
            first = 0
            sign = self._sign(size, width * 0.85 * room, height * 0.6 * room, printed, rng)
            corner = _claim(taken, sign, rng) if sign else None
            if sign and not corner and sign.size * _SHRINK > low:
                sign = sign.scaled(_SHRINK)
                corner = _claim(taken, sign, rng)
            if sign is None or corner is None:
                room *= 0.75
                continue
            left, top = corner
            patch = scene.image[top : top + sign.height, left : left + sign.width]
            if printed:
                paint.paint_print(patch, sign.mask(), rng)
            else:
                paint.paint_sign(patch, sign.mask(), sign.rim, sign.size, rng)
            scene.add(sign.ribbons() + corner, [Transcript(text) for text in sign.block.texts])
            words -= len(sign.block.texts)

    def _sign(
        self, size: float, width: float, height: float, printed: bool, rng: Random
    ) -> Sign | None:
        """Its capitals are about `size` high, and its text about `width` by `height` at most."""
        path, case = self._fonts.draw(rng), draw_case(rng)
        if not printed and rng.random() < 0.04:
            word = self._phrases.line(1, case, rng)[0][:10]
            block = layout.set_column(word, _font(path, size), size, rng)
            return Sign(block, draw_shape(block, rng), size, size * 0.4) if block else None
        tracking = rng.choices(
            (rng.uniform(-0.05, 0.07), rng.uniform(0.05, 0.3), rng.uniform(0.3, 0.8)), (75, 20, 5)
        )[0]
        if printed:
            tracking, case = min(tracking, 0.03), rng.choice((case, str.lower))
        lines, sizes = [], []
        rows = rng.randint(1, 6) if printed else rng.choices((1, 2, 3, 4), (3, 3, 3, 2))[0]
        for row in range(min(rows, max(int(height / size / 1.4), 1))):
            if row and not printed and rng.random() < 0.5:
                path, case = self._fonts.draw(rng), draw_case(rng)
                size = max(size * rng.uniform(0.5, 1.3), self._heights[0])
            count = rng.randint(2, 8) if printed else rng.choices((1, 2, 3, 4), (7, 7, 4, 2))[0]
            words = self._phrases.line(count, case, rng)
            fitting = width / (size * (_CHARACTER + tracking))
            while len(words) > 1 and len(" ".join(words)) > fitting:
                words.pop()
            fitted = max(size * min(fitting / len(" ".join(words)), 1), min(size, self._heights[0]))
            if line := layout.set_line(words, _font(path, fitted), fitted, tracking, rng):
                lines.append(line)
                sizes.append(fitted)
        if not lines:
            return None
        smallest = min(sizes)
        align = 0 if printed or rng.random() < 0.3 else 0.5
        block = layout.stacked(lines, round(smallest * log_uniform(rng, 0.15, 0.8)), align)
        shape = straight() if printed else draw_shape(block, rng)
        return Sign(block, shape, smallest, smallest * rng.uniform(0.25, 0.6))


def _font(path: Path | None, height: float) -> Font:
    return load_font(path, SMALL if height < SMALL else LARGE)


def _claim(taken: np.ndarray, sign: Sign, rng: Random) -> tuple[int, int] | None:
    """Where the sign covers nothing, in pixels. The place is marked as taken."""
    rows, columns = -(-sign.height // _CELL), -(-sign.width // _CELL)
    if rows > taken.shape[0] or columns > taken.shape[1]:
        return None
    sums = cv2.integral(taken)
    covered = sums[rows:, columns:] - sums[:-rows, columns:] - sums[rows:, :-columns]
    free = np.flatnonzero(covered + sums[:-rows, :-columns] == 0)
    if not len(free):
        return None
    # Mostly the first or last free place, which packs signs closely.
    place = rng.choice((0, -1, rng.randrange(len(free))))
    row, column = divmod(int(free[place]), covered.shape[1])
    geometry.fill(taken, sign.rim / _CELL + (column, row), 1)
    return column * _CELL, row * _CELL
