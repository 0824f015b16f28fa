"""Brings a photo to one of a few sizes, so that few programs are ever compiled."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from srsts_jax.config.model import DecodingConfig

_SIDES = (128, 256, 384, 512, 640, 768, 1024, 1280, 1536, 2048, 2560, 3072, 4096)


@dataclass(frozen=True)
class Canvas:
    pixels: np.ndarray  # the resized photo at the top left, then padding
    scale: np.ndarray  # (x, y): canvas pixels to a photo pixel
    extent: np.ndarray  # (width, height) of the part that the photo covers

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return np.clip(points, 0, self.extent) / self.scale


def to_canvas(image: np.ndarray, config: DecodingConfig, share: float = 1.0) -> Canvas:
    size = np.array(image.shape[1::-1])
    measure = {"mean": math.sqrt(size.prod()), "short": size.min(), "long": size.max()}[
        config.measure
    ]
    scale = min(share * np.clip(measure, *config.size) / measure, _SIDES[-1] / size.max())
    extent = np.maximum(np.rint(size * scale).astype(int), 1)
    sides = _SIDES if config.pad_to is None else range(0, _SIDES[-1] + config.pad_to, config.pad_to)
    width, height = (next(side for side in sides if side >= wanted) for wanted in extent)
    while min(image.shape[1::-1] / extent) >= 2:  # much quicker than a fractional area filter
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    resized = cv2.resize(image, extent.tolist())
    padding = 0, height - extent[1], 0, width - extent[0]
    return Canvas(cv2.copyMakeBorder(resized, *padding, cv2.BORDER_CONSTANT), extent / size, extent)
