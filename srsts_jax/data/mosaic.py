"""Training images packed with words: panels of real photos and of synthetic signs."""

import math
from random import Random

import cv2
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.training import MosaicConfig
from srsts_jax.data import photometric
from srsts_jax.data.chance import log_uniform
from srsts_jax.data.photos import Photos
from srsts_jax.data.scene import Scene
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.data.warp import affine, rotation, warped

Panel = tuple[int, int, int, int]  # left, top, width, height
_NARROWEST = 128
_LOWEST_LEGIBLE = 12  # pixels in a word's height
_SIGNS_BESIDE_REAL = 0.45  # share of the real panels whose free space also gets signs
_PAGES = 0.2  # times `synthetic`: the share of images that are all print, for its long lines


def mosaic(
    photos: Photos,
    synthesizer: Synthesizer,
    config: MosaicConfig,
    size: tuple[int, int],
    synthetic: float,
    words: int,
    rng: Random,
) -> Scene:
    """`synthetic` is the share of panels that get signs; they aim at `words` words in all."""
    if rng.random() < _PAGES * synthetic:
        return synthesizer.scene(size, 2 * words, rng, printed=True)
    panels = _panels(size, rng)
    rng.shuffle(panels)
    signed = math.floor(len(panels) * synthetic + rng.random())
    scene = Scene(np.empty((*size, 3), np.uint8))
    for remaining, (left, top, width, height) in zip(
        range(len(panels), 0, -1), panels, strict=True
    ):
        wanted = max(words - len(scene.readable), 4) // remaining
        if remaining > signed:
            panel = _around_a_word(photos.draw(rng), config, (height, width), rng)
            wanted = wanted if synthetic and rng.random() < _SIGNS_BESIDE_REAL else 0
        else:
            on_photo = photos and rng.random() < 0.55
            panel = (
                _anywhere(photos.draw(rng), (height, width), rng)
                if on_photo
                else synthesizer.ground((height, width), rng)
            )
        synthesizer.add_signs(panel, wanted, rng)
        panel.image = photometric.degraded(panel.image, rng)
        scene.paste(panel, left, top)
    return scene


def _panels(size: tuple[int, int], rng: Random) -> list[Panel]:
    panels = [(0, 0, size[1], size[0])]
    for _ in range(rng.choices(range(5), (3, 2, 3, 4, 2))[0]):
        left, top, width, height = max(panels, key=lambda panel: panel[2] * panel[3])
        side_by_side = width > height * rng.uniform(1.0, 2.0)
        span = width if side_by_side else height
        if span < 2 * _NARROWEST:
            break
        panels.remove((left, top, width, height))
        cut = round(span * rng.uniform(0.35, 0.65))
        if side_by_side:
            panels += [(left, top, cut, height), (left + cut, top, width - cut, height)]
        else:
            panels += [(left, top, width, cut), (left, top + cut, width, height - cut)]
    return panels


def _around_a_word(photo: Scene, config: MosaicConfig, size: tuple[int, int], rng: Random) -> Scene:
    if not len(photo.readable) or rng.random() < 0.06:
        return _anywhere(photo, size, rng)
    word = photo.ribbons[rng.choice(photo.readable.tolist())]
    extent = np.array(size[::-1])
    linear = _distortion(rng)
    if rng.random() < 0.55:
        scale = log_uniform(rng, *config.heights) / geometry.height(word)
    else:  # near the scale at which the photo would be spotted
        scale = log_uniform(rng, 450, 1300) / math.sqrt(photo.image.size / 3)
        scale = max(scale, config.heights[0] / geometry.height(word))
    scale = max(scale, *(0.8 * extent / photo.image.shape[1::-1]))  # little padding
    points = word.reshape(-1, 2) @ linear.T
    span = np.maximum(np.ptp(points, axis=0), 1)
    scale = min(scale, 3.0, *(0.96 * extent / span))
    slack = (extent - span * scale) * (rng.triangular(), rng.triangular())
    offset = slack - points.min(0) * scale
    return _view(photo, np.column_stack([linear * scale, offset]), size, rng)


def _anywhere(photo: Scene, size: tuple[int, int], rng: Random) -> Scene:
    extent, whole = np.array(size[::-1]), np.array(photo.image.shape[1::-1])
    scale = max(log_uniform(rng, 0.6, 2.2), *(extent / whole))
    centre = whole / 2 + (whole - extent / scale) * (rng.random() - 0.5, rng.random() - 0.5)
    return _view(photo, affine(_distortion(rng) * scale, centre, extent / 2), size, rng)


def _distortion(rng: Random) -> np.ndarray:
    degrees = rng.choices(
        (rng.gauss(0, 4), rng.uniform(-35, 35), rng.uniform(-100, 100), rng.uniform(-180, 180)),
        (55, 31, 9, 5),
    )[0]
    stretch = math.exp(rng.gauss(0, 0.11))
    return rotation(degrees) @ np.array([[stretch, rng.gauss(0, 0.13)], [0, 1 / stretch]])


def _view(photo: Scene, matrix: np.ndarray, size: tuple[int, int], rng: Random) -> Scene:
    ground = photo.image[rng.randrange(photo.image.shape[0]), rng.randrange(photo.image.shape[1])]
    panel = warped(photo, matrix, size, tuple(ground.tolist()))
    lowest = geometry.height(panel.ribbons[panel.readable]).min(initial=60)
    spare = lowest / max(math.sqrt(abs(np.linalg.det(matrix[:, :2]))), 1) / _LOWEST_LEGIBLE
    if spare > 1.3 and rng.random() < 0.25:
        panel.image = photometric.coarsened(panel.image, rng.uniform(1.3, min(spare, 4)), rng)
    else:
        panel.image = photometric.refocused(panel.image, rng)
    if rng.random() < 0.2:
        panel.image = photometric.shaded(panel.image, rng)
    if rng.random() < 0.8:
        panel.image = photometric.jittered(panel.image, rng, rng.choice((0.1, 0.3, 0.5)))
    if rng.random() < 0.15:
        panel.image = cv2.bitwise_not(panel.image)
    return panel
