"""From anchor maps to distinct words, each with an outline and a place to read."""

from dataclasses import dataclass

import cv2
import numpy as np

from srsts_jax import geometry
from srsts_jax.config.model import DecodingConfig
from srsts_jax.inference import rules
from srsts_jax.inference.canvas import View
from srsts_jax.inference.suppression import distinct, distinct_boxes
from srsts_jax.model.heads import Anchors, MaskMaps, MaskShapes, RibbonShapes

_THINNEST_RECTANGLE = 8


@dataclass(frozen=True)
class Detection:
    index: int  # of its anchor
    polygon: np.ndarray  # clockwise, in canvas pixels
    score: float


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


def find_anchors(
    logits: list[np.ndarray], strides: tuple[int, ...], view: View, config: DecodingConfig
) -> tuple[Anchors, np.ndarray]:
    """The confident cells that lie on this copy of the photo, and their scores."""
    points, levels, scores = [], [], []
    for level, (logit, stride) in enumerate(zip(logits, strides, strict=True)):
        rows, columns = view.cells(stride)
        logit = logit[rows, columns]
        score = sigmoid(logit)
        chosen = score > config.anchor_threshold
        if config.peaks_only:
            chosen &= logit == cv2.dilate(logit, np.ones((3, 3), np.uint8))
        points.append((np.argwhere(chosen)[:, ::-1] + (columns.start, rows.start) + 0.5) * stride)
        scores.append(score[chosen])
        levels.append(np.full(len(scores[-1]), level))
    anchors = Anchors(
        np.concatenate(points, dtype=np.float32), np.concatenate(levels, dtype=np.int32)
    )
    return anchors, np.concatenate(scores)


def from_ribbons(
    shapes: RibbonShapes, scores: np.ndarray, config: DecodingConfig
) -> list[Detection]:
    outlines = (geometry.quadrilateral if config.rectangles else geometry.outline)(shapes.ribbons)
    scores = rules.of_ribbons(scores, sigmoid(shapes.quality_logits), config)
    kept: dict[int, None] = {}
    for ranks in rules.rankings(scores, shapes.ribbons, config):
        order = np.argsort(-ranks, kind="stable")[: (ranks > 0).sum()]
        kept |= dict.fromkeys(order[distinct(outlines[order], config.overlap_threshold)].tolist())
    return [Detection(index, outlines[index], float(scores[index])) for index in kept]


def from_masks(
    shapes: MaskShapes, maps: MaskMaps, anchors: Anchors, scores: np.ndarray, config: DecodingConfig
) -> list[Detection]:
    """NMS on the boxes; then each survivor's mask, inside its box, gives its largest contour."""
    order = np.argsort(-scores, kind="stable")
    boxes = shapes.boxes
    levels = [*zip(maps.prototypes.maps(), maps.prototypes.layout[:, 3].tolist(), strict=True)]
    detections = []
    for index in order[distinct_boxes(boxes[order], config.overlap_threshold)]:
        left, top, right, bottom = np.rint(boxes[index].clip(0)).astype(int)
        prototypes, stride = levels[anchors.levels[index]]
        inside = enlarged_part(prototypes[0], stride, slice(top, bottom), slice(left, right))
        mask = sigmoid(inside @ shapes.coefficients[index])
        polygon = _contour(mask, config)
        if polygon is not None:
            detections.append(
                Detection(index, polygon + np.array([left, top]), float(scores[index]))
            )
    return detections


def enlarged_part(prototypes: np.ndarray, stride: int, *pixels: slice) -> np.ndarray:
    """These rows and columns of the prototypes [rows, columns, count] at the image's size.

    A matrix product would wake BLAS's threads, which then spin on the cores that XLA needs.
    """
    for part in pixels:
        cells = len(prototypes)
        share, low = np.modf(np.linspace(0, cells - 1, cells * stride)[part])
        before, after = (prototypes.take(low.astype(int) + i, 0, mode="clip") for i in (0, 1))
        share = share.astype(np.float32)[:, None, None]
        prototypes = (before + (after - before) * share).swapaxes(0, 1)
    return np.maximum(prototypes, 0)


def _contour(mask: np.ndarray, config: DecodingConfig) -> np.ndarray | None:
    """The largest contour, if the mask is high enough inside it; or the largest such rectangle."""
    if not mask.size:
        return None
    solid = (mask > 0.5).astype(np.uint8)
    contours = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for contour in sorted(contours, key=cv2.contourArea)[::-1][: None if config.rectangles else 1]:
        inside = cv2.drawContours(np.zeros_like(solid), [contour], 0, 1, cv2.FILLED)
        polygon = contour[:, 0]
        if config.rectangles:
            rectangle = cv2.minAreaRect(contour)
            if min(rectangle[1]) < _THINNEST_RECTANGLE:
                continue
            polygon = cv2.boxPoints(rectangle)
        if len(polygon) > 2 and mask[inside > 0].mean() >= config.outline_threshold:
            return (polygon if geometry.signed_area(polygon) > 0 else polygon[::-1]) + 0.5
    return None


def recentred(
    found: list[Detection],
    anchors: Anchors,
    logits: list[np.ndarray],
    strides: tuple[int, ...],
    config: DecodingConfig,
) -> Anchors:
    """The authors' reading anchors: each moved to the middle of what its detection covers."""
    points = np.array(anchors.points)
    for point, level, one in zip(points, anchors.levels, found, strict=True):
        stride = strides[level]
        if config.reading_anchor == "outline":
            point[:] = np.add(cv2.minAreaRect(one.polygon.astype(np.float32))[0], stride / 2 - 0.5)
            continue
        cells = np.zeros(logits[level].shape, np.uint8)
        geometry.fill(cells, one.polygon / stride, 1)
        cells &= sigmoid(logits[level]) > config.anchor_threshold
        if contours := cv2.findContours(cells, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            point[:] = (np.trunc(cv2.minAreaRect(contours[0])[0]) + 0.5) * stride
    return Anchors(points, anchors.levels)
