"""What the heads take and give.

A sampler, boundary head or reader works in two steps: `prepare` does its share of the work on
whole maps, and calling it does the rest at the anchors alone.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jax.tree_util import register_dataclass

from srsts_jax.model.pyramid import Pyramid

type Array = Any  # JAX's in the network; NumPy's, with no batch axis, in decoding
Variables = dict[str, Any]  # {"params": ..., "batch_stats": ...}


class Trunk(NamedTuple):
    """What `prepare` is given."""

    maps: list[Array]  # the neck's, finest first
    strides: tuple[int, ...]
    anchor_levels: int  # how many of the maps carry anchors
    stems: Callable[[], Pyramid]  # the backbone's stem, run on each octave of the image
    sparse: bool  # only a few words will be read, so towers are better run at their points

    def on_anchor_levels(self, tower: Callable[[Array], Array]) -> Pyramid:
        count = self.anchor_levels
        return Pyramid.of([tower(x) for x in self.maps[:count]], self.strides[:count])


@register_dataclass
@dataclass(frozen=True)
class Anchors:
    points: Array  # [B, N, 2]
    levels: Array  # [B, N]


@register_dataclass
@dataclass(frozen=True)
class Courses:
    """Where the sampler thinks each word runs."""

    ribbons: Array  # [B, N, P, 2, 2]; the reader samples K points along them
    drafts: tuple[Array, ...] = ()  # earlier estimates of the ribbons
    guesses: Array | None = None  # [B, N, 2, P, 2, 2]: if it runs rightwards, and if downwards
    downward_logits: Array | None = None  # [B, N]


@register_dataclass
@dataclass(frozen=True)
class MaskShapes:
    boxes: Array  # [B, N, 4]: left, top, right, bottom
    coefficients: Array  # [B, N, prototypes]


@register_dataclass
@dataclass(frozen=True)
class RibbonShapes:
    ribbons: Array  # [B, N, P, 2, 2]
    quality_logits: Array  # [B, N]: how well the ribbon fits its word


@register_dataclass
@dataclass(frozen=True)
class Reading:
    logits: Array  # [B, N, K, V]; class 0 is the blank
    turned_logits: Array | None = None  # [B, N]: the word starts at the ribbon's other end
    # Not CTC frames, but one character a step, until a blank ends the text.
    spelled: bool = field(default=False, metadata={"static": True})


@register_dataclass
@dataclass(frozen=True)
class Texts:
    classes: Array  # [B, N, K]: what each frame adds to the text, or the blank
    probabilities: Array  # [B, N, K, V]
    confidences: Array  # [B, N]: that the text is right, if it starts at this end
    turned: Array  # [B, N]: the probability that it starts at the other


@register_dataclass
@dataclass(frozen=True)
class MaskMaps:
    """Each tower's outputs, before their activation."""

    box: Pyramid | None
    coefficients: Pyramid | None
    prototypes: Pyramid  # to be enlarged to the image, with aligned corners, and then rectified


@register_dataclass
@dataclass(frozen=True)
class Encoded:
    """All the work that is done on whole maps, apart from the anchor logits."""

    features: Pyramid  # the neck's
    sampler: Any  # what each head prepared for itself
    boundary: Any
    reader: Any


@register_dataclass
@dataclass(frozen=True)
class Embedded:
    features: Array  # [B, F]: the fused vector
    logits: Array  # [B, names]: how near it maps to each name's word vector
    character_logits: Array | None = None  # [B, characters], in training
