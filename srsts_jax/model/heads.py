"""What the heads take and give.

A sampler, boundary head or reader works in two steps: `prepare` does its share of the work on
whole maps, and calling it does the rest at the anchors alone.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from flax import struct

from srsts_jax.model.pyramid import Pyramid

Array: TypeAlias = Any  # JAX's in the network; NumPy's, with no batch axis, in decoding


class Trunk(NamedTuple):
    """What `prepare` is given."""

    maps: list[Array]  # the neck's, finest first
    strides: tuple[int, ...]
    anchor_levels: int  # how many of the maps carry anchors
    size: tuple[int, int]  # of the image
    stems: Callable[[], Pyramid]  # the backbone's stem, run on each octave of the image

    def on_anchor_levels(self, tower: Callable[[Array], Array]) -> Pyramid:
        count = self.anchor_levels
        return Pyramid.of([tower(x) for x in self.maps[:count]], self.strides[:count])


@struct.dataclass
class Anchors:
    points: Array  # [B, N, 2]
    levels: Array  # [B, N]


@struct.dataclass
class Courses:
    """Where the sampler thinks each word runs."""

    ribbons: Array  # [B, N, P, 2, 2]; the reader samples K points along them
    drafts: tuple[Array, ...] = ()  # earlier estimates of the ribbons
    guesses: Array | None = None  # [B, N, 2, P, 2, 2]: if it runs rightwards, and if downwards
    downward_logits: Array | None = None  # [B, N]


@struct.dataclass
class MaskShapes:
    boxes: Array  # [B, N, 4]: left, top, right, bottom
    coefficients: Array  # [B, N, prototypes]


@struct.dataclass
class RibbonShapes:
    ribbons: Array  # [B, N, P, 2, 2]
    quality_logits: Array  # [B, N]: how well the ribbon fits its word


@struct.dataclass
class Reading:
    logits: Array  # [B, N, K, V]; class 0 is the blank
    turned_logits: Array | None = None  # [B, N]: the word starts at the ribbon's other end
    # Not CTC frames, but one character a step, until a blank ends the text.
    spelled: bool = struct.field(pytree_node=False, default=False)
