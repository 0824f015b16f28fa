"""Changes of colour and of image quality, which leave the words where they are."""

import math
from functools import cache
from random import Random

import cv2
import numpy as np

from srsts_jax.data.chance import array_rng, log_uniform

LUMA = np.array([0.299, 0.587, 0.114])
_NOISE_SIDE = 1024


def jittered(image: np.ndarray, rng: Random, strength: float = 0.5) -> np.ndarray:
    """Brightness, contrast, saturation and hue, applied as one matrix."""
    brightness, contrast, saturation = (1 + rng.uniform(-strength, strength) for _ in range(3))
    hue = rng.uniform(-strength, strength) * 2 * math.pi
    turn = cv2.Rodrigues(np.full(3, hue / math.sqrt(3)))[0]
    grey = np.tile(LUMA, (3, 1))
    linear = grey + saturation * (np.eye(3) - grey) @ turn
    offset = np.full(3, (1 - contrast) * image[::8, ::8].mean())
    return cv2.transform(image, brightness * np.column_stack([contrast * linear, offset]))


def blurred(image: np.ndarray, sigma: float, rng: Random) -> np.ndarray:
    """Defocus or camera shake, of about `sigma` pixels."""
    if sigma < 0.3:
        return image
    if sigma < 0.6 or sigma > 2.5 or rng.random() < 0.6:
        side = 2 * math.ceil(2 * sigma) + 1
        return cv2.GaussianBlur(image, (side, side), sigma)
    radius = round(2 * sigma)
    angle = rng.gauss(0, 0.8)
    dx, dy = round(radius * math.cos(angle)), round(radius * math.sin(angle))
    kernel = np.zeros((2 * abs(dy) + 1, 2 * abs(dx) + 1), np.float32)
    cv2.line(kernel, (abs(dx) - dx, abs(dy) - dy), (abs(dx) + dx, abs(dy) + dy), 1.0)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def sharpened(image: np.ndarray, radius: int = 1) -> np.ndarray:
    return cv2.addWeighted(image, 1.8, cv2.blur(image, (2 * radius + 1,) * 2), -0.8, 0)


def coarsened(image: np.ndarray, factor: float, rng: Random) -> np.ndarray:
    """As if taken with `factor` times fewer pixels each way, and then enlarged."""
    size = image.shape[1::-1]
    small = [max(round(side / factor), 1) for side in size]
    image = degraded(cv2.resize(cv2.blur(image, (int(factor) | 1,) * 2), small), rng)
    return cv2.resize(sharpened(image) if rng.random() < 0.3 else image, size)


def shaded(image: np.ndarray, rng: Random) -> np.ndarray:
    """Under uneven light, or with shadows across it."""
    cells = rng.randint(2, 12), rng.randint(2, 12)
    light = array_rng(rng).integers(rng.randint(50, 120), 190, cells, np.uint8)
    light = cv2.cvtColor(cv2.resize(light, image.shape[1::-1]), cv2.COLOR_GRAY2RGB)
    return cv2.multiply(image, light, scale=1 / 140)


def refocused(image: np.ndarray, rng: Random) -> np.ndarray:
    """Sometimes blurred, sometimes sharpened."""
    choice = rng.random()
    if choice < 0.25:
        return blurred(image, rng.uniform(0.4, 1.1), rng)
    if choice < 0.32:
        return sharpened(image)
    return image


def degraded(image: np.ndarray, rng: Random) -> np.ndarray:
    """Sometimes noisy, sometimes compressed."""
    height, width = image.shape[:2]
    if rng.random() < 0.45 and max(height, width) <= _NOISE_SIDE:
        top, left = rng.randint(0, _NOISE_SIDE - height), rng.randint(0, _NOISE_SIDE - width)
        noise = _noise(rng.random() < 0.5)[top : top + height, left : left + width]
        gain = log_uniform(rng, 1.5, 9) / 32
        image = cv2.addWeighted(image, 1, noise, gain, -128 * gain)
    if rng.random() < 0.3:
        encoded = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 85)))[1]
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return image


@cache
def _noise(coarse: bool) -> np.ndarray:
    """Mean 128, deviation 32."""
    noise = np.random.default_rng(0).standard_normal((_NOISE_SIDE, _NOISE_SIDE, 3), np.float32)
    if coarse:
        noise = np.asarray(cv2.GaussianBlur(noise + noise[..., :1], (0, 0), 0.8), np.float32)
    return np.clip(128 + 32 * noise / noise.std(), 0, 255).astype(np.uint8)
