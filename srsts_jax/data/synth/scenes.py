"""Fills the free parts of a scene with synthetic signs."""

from collections.abc import Callable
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
from srsts_jax.data.synth.fonts import Font, Fonts, likeness, load_font, size_for
from srsts_jax.data.synth.other_scripts import ScriptWriter
from srsts_jax.data.synth.phrases import Phrases, draw_case
from srsts_jax.data.synth.shapes import Sign, draw_shape, straight
from srsts_jax.errors import InputError
from srsts_jax.writing import BY_LINE

_CELL = 8  # pixels in a cell of the map of taken space
_LEAST_ROOM = 0.25  # a scene is full when signs of this share of its size find no place
_SHRINK = 0.68
_TRIES = 200
_LONG = 0.14  # share of the lines, on signs wide enough, that are one long token
_ORNATE = 0.3  # a font with less likeness to plain letters is a flowing or a decorated one
_CHARACTER = 0.8  # a character's usual width, in capital heights


class Synthesizer:
    def __init__(self, config: SynthConfig, script_words: str | None = None) -> None:
        """`script_words` is a file of words for the scripts other than Latin."""
        self._config, self._script_words = config, script_words
        self._writers: dict[str | None, _LatinWriter | ScriptWriter] = {}
        for script in config.scripts or (None,):  # so that what is missing is reported at once
            self._writer(script)

    def scene(self, size: tuple[int, int], words: int, rng: Random, printed: bool = False) -> Scene:
        """A whole picture of (height, width), with about `words` words; with `printed`, a page."""
        scene = Scene(grounds.blank_ground(size, rng)) if printed else self.ground(size, rng)
        self.add_signs(scene, words, rng, printed)
        scene.image = photometric.degraded(scene.image, rng)
        return scene

    def ground(self, size: tuple[int, int], rng: Random) -> Scene:
        make = grounds.blank_ground if rng.random() < 0.45 else grounds.cluttered_ground
        return Scene(make(size, rng))

    def add_signs(self, scene: Scene, words: int, rng: Random, printed: bool = False) -> None:
        """Adds about `words` words, or as many as fit, covering no text that is there."""
        if words <= 0:
            return
        height, width = scene.image.shape[:2]
        taken = np.zeros((height // _CELL, width // _CELL), np.uint8)
        for polygon in geometry.outline(scene.ribbons) / _CELL:
            geometry.fill(taken, polygon, 1)
        taken = cv2.dilate(taken, np.ones((3, 3), np.uint8))
        printed |= not np.ptp(scene.image[::16, ::16], axis=(0, 1)).any() and rng.random() < 0.7
        (low, high), scripts = self._config.heights, self._config.scripts
        # The first sign may be as large as the scene allows; each failure shrinks the later ones.
        first = log_uniform(rng, high, max(high, height / 2)) if rng.random() < 0.2 else 0
        room = 1.0
        while words > 0 and room > _LEAST_ROOM:
            tallest = max(low, high * room * (0.6 if printed else 1))
            size = first or log_uniform(rng, low * (0.8 if printed else 1), tallest)
            first = 0
            script = rng.choice(scripts) if scripts else None
            sign = self._sign(
                script, size, (width * 0.85 * room, height * 0.6 * room), printed, rng
            )
            corner = _claim(taken, sign, rng) if sign else None
            if sign and not corner and sign.size * _SHRINK > low:
                sign = sign.scaled(_SHRINK)
                corner = _claim(taken, sign, rng)
            if sign is None or corner is None:
                room *= 0.75
                continue
            _paint(scene, sign, corner, script, printed, rng)
            words -= len(sign.block.texts)

    def lone_word(self, script: str, rng: Random) -> Scene:
        """A small picture of one word, or of one line in a script that is labelled by line."""
        writer = self._writer(script)
        for _ in range(_TRIES):
            size, typeface = log_uniform(rng, *self._config.heights), writer.typeface(rng)
            text = writer.line(rng.choice((1, 2)), draw_case(rng), rng)[0]
            font = writer.font(typeface, size)
            if script in BY_LINE and rng.random() < 0.06:
                block = layout.set_column(text, font, size, rng)
            else:
                block = layout.set_line([text], font, size, rng.uniform(-0.03, 0.15), rng)
            if block:
                sign = Sign(block, draw_shape(block, rng, bent=False), size, size / 2)
                scene = self.ground((sign.height, sign.width), rng)
                _paint(scene, sign, (0, 0), script, False, rng)
                scene.image = photometric.degraded(scene.image, rng)
                return scene
        raise InputError(f"the fonts lack letters of nearly every {script} word")

    def _writer(self, script: str | None) -> _LatinWriter | ScriptWriter:
        if script not in self._writers:
            config = self._config
            self._writers[script] = (
                _LatinWriter(config)
                if script in (None, "Latin")
                else ScriptWriter(str(script), config.script_fonts, self._script_words)
            )
        return self._writers[script]

    def _sign(
        self, script: str | None, size: float, room: tuple[float, float], printed: bool, rng: Random
    ) -> Sign | None:
        """Its capitals are about `size` high, and its text at most about (width, height) `room`."""
        writer, (width, height), low = self._writer(script), room, self._config.heights[0]
        bent, latin = not self._config.straight, isinstance(writer, _LatinWriter)
        typeface, case = writer.typeface(rng), draw_case(rng)
        if printed and latin:  # the plainest of three
            typeface = max(typeface, writer.typeface(rng), writer.typeface(rng), key=likeness)
        if not printed and rng.random() < (0.11 if latin else 0.04 * (script in BY_LINE)):
            word = writer.line(1, case, rng)[0][:10]
            size = max(min(size, height / len(word)), low)
            block = layout.set_column(word, writer.font(typeface, size), size, rng)
            return Sign(block, draw_shape(block, rng, bent), size, size * 0.4) if block else None
        tracking = rng.choices(
            (rng.uniform(-0.07, 0.07), rng.uniform(0.05, 0.3), rng.uniform(0.3, 0.8)), (75, 20, 5)
        )[0]
        if printed or not latin:
            tracking, case = min(max(tracking, -0.03), 0.03), rng.choice((case, str.lower))
        lines, sizes, prose = [], [], printed and rng.random() < 0.6
        rows = rng.randint(1, 8) if printed else rng.choices((1, 2, 3, 4), (3, 3, 3, 2))[0]
        for row in range(min(rows, max(int(height / size / 1.4), 1))):
            if row and not printed and rng.random() < 0.5:
                typeface, case = writer.typeface(rng), draw_case(rng)
                size = max(size * rng.uniform(0.5, 1.3), low)
            count = rng.randint(2, 8) if printed else rng.choices((1, 2, 3, 4), (7, 7, 4, 2))[0]
            words = writer.line(count, case, rng)
            if isinstance(writer, _LatinWriter) and prose:
                words = writer.prose(8, case, rng)
            elif isinstance(writer, _LatinWriter):
                words = writer.as_on_signs(words, typeface, case, width / low, rng)
            fitting = width / (size * (_CHARACTER + tracking))
            while len(words) > 1 and len(" ".join(words)) > fitting:
                words.pop()
            if script in BY_LINE:
                words = [words[0][: max(int(width / size), 2)].strip()]
            fitted = max(size * min(fitting / len(" ".join(words)), 1), min(size, low))
            if line := layout.set_line(words, writer.font(typeface, fitted), fitted, tracking, rng):
                lines.append(line)
                sizes.append(fitted)
        if not lines:
            return None
        smallest = min(sizes)
        align = 0 if printed or rng.random() < 0.3 else 0.5
        block = layout.stacked(lines, round(smallest * log_uniform(rng, 0.15, 0.8)), align)
        shape = straight() if printed else draw_shape(block, rng, bent)
        return Sign(block, shape, smallest, smallest * rng.uniform(0.25, 0.6))


class _LatinWriter:
    def __init__(self, config: SynthConfig) -> None:
        self.typeface = Fonts(config.fonts).draw
        self._phrases = Phrases(config.words, config.words_only)
        self.line, self.prose = self._phrases.line, self._phrases.prose

    def as_on_signs(
        self,
        words: list[str],
        typeface: Path | None,
        case: Callable[[str], str],
        room: float,
        rng: Random,
    ) -> list[str]:
        """Where `room`, in capital heights, allows, a line may be one long token. And ornate
        typefaces are less often set in capitals.
        """
        if room > 22 and rng.random() < _LONG:
            words = [self._phrases.long_token(case, rng)]
        if likeness(typeface) < _ORNATE and rng.random() < 0.6:
            return [word.capitalize() if word.isupper() else word for word in words]
        return words

    def font(self, typeface: Path | None, height: float) -> Font:
        return load_font(typeface, size_for(height))


def _paint(
    scene: Scene,
    sign: Sign,
    corner: tuple[int, int],
    script: str | None,
    printed: bool,
    rng: Random,
) -> None:
    left, top = corner
    patch = scene.image[top : top + sign.height, left : left + sign.width]
    if printed:
        paint.paint_print(patch, sign.mask(), sign.size, rng)
    else:
        paint.paint_sign(patch, sign.mask(), sign.rim, sign.size, rng)
    scene.add(
        sign.ribbons() + corner, [Transcript(text, script=script) for text in sign.block.texts]
    )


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
