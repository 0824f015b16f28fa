"""Paints a sign onto a patch of an image, keeping its letters distinct from what is behind them."""

import colorsys
import math
from random import Random

import cv2
import numpy as np

from srsts_jax import geometry
from srsts_jax.data.chance import array_rng, log_uniform
from srsts_jax.data.photometric import blurred, coarsened

Colour = tuple[float, float, float]


def draw_colour(rng: Random) -> Colour:
    saturation = rng.choice((0.05, 0.3, 1.0, 1.0)) * math.sqrt(rng.random())
    red, green, blue = colorsys.hsv_to_rgb(
        rng.random(), saturation, 255 * rng.betavariate(0.9, 0.6)
    )
    return red, green, blue


def _luma(colour: Colour) -> float:
    return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]


def contrasting(colour: Colour, gap: float, rng: Random) -> Colour:
    """A colour at least `gap` lighter or darker, or else black or white."""
    for _ in range(8):
        other = draw_colour(rng)
        if abs(_luma(other) - _luma(colour)) >= gap:
            return other
    return (0, 0, 0) if _luma(colour) > 127 else (255, 255, 255)


def flat(shape: tuple[int, ...], colour: Colour) -> np.ndarray:
    layer = np.empty((shape[0], shape[1], 3), np.uint8)
    return cv2.rectangle(layer, (0, 0), (shape[1], shape[0]), colour, cv2.FILLED)


def mottled(shape: tuple[int, ...], colour: Colour, spread: float, rng: Random) -> np.ndarray:
    """The colour, varied by up to `spread` as by uneven light or a rough surface."""
    rows, columns = rng.choice(((2, 1), (3, 1), (2, 2), (2, 6), (5, 12), (14, 40), (30, 3)))
    noise = np.frombuffer(rng.randbytes(rows * columns * 4), np.int8).reshape(rows, columns, 4)
    cells = (noise[..., :1] + noise[..., 1:] * rng.choice((0.1, 0.1, 0.8))) * (
        spread / 128
    ) + colour
    return cv2.resize(cells.clip(0, 255).astype(np.uint8), (shape[1], shape[0]))


def _over(patch: np.ndarray, layer: np.ndarray, coverage: np.ndarray, opacity: float = 1) -> None:
    weight = coverage * np.float32(opacity / 255)
    patch[:] = cv2.blendLinear(layer, patch, weight, 1 - weight)


def _grown(mask: np.ndarray, radius: float) -> np.ndarray:
    side = 2 * max(round(radius), 1) + 1
    return cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))


def _shrunk(mask: np.ndarray, radius: float) -> np.ndarray:
    return cv2.bitwise_not(_grown(cv2.bitwise_not(mask), radius))


def _in_pieces(mask: np.ndarray, stroke: float, rng: Random) -> np.ndarray:
    """As on a display of lamps, on slats or through a stencil."""
    pitch = max(stroke * rng.uniform(0.6, 1.3), 3)
    rows, columns = (np.cos(np.arange(side) * 2 * math.pi / pitch) + 0.8 for side in mask.shape)
    lit = np.outer(rows.clip(0, 1), columns.clip(rng.choice((0, 0, 1)), 1))
    return (mask * lit).astype(np.uint8)


def _shifted(mask: np.ndarray, x: float, y: float) -> np.ndarray:
    return cv2.warpAffine(mask, np.array([[1, 0, x], [0, 1, y]], float), mask.shape[::-1])


def paint_print(patch: np.ndarray, mask: np.ndarray, size: float, rng: Random) -> None:
    """Clean text in one colour, as on a page or a screen, whose capitals are `size` high."""
    if size > 13 and rng.random() < 0.55:  # small print, as a closer look enlarges it
        share = max(rng.uniform(8, 13) / size, 0.36)
        small = [math.ceil(side * share) for side in mask.shape[::-1]]
        mask = cv2.resize(cv2.resize(mask, small, interpolation=cv2.INTER_AREA), mask.shape[::-1])
    _over(patch, flat(patch.shape, contrasting(cv2.mean(patch)[:3], 110, rng)), mask)


def paint_sign(
    patch: np.ndarray, mask: np.ndarray, rim: np.ndarray, size: float, rng: Random
) -> None:
    """`rim` is the polygon of the sign's board, and `size` the height of its smallest capitals."""
    stroke = _stroke_width(mask)
    ground, clutter = _board(patch, rim, size, stroke, rng)
    gap = min(max(log_uniform(rng, 28, 140), 2.4 * clutter, 90 / stroke), 130)
    ink = contrasting(ground, gap, rng)
    gap = abs(_luma(ink) - _luma(ground))

    effect = rng.random() if size > 12 and stroke > 1.6 else 1
    if effect < 0.13:  # an outline, which may carry all the contrast
        edge = contrasting(ink, 70, rng)
        if rng.random() < 0.35:
            edge, ink = ink, ground if size > 22 and rng.random() < 0.5 else edge
        _over(patch, flat(patch.shape, edge), _grown(mask, size * rng.uniform(0.03, 0.11)))
    elif effect < 0.29:  # a shadow, or the sides of raised letters
        x, y = (size * rng.uniform(-0.11, 0.11) for _ in range(2))
        shadow = _shifted(mask, x, y)
        if rng.random() < 0.5:
            shadow = np.maximum(shadow, _shifted(mask, x / 2, y / 2))
        else:
            shadow = cv2.blur(shadow, (int(size * 0.12) + 1,) * 2)
        _over(patch, flat(patch.shape, contrasting(ink, 70, rng)), shadow, rng.uniform(0.5, 1))
    elif effect < 0.34:  # a glow
        glow = cv2.blur(_grown(mask, size * 0.04), (int(size * rng.uniform(0.2, 0.5)),) * 2)
        _over(patch, mottled(patch.shape, ink, 70, rng), glow, rng.uniform(0.4, 0.8))
    elif effect < 0.38:  # carved or embossed: lit on one side and dark on the other
        x, y = (max(size * 0.04, 1) * rng.choice((-1, 1)) for _ in range(2))
        _over(patch, flat(patch.shape, (255, 255, 255)), _shifted(mask, x, y), 0.7)
        _over(patch, flat(patch.shape, (0, 0, 0)), _shifted(mask, -x, -y), 0.7)
        ink = ground if size > 20 else ink
    elif effect < 0.44 and size > 24:
        mask = _grown(mask, size * 0.025)
    elif effect < 0.49 and size > 18:  # solid letters, seen from one side
        angle, sides = rng.uniform(0, 2 * math.pi), mask
        for depth in np.array([1, 2, 4]) * size * rng.uniform(0.012, 0.035):
            step = _shifted(sides, depth * math.cos(angle), depth * math.sin(angle))
            sides = np.maximum(sides, step)
        _over(patch, mottled(patch.shape, contrasting(ink, 60, rng), 40, rng), sides)
    elif effect < 0.52 and size > 22:  # neon: a tube around each stroke, in its own light
        if stroke > 4:
            mask = cv2.subtract(_grown(mask, size * 0.02), _shrunk(mask, size * 0.025))
        _over(patch, flat(patch.shape, draw_colour(rng)), cv2.blur(mask, (int(size * 0.25),) * 2))
    elif effect < 0.55 and size > 20 and stroke > 3:
        mask = _in_pieces(mask, stroke, rng)

    if stroke > 2.5 and rng.random() < 0.08:  # worn
        wear = mottled(patch.shape, (230, 230, 230), 170, rng)[..., 0]
        mask = cv2.multiply(mask, wear, scale=1 / 255)
    even = rng.random() < 0.6
    _over(
        patch, flat(patch.shape, ink) if even else mottled(patch.shape, ink, gap * 0.55, rng), mask
    )
    if size > 14 and rng.random() < 0.06:  # some letters in another colour
        count, letters = cv2.connectedComponents((mask > 60).astype(np.uint8))
        chosen = np.frombuffer(rng.randbytes(count), np.uint8) * (np.arange(count) > 0) > 140
        _over(
            patch,
            flat(patch.shape, contrasting(ground, gap * 0.7, rng)),
            mask * chosen[np.asarray(letters, int)],
        )
    if size > 22 and rng.random() < 0.05:  # a line inside each stroke
        inner = _shrunk(mask, size * rng.uniform(0.04, 0.07))
        _over(patch, flat(patch.shape, draw_colour(rng)), inner)
    _weather(patch, size, stroke, rng)


def _stroke_width(mask: np.ndarray) -> float:
    """In pixels: about twice the ink's area over its perimeter."""
    edges = cv2.norm(mask[1:], mask[:-1], cv2.NORM_L1) + cv2.norm(
        mask[:, 1:], mask[:, :-1], cv2.NORM_L1
    )
    return (2.4 * cv2.norm(mask, cv2.NORM_L1) + 1) / (edges + 1)


def _board(
    patch: np.ndarray, rim: np.ndarray, size: float, stroke: float, rng: Random
) -> tuple[Colour, float]:
    """Calms or covers what is behind the text; gives its colour and its remaining deviation."""
    mean, deviation = cv2.meanStdDev(patch)
    ground, clutter = tuple(mean[:, 0].tolist()), float(deviation.mean())
    if clutter < min(28 + 2 * stroke, 42) and rng.random() < 0.7:
        return ground, clutter
    board = np.zeros(patch.shape[:2], np.uint8)
    geometry.fill(board, rim, 255, smooth=True)
    if rng.random() < 0.4:
        opacity = max(1 - rng.uniform(5, 26) / (clutter + 1), 0.1)
        _over(patch, flat(patch.shape, ground), cv2.blur(board, (int(size / 4) + 1,) * 2), opacity)
        return ground, clutter * (1 - opacity)
    ground, spread = draw_colour(rng), log_uniform(rng, 3, 40)
    _over(patch, mottled(patch.shape, ground, spread, rng), board)
    if rng.random() < 0.35:
        edges = rim.astype(np.int32).reshape(rng.choice((1, 2)), -1, 2)
        thickness = max(round(size * rng.uniform(0.03, 0.12)), 1)
        cv2.polylines(patch, list(edges), len(edges) == 1, draw_colour(rng), thickness, cv2.LINE_AA)
    return ground, spread / 2


def _weather(patch: np.ndarray, size: float, stroke: float, rng: Random) -> None:
    height, width = patch.shape[:2]
    if size > 14 and rng.random() < 0.07:  # a wire or a scratch in front
        ends = [(rng.randrange(width), rng.randrange(height)) for _ in range(2)]
        thickness = max(round(size * rng.uniform(0.02, 0.09)), 1)
        cv2.line(patch, ends[0], ends[1], draw_colour(rng), thickness, cv2.LINE_AA)
    if size > 16 and stroke > 2 and rng.random() < 0.1:  # wood, brick or cloth
        cells = (max(round(side / size * log_uniform(rng, 1, 9)), 2) for side in (height, width))
        grain = array_rng(rng).normal(1, rng.uniform(0.06, 0.22), tuple(cells))
        patch[:] = (patch * cv2.resize(grain, (width, height))[..., None]).clip(0, 255)
    if rng.random() < 0.15:  # glare or shade
        light = mottled(patch.shape, (rng.choice((20, 235)),) * 3, 120, rng)
        share = rng.uniform(0.1, 0.35)
        patch[:] = cv2.addWeighted(patch, 1 - share, light, share, 0)
    if size > 18 and rng.random() < 0.05:  # a leaf, a lamp or a sticker in front
        axes = [round(size * rng.uniform(0.1, most)) for most in (0.25, 0.6)]
        centre = round(width * rng.triangular()), round(height * rng.triangular())
        cv2.ellipse(patch, centre, axes, rng.uniform(0, 180), 0, 360, draw_colour(rng), cv2.FILLED)
    focus, spare = rng.random(), min(size / 8, stroke * 1.1)
    if focus < 0.42:
        patch[:] = blurred(patch, min(size * rng.uniform(0.015, 0.09), 0.6 * stroke, 3.5), rng)
    elif focus < 0.6 and spare > 1.3:  # far from the camera
        patch[:] = coarsened(patch, rng.uniform(max(1.3, spare / 2), spare), rng)
