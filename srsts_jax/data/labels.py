"""Training targets for one scene: anchor maps, and fixed slots that each hold one anchor."""

from enum import IntEnum
from random import Random

import numpy as np

from srsts_jax import geometry
from srsts_jax.alphabet import Alphabet, frames_needed
from srsts_jax.config.model import MaskBoundaryConfig, ModelConfig
from srsts_jax.config.training import LabelConfig
from srsts_jax.data.chance import array_rng
from srsts_jax.data.scene import Scene, Transcript

MASK_SIDE = 48  # a mask target is this many cells each way, stretched over its word's box
NEGATIVE, IGNORED = 0, -1  # in an anchor map; a positive cell holds the size of its word's centre
_STRAY_RATE = 0.8
_PLACEHOLDER = geometry.ribbon_of(np.array([[0, 0], [32, 0], [32, 16], [0, 16]]))

Example = dict[str, np.ndarray]


class Masked(IntEnum):
    """Why a word does not train the reader."""

    UNREADABLE = 0
    TOO_LONG = 1
    OUTSIDE_ALPHABET = 2
    NO_TEXT = 3


def make_labels(scene: Scene, model: ModelConfig, config: LabelConfig, rng: Random) -> Example:
    """With N = `config.anchors` and M = `config.read`:

    image [H, W, 3]; anchor_map_{level} [H / stride, W / stride]; masked [reasons], word counts;
    anchors [N, 2]; levels [N]; ribbons [N, P, 2, 2]; boxes [N, 4], as left, top, right, bottom;
    masks [N, side, side], for a mask boundary only; located [N], true where the ribbon is known;
    pointed [N], true where only the anchor is, and its level is for the network to choose;
    texts [M, characters], padded with 0; omits_punctuation [M]; read [M], false if masked;
    long [`config.long`], if that is not 0: it marks the first slots, which hold the longest texts.
    """
    heights = geometry.height(scene.ribbons)
    levels = np.searchsorted(model.anchors.height_splits, heights).astype(np.int32)
    alphabet = Alphabet(model.alphabet)
    texts = [
        encoded(transcript, alphabet, model, config)
        if height >= config.min_height
        else Masked.UNREADABLE
        for transcript, height in zip(scene.transcripts, heights, strict=True)
    ]
    found = np.array([text is not Masked.UNREADABLE for text in texts], bool)
    pointed = np.array([transcript.pointed for transcript in scene.transcripts], bool)
    outlined = found & ~pointed
    example = {"image": scene.image}
    for level, stride in enumerate(model.anchor_strides):
        shape = (scene.image.shape[0] // stride, scene.image.shape[1] // stride)
        cells = scene.ribbons / stride
        example[f"anchor_map_{level}"] = _anchor_map(
            shape, cells[outlined & (levels == level)], cells[~outlined], config
        )

    # Every word gets a slot before any gets a second, and those that can be read come first.
    order = np.flatnonzero(found).tolist()
    rng.shuffle(order)
    longest = sorted(order, key=lambda word: -_characters(texts[word]))[: config.long]
    for word, text in enumerate(texts):
        if not (isinstance(text, Masked) or word in longest or _fits(text, model, config, 1)):
            texts[word] = Masked.TOO_LONG
    order.sort(key=lambda word: (isinstance(texts[word], Masked), word not in longest))
    slots = np.resize(np.array(order, int), config.anchors)
    ribbons = scene.ribbons[slots] if order else np.tile(_PLACEHOLDER, (config.anchors, 1, 1, 1))
    slot_levels = levels[slots] if order else np.zeros(config.anchors, np.int32)
    strides = np.array(model.anchor_strides)[slot_levels, None]
    boxes = np.concatenate([ribbons.min((1, 2)), ribbons.max((1, 2))], axis=-1)
    slot_pointed = pointed[slots] if order else np.zeros(config.anchors, bool)
    example |= {
        "masked": np.array([sum(text is reason for text in texts) for reason in Masked], np.int32),
        "anchors": _anchors(ribbons, slot_pointed, strides, scene.image.shape, config, rng),
        "levels": slot_levels,
        "ribbons": ribbons,
        "boxes": boxes,
        "located": ~slot_pointed & bool(order),
        "pointed": slot_pointed,
        "texts": np.zeros((config.read, _room(config) * min(model.points, config.longest)), "i4"),
        "omits_punctuation": np.zeros(config.read, bool),
    }
    for slot, word in enumerate(slots[: config.read] if order else ()):
        text = texts[word]
        if not isinstance(text, Masked) and (slot < config.long or _fits(text, model, config, 1)):
            example["texts"][slot, : len(text)] = text
            example["omits_punctuation"][slot] = scene.transcripts[
                word
            ].omits_punctuation and not any(alphabet.punctuation[number] for number in text)
    example["read"] = example["texts"][:, 0] > 0
    if config.long:
        example["long"] = np.ones(config.long, bool)
    if isinstance(model.boundary, MaskBoundaryConfig):
        example["masks"] = _masks(ribbons, boxes)
    return example


def encoded(
    transcript: Transcript, alphabet: Alphabet, model: ModelConfig, config: LabelConfig
) -> list[int] | Masked:
    """The class numbers that the reader is to give, or why there are none."""
    text = transcript.text
    if text is None:
        return Masked.UNREADABLE
    if not text:
        return Masked.NO_TEXT
    if not any(alphabet.punctuation):  # such a model is meant to pass over punctuation
        text = "".join(filter(str.isalnum, text))
    numbers = alphabet.encode(text)
    if not numbers:
        return Masked.OUTSIDE_ALPHABET
    return numbers if _fits(numbers, model, config, _room(config)) else Masked.TOO_LONG


def _room(config: LabelConfig) -> int:
    return 2 if config.long else 1


def _fits(numbers: list[int], model: ModelConfig, config: LabelConfig, room: int) -> bool:
    return frames_needed(numbers) <= room * model.points and len(numbers) <= room * config.longest


def _characters(text: list[int] | Masked) -> int:
    return 0 if isinstance(text, Masked) else len(text)


def _anchor_map(
    shape: tuple[int, int], words: np.ndarray, unreadable: np.ndarray, config: LabelConfig
) -> np.ndarray:
    """`words` and `unreadable` are ribbons, measured in cells."""
    owners = np.full(shape, NEGATIVE, np.int32)
    for ribbons, rate in ((unreadable, config.unreadable), (words, config.ignored)):
        for polygon in geometry.outline(geometry.shrunk(ribbons, rate)):
            geometry.fill(owners, polygon, IGNORED)
    centres = geometry.outline(geometry.shrunk(words, config.positive))
    for word in np.argsort(-geometry.height(words)):  # a small word is not lost under a large one
        geometry.fill(owners, centres[word], int(word) + 1)
    positive = owners > 0
    owners[positive] = np.minimum(np.bincount(owners[positive]), 2**15 - 1)[owners[positive]]
    return owners.astype(np.int16)


def _anchors(
    ribbons: np.ndarray,
    pointed: np.ndarray,
    strides: np.ndarray,
    shape: tuple[int, ...],
    config: LabelConfig,
    rng: Random,
) -> np.ndarray:
    """For each ribbon, the centre of a random cell in its central part."""
    along, across, stray = array_rng(rng).random((3, len(ribbons), 1))
    rate = np.where(stray < config.stray, _STRAY_RATE, config.positive) * ~pointed[:, None]
    station, between = np.divmod((0.5 + (along - 0.5) * rate) * (geometry.STATIONS - 1), 1)
    rows, station = np.arange(len(ribbons)), station[:, 0].astype(int)
    before, after = ribbons[rows, station], ribbons[rows, station + 1]
    top, bottom = np.moveaxis(before + (after - before) * between[..., None], 1, 0)
    points = top + (bottom - top) * (0.5 + (across - 0.5) * rate)
    points = np.clip(points, 0, np.array(shape[1::-1]) - 1)
    return ((points // strides + 0.5) * strides).astype(np.float32)


def _masks(ribbons: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    masks = np.zeros((len(ribbons), MASK_SIDE, MASK_SIDE), np.uint8)
    for mask, polygon, box in zip(masks, geometry.outline(ribbons), boxes, strict=True):
        geometry.fill(mask, (polygon - box[:2]) / np.maximum(box[2:] - box[:2], 1) * MASK_SIDE, 1)
    return masks
