"""Draws the labels that training makes of a photo."""

from random import Random

import cv2
import numpy as np
from PIL import Image

from srsts_jax import geometry
from srsts_jax.config.training import TrainConfig
from srsts_jax.data.labels import IGNORED, make_labels
from srsts_jax.data.records import Record
from srsts_jax.data.repair import ribbons_of, transcripts_of
from srsts_jax.data.scene import Scene
from srsts_jax.drawing import draw_words
from srsts_jax.words import Word, as_points

_POSITIVE, _IGNORED = (255, 0, 200), (40, 90, 255)


def draw_labels(record: Record, pixels: np.ndarray, config: TrainConfig) -> Image.Image:
    """Positive anchor cells in magenta and ignored ones in blue. Each word has its outline, its
    sampling targets, and a red dot at its start.
    """
    scene = Scene(pixels, ribbons_of(record, pixels.shape), transcripts_of(record))
    labels, tinted = make_labels(scene, config.model, config.labels, Random(0)), pixels.copy()
    for level, stride in enumerate(config.model.anchor_strides):
        if (cells := labels[f"anchor_map_{level}"]).size:
            cells = cv2.resize(cells, None, fx=stride, fy=stride, interpolation=cv2.INTER_NEAREST)
            covered = tinted[: len(cells), : cells.shape[1]]
            for chosen, colour in ((cells == IGNORED, _IGNORED), (cells > 0, _POSITIVE)):
                covered[chosen] = (covered[chosen] + np.array(colour)) // 2
    words = []
    for word, ribbon in zip(record.words, scene.ribbons, strict=True):
        if word.readable:
            line = geometry.centre_line(geometry.resampled(ribbon, config.model.points))
            outline, line = (
                (word.polygon,) * 2 if word.pointed else (geometry.outline(ribbon), line)
            )
            words.append(
                Word(word.text, 1, as_points(outline), as_points(line)[0], as_points(line))
            )
    return draw_words(tinted, words)
