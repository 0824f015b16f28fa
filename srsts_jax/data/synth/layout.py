"""Sets lines of words flat, as a coverage mask with a ribbon for each word."""

import math
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from PIL import Image

from srsts_jax import geometry
from srsts_jax.data.chance import log_uniform
from srsts_jax.data.synth.fonts import Font, Glyph

_ALONG = np.linspace(0, 1, geometry.STATIONS, dtype=np.float32)[:, None, None]


@dataclass
class Block:
    mask: np.ndarray  # [h, w] uint8
    corners: np.ndarray  # [words, 2, 2, 2]: each word's first and last station
    texts: list[str]

    @property
    def ribbons(self) -> np.ndarray:
        first, last = self.corners[:, :1], self.corners[:, 1:]
        return first + (last - first) * _ALONG


def set_line(
    words: list[str], font: Font, height: float, tracking: float, rng: Random
) -> Block | None:
    """A line whose capitals are `height` pixels high; `tracking` is in such heights.

    Characters that the font lacks are left out, from the picture and from the texts.
    """
    capital = font.capital_height
    # A screen puts each letter on a whole pixel, and a sign writer by eye.
    uneven = capital * rng.uniform(0.02, 0.06) * (rng.random() < 0.4)
    space = capital * (log_uniform(rng, 0.24, 0.85) + 1.6 * max(tracking, 0)) + 2 * uneven
    wobble = capital * 0.06 * (rng.random() < 0.06)
    initial = rng.uniform(1.15, 1.7) if rng.random() < 0.07 else 1
    playful, wide = rng.random() < 0.03, rng.random() < 0.3
    placed: list[tuple[np.ndarray, int, int]] = []
    boxes, texts, pen = [], [], 0.0
    for word in words:
        text, glyphs = font.spelled(word)
        if not glyphs:
            continue
        start = len(placed)
        if initial > 1 and text[0].isupper():
            sunk = rng.choice((0, 0.5, 1))
            for place in (0, -1) if len(glyphs) > 3 and text.isupper() and wide else (0,):
                glyphs[place] = _enlarged(glyphs[place], initial, sunk)
        if playful and text.isalpha() and len(glyphs) > 1:  # a shaped word is one glyph
            glyphs = [_tilted(glyph, rng.gauss(0, 10)) for glyph in glyphs]
        for glyph in glyphs:
            rise = round(rng.gauss(0, wobble)) if wobble else 0
            placed.append((glyph.mask, round(pen) + glyph.left, glyph.top + rise))
            pen += glyph.advance + rng.gauss(tracking * capital, uneven)
        left, top, right, bottom = _bounds(placed[start:])
        # A lone mark gets a letter's height, but no more: some fonts float far off their baseline.
        reach = 0.6 * capital
        upper, lower = min(top, max(-reach, top - reach)), max(bottom, min(0, bottom + reach))
        boxes.append((left, upper, right, lower))
        texts.append(text)
        pen += space
    if not placed:
        return None
    if rng.random() < 0.1:
        placed += _ornaments(_bounds(placed), capital, rng)
    edges = np.array(boxes) + np.array([-1, -1, 1, 1]) * capital * rng.uniform(0.07, 0.16)
    corners = edges[:, [[[0, 1], [0, 3]], [[2, 1], [2, 3]]]]
    stretch = math.exp(rng.gauss(-0.04, 0.16 if rng.random() < 0.85 or height < 16 else 0.3))
    return _drawn(placed, corners, texts, height / capital * stretch, height / capital)


def _enlarged(glyph: Glyph, factor: float, sunk: float) -> Glyph:
    """`sunk` is the share of its added height that hangs below the baseline."""
    mask = cv2.resize(glyph.mask, None, fx=factor, fy=factor)
    top = glyph.top - round((len(mask) - len(glyph.mask)) * (1 - sunk))
    return Glyph(mask, round(glyph.left * factor), top, glyph.advance * factor)


def _tilted(glyph: Glyph, degrees: float) -> Glyph:
    mask = np.asarray(Image.fromarray(glyph.mask).rotate(degrees, Image.Resampling.BILINEAR, True))
    rise, shift = np.subtract(mask.shape, glyph.mask.shape) // 2
    return Glyph(mask, glyph.left - shift, glyph.top - rise, glyph.advance)


def _ornaments(
    bounds: tuple[int, int, int, int], capital: int, rng: Random
) -> list[tuple[np.ndarray, int, int]]:
    """What is set with a line but is not read: a rule under it, or a figure at its ends."""
    left, _, right, _ = bounds
    if rng.random() < 0.35:
        rule = np.full((max(round(capital * rng.uniform(0.04, 0.14)), 1), right - left), 255, "B")
        return [(rule, left, round(capital * rng.uniform(0.08, 0.35)))]
    side, gap = (max(round(capital * rng.uniform(low, 1.1)), 2) for low in (0.35, 0.25))
    tips, dent = rng.choice(((5, 0.4), (5, 0.4), (4, 0.3), (2, 0.8), (3, 0.5), (12, 1), (8, 0.7)))
    angles = np.arange(2 * tips) * math.pi / tips + rng.choice((0, 0, math.pi / 2))
    rim = np.stack([np.sin(angles), -np.cos(angles)], -1) * np.tile([1, dent], tips)[:, None]
    figure = np.zeros((side, side), np.uint8)
    geometry.fill(figure, (rim + 1) * side / 2, 255, smooth=True)
    ends = rng.sample((left - gap - side, right + gap), rng.choice((1, 2)))
    return [(figure, x, -(capital + side) // 2) for x in ends]


def set_column(word: str, font: Font, height: float, rng: Random) -> Block | None:
    """One word with its letters upright, each below the last."""
    letters = [font.spelled(letter) for letter in word.upper().replace(" ", "")]
    text, glyphs = "".join(text for text, _ in letters), [own[0] for _, own in letters if own]
    if not glyphs:
        return None
    pitch = font.capital_height * rng.uniform(1.12, 2.0)
    placed = [
        (glyph.mask, -glyph.mask.shape[1] // 2, round(row * pitch) + glyph.top)
        for row, glyph in enumerate(glyphs)
    ]
    margin = np.array([-1, -1, 1, 1]) * font.capital_height * 0.15
    edges = np.array([_bounds(placed)]) + margin
    corners = edges[:, [[[2, 1], [0, 1]], [[2, 3], [0, 3]]]]
    return _drawn(placed, corners, [text], *[height / font.capital_height] * 2)


def stacked(lines: list[Block], gap: int, align: float) -> Block:
    """Lines one below another; `align` is 0 for flush left and 0.5 for centred."""
    width = max(line.mask.shape[1] for line in lines)
    mask = np.zeros((sum(len(line.mask) + gap for line in lines) - gap, width), np.uint8)
    corners, top = [], 0
    for line in lines:
        left = int((width - line.mask.shape[1]) * align)
        mask[top : top + len(line.mask), left : left + line.mask.shape[1]] = line.mask
        corners.append(line.corners + np.array([left, top], np.float32))
        top += len(line.mask) + gap
    return Block(mask, np.concatenate(corners), [text for line in lines for text in line.texts])


def _bounds(placed: list[tuple[np.ndarray, int, int]]) -> tuple[int, int, int, int]:
    lefts, tops, rights, bottoms = zip(
        *((x, y, x + mask.shape[1], y + mask.shape[0]) for mask, x, y in placed), strict=True
    )
    return min(lefts), min(tops), max(rights), max(bottoms)


def _drawn(
    placed: list[tuple[np.ndarray, int, int]],
    corners: np.ndarray,
    texts: list[str],
    scale_x: float,
    scale_y: float,
) -> Block:
    left, top, right, bottom = _bounds(placed)
    canvas = np.zeros((bottom - top, right - left), np.uint8)
    for mask, x, y in placed:
        region = canvas[y - top : y - top + mask.shape[0], x - left : x - left + mask.shape[1]]
        np.maximum(region, mask, out=region)
    size = max(round((right - left) * scale_x), 1), max(round((bottom - top) * scale_y), 1)
    resized = cv2.resize(
        canvas, size, interpolation=cv2.INTER_AREA if scale_y < 0.75 else cv2.INTER_LINEAR
    )
    resized = cv2.convertScaleAbs(resized, alpha=255 / max(int(resized.max()), 1))  # thin strokes
    scale = np.array(size) / canvas.shape[::-1]
    return Block(resized, ((corners - (left, top)) * scale).astype(np.float32), texts)
