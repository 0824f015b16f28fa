"""Bends a flat block of text, turns it and puts it in perspective."""

import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from srsts_jax import geometry
from srsts_jax.data.chance import log_uniform
from srsts_jax.data.synth.layout import Block
from srsts_jax.data.warp import rotation

_GRID = 4  # bends are computed at every fourth pixel
_RIM = np.linspace(0, 1, 12)


@dataclass(frozen=True)
class Shape:
    """Takes points, measured from the middle of a block, through a bend and then a homography."""

    matrix: np.ndarray  # [3, 3]
    radius: float = 0.0  # of an arc: positive arches upwards, 0 is straight
    wave: tuple[float, float, float] = (0.0, 0.0, 0.0)  # amplitude, frequency, phase
    bulge: float = 0.0  # the share by which letters grow and shrink in step with the wave

    def forward(self, points: np.ndarray) -> np.ndarray:
        x, y = points[..., 0], points[..., 1]
        if self.radius:
            angle, distance = x / self.radius, self.radius - y
            points = np.stack(
                [distance * np.sin(angle), self.radius - distance * np.cos(angle)], -1
            )
        elif self.wave[1]:
            swell = self._swell(x)
            points = np.stack([x, y + (self.wave[0] + self.bulge * y) * swell], -1)
        return geometry.transformed(points, self.matrix)

    def backward(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        u, v, w = (a * x + b * y + c for a, b, c in np.linalg.inv(self.matrix).tolist())
        x, y = u / w, v / w
        if self.radius:
            sign = math.copysign(1, self.radius)
            angle = np.arctan2(x * sign, (self.radius - y) * sign)
            return angle * self.radius, self.radius - sign * np.hypot(x, self.radius - y)
        if not self.wave[1]:
            return x, y
        swell = self._swell(x)
        return x, (y - self.wave[0] * swell) / (1 + self.bulge * swell)

    def _swell(self, x: np.ndarray) -> np.ndarray:
        _, frequency, phase = self.wave
        return np.sin(frequency * x + phase)


class Sign:
    """A block in a shape. Its coordinates run from the corner of the patch that it will cover."""

    def __init__(self, block: Block, shape: Shape, size: float, margin: float) -> None:
        """The smallest capitals are `size` high; the board reaches `margin` past the text."""
        self.block, self.size, self._shape, self._margin = block, size, shape, margin
        self._middle = np.array(block.mask.shape[::-1]) / 2
        x, y = self._middle + margin
        along = (2 * _RIM - 1) * x
        rim = np.stack([np.concatenate([along, along[::-1]]), np.repeat([-y, y], len(_RIM))], -1)
        rim = shape.forward(rim)
        self._corner = np.floor(rim.min(0)) - 1
        self.rim = rim - self._corner
        self.width, self.height = ((self.rim.max(0) // _GRID + 1) * _GRID).astype(int).tolist()

    def scaled(self, factor: float) -> Sign:
        shape = replace(self._shape, matrix=np.diag([factor, factor, 1]) @ self._shape.matrix)
        return Sign(self.block, shape, self.size * factor, self._margin)

    def ribbons(self) -> np.ndarray:
        return self._shape.forward(self.block.ribbons - self._middle) - self._corner

    def mask(self) -> np.ndarray:
        # One cell of the grid lies beyond each edge, so that enlarging it never extrapolates.
        x, y = (
            ((np.arange(-1, side // _GRID + 1) + 0.5) * _GRID + start).astype(np.float32)
            for side, start in zip((self.width, self.height), self._corner, strict=True)
        )
        maps = (
            cv2.resize(coarse + float(middle - 0.5), None, fx=_GRID, fy=_GRID)
            for coarse, middle in zip(
                self._shape.backward(x, y[:, None]), self._middle, strict=True
            )
        )
        map_x, map_y = (fine[_GRID:-_GRID, _GRID:-_GRID] for fine in maps)
        return cv2.remap(self.block.mask, map_x, map_y, cv2.INTER_LINEAR)


def straight() -> Shape:
    return Shape(np.eye(3))


def draw_shape(block: Block, rng: Random, bent: bool = True) -> Shape:
    """Without `bent`, it stays straight, and is seldom turned far."""
    height, width = block.mask.shape
    degrees = rng.choices(
        (
            rng.gauss(0, 3),
            rng.gauss(0, 18),
            rng.uniform(-100, 100),
            rng.choice((-90, 90, 180)) + rng.gauss(0, 4),
            rng.uniform(-180, 180),
        ),
        (46, 32, 11, 7, 4) if bent else (70, 26, 2, 2, 0),
    )[0]
    if height > 2 * width:  # a column stays about upright
        degrees = rng.gauss(0, 7)
    matrix = np.eye(3)
    slant = rng.gauss(0, 0.17) * (rng.random() < 0.4)
    matrix[:2, :2] = rotation(degrees) @ np.array([[1, slant], [0, 1]])
    if rng.random() < 0.35:  # seen from one side
        view = np.eye(3)
        view[0, 0], view[1, 0] = rng.uniform(0.6, 1), rng.gauss(0, 0.2)
        view[2, :2] = np.array([rng.uniform(-0.45, 0.45), rng.uniform(-0.2, 0.2)])
        view[2, :2] /= max(width, height) + height
        matrix = matrix @ view
    bend = rng.random() if bent and width > 1.8 * height else 1
    if bend < 0.33:
        radius = max(width / log_uniform(rng, 0.5, 3.6), 1.5 * height)
        return Shape(matrix, radius=radius if rng.random() < 0.62 else -radius)
    if bend < 0.42:
        frequency = rng.uniform(2, 7) / width
        return Shape(
            matrix, wave=(rng.uniform(0.12, 0.5) / frequency, frequency, rng.uniform(0, 7))
        )
    if bend < 0.48:  # an arch of upright letters, or letters that swell or taper
        frequency, bulge = rng.uniform(2, 4) / width, rng.uniform(-0.33, 0.33)
        amplitude = rng.choice((0, rng.uniform(-0.6, 0.6) / frequency))
        return Shape(matrix, 0, (amplitude, frequency, rng.choice((0, 1, 1)) * math.pi / 2), bulge)
    return Shape(matrix)
