"""Backgrounds made from nothing, with clutter that is not text."""

from random import Random

import cv2
import numpy as np

from srsts_jax.data.chance import log_uniform
from srsts_jax.data.synth.paint import draw_colour, flat, mottled


def blank_ground(size: tuple[int, int], rng: Random) -> np.ndarray:
    """Paper, or the background of a window."""
    grey = rng.choice((255, 255, 255, rng.uniform(200, 255), rng.uniform(0, 50)))
    return flat(size, draw_colour(rng) if rng.random() < 0.2 else (grey, grey, grey))


def cluttered_ground(size: tuple[int, int], rng: Random) -> np.ndarray:
    image = mottled(size, draw_colour(rng), log_uniform(rng, 5, 70), rng)
    for _ in range(rng.randint(0, 12)):
        _add_clutter(image, rng)
    return image


def _add_clutter(image: np.ndarray, rng: Random) -> None:
    """One shape, or a row of them like railings, windows or studs."""
    x, y = rng.randrange(image.shape[1]), rng.randrange(image.shape[0])
    count = rng.choice((1, 1, rng.randint(3, 12)))
    width, height = (int(log_uniform(rng, 3, 40 if count > 1 else 250)) for _ in range(2))
    step = int(width * rng.uniform(1.2, 2.5)), rng.choice((0, 0, rng.randint(-height, height)))
    colour, thickness = draw_colour(rng), rng.choice((cv2.FILLED, 1, 2, 4))
    kind = rng.randrange(4)
    corners = np.array(
        [(rng.randint(0, width), rng.randint(0, height)) for _ in range(rng.randint(2, 6))]
    )
    for _ in range(count):
        if kind == 0:
            cv2.rectangle(image, (x, y), (x + width, y + height), colour, thickness)
        elif kind == 1:
            axes = width // 2, height // 2
            cv2.ellipse(image, (x, y), axes, 0, 0, 360, colour, thickness, cv2.LINE_AA)
        elif kind == 2:
            cv2.fillPoly(image, [corners + np.array([x, y])], colour, cv2.LINE_AA)
        else:
            cv2.line(image, (x, y), (x + width, y + height), colour, abs(thickness), cv2.LINE_AA)
        x, y = x + step[0], y + step[1]
