"""Draws words on their photo."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from srsts_jax.words import ScriptWord, Word

_OUTLINE, _POINTS, _ANCHOR = (0, 230, 110), (255, 225, 0), (255, 40, 40)


def draw_words(image: np.ndarray, words: Sequence[Word | ScriptWord]) -> Image.Image:
    """Outlines in green, sampled points in yellow, anchors in red, and labels above their words."""
    picture = Image.fromarray(image).copy()
    pen = ImageDraw.Draw(picture, "RGBA")
    unit = max(math.sqrt(picture.width * picture.height) / 700, 1)
    for word in words:
        pen.line([*word.polygon, word.polygon[0]], _OUTLINE, round(1.5 * unit), joint="curve")
        if isinstance(word, Word):
            for point in word.points:
                pen.circle(point, 0.6 * unit, _POINTS)
            pen.circle(word.anchor, 2.5 * unit, _ANCHOR)
    font = ImageFont.load_default(round(13 * unit))
    for word in words:
        x, y = min(word.polygon, key=lambda point: point[1] + 0.2 * point[0])
        x = max(min(x, picture.width - pen.textlength(word.label, font)), 0)
        place = x, max(y, 16 * unit)
        pen.rectangle(pen.textbbox(place, word.label, font, "ld", stroke_width=2), (0, 0, 0, 190))
        pen.text(place, word.label, "white", font, "ld")
    return picture
