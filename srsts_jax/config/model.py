"""What a weights file needs besides its arrays: the network's shape and how to decode it.

The network's defaults are the `compact` preset. The decoding defaults also fill in what an older
file leaves unsaid, so they never change; configs/compact.yaml has the shipped settings.
"""

from typing import Annotated, Literal

import msgspec

from srsts_jax.alphabet import PRINTABLE

Count = Annotated[int, msgspec.Meta(ge=1)]
Points = Annotated[int, msgspec.Meta(ge=2)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
Weight = Annotated[float, msgspec.Meta(ge=0)]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field=None):
    """Settings that cannot change and that refuse unknown keys."""


class Part(Section, frozen=True, tag_field="kind"):
    """One of several alternatives, chosen in a file by the key `kind`."""


class ResNetConfig(Part, frozen=True, tag="resnet"):
    """An ImageNet ResNet, with outputs at strides 4 to 32."""

    blocks: tuple[Count, Count, Count, Count] = (3, 4, 6, 3)
    bottleneck: bool = True
    width: Count = 64


class LightNetConfig(Part, frozen=True, tag="light"):
    """A thin stem, then ResNet-18's stages an octave coarser: outputs at strides 8 to 64."""

    stem: Count = 16
    widths: tuple[Count, Count, Count, Count] = (64, 128, 256, 192)
    blocks: tuple[Count, Count, Count, Count] = (2, 2, 2, 1)


class BiFPNConfig(Part, frozen=True, tag="bifpn"):
    """Gives the backbone's two finest strides, each `3 * branch` channels wide."""

    width: Count = 256
    passes: Count = 2
    branch: Count = 64


class TopDownConfig(Part, frozen=True, tag="top-down"):
    """Gives all four of the backbone's strides."""

    width: Count = 96


class AnchorConfig(Section, frozen=True):
    width: Count = 32
    # Word heights, in pixels, at which anchors move to the neck's next level.
    height_splits: tuple[Positive, ...] = ()
    # Anchor cells along each side of one feature cell.
    subdivision: Count = 2


class DenseSamplerConfig(Part, frozen=True, tag="dense"):
    """The paper's sampling module: K offsets from every cell."""

    widths: tuple[Count, ...] = (192, 128, 64)
    # The authors' checkpoints were trained with points skewed by up to half a cell.
    released_skew: bool = False


class RefiningSamplerConfig(Part, frozen=True, tag="refining"):
    """Guesses a word's course at its anchor, then corrects it from features along the guess."""

    stations: Points = 12
    width: Count = 128
    rounds: Count = 2


class QuadSamplerConfig(RefiningSamplerConfig, frozen=True, tag="quad"):
    """The guess is Quadbox's: a shift to the word's centroid, and four vectors to its corners."""


class MaskBoundaryConfig(Part, frozen=True, tag="mask"):
    """YOLACT: a box, and coefficients that mix shared prototypes."""

    width: Count = 32
    prototypes: Count = 4


class RibbonBoundaryConfig(Part, frozen=True, tag="ribbon"):
    """Top and bottom edges regressed along the sampled points."""

    stations: Points = 12
    width: Count = 128


class PixelReaderConfig(Part, frozen=True, tag="pixel"):
    """The paper's recognizer: character logits at every cell, read at the sampled points."""

    widths: tuple[Count, ...] = (128, 128, 192, 192)


class SequenceReaderConfig(Part, frozen=True, tag="sequence"):
    """A sequence model over features sampled at and beside the points."""

    rows: Annotated[int, msgspec.Meta(ge=8, multiple_of=8)] = 16
    widths: tuple[Count, Count, Count] = (64, 128, 192)
    width: Annotated[int, msgspec.Meta(ge=8, multiple_of=8)] = 256
    blocks: Count = 4


class AttentionReaderConfig(Part, frozen=True, tag="attention"):
    """Table 2's recognizer: features at every cell, spelled out from the sampled points."""

    widths: tuple[Count, ...] = (128, 128, 192, 192)
    width: Count = 256


class NoReaderConfig(Part, frozen=True, tag="none"):
    """For a detector: every text is empty."""


Backbone = ResNetConfig | LightNetConfig
Neck = BiFPNConfig | TopDownConfig
Sampler = DenseSamplerConfig | RefiningSamplerConfig | QuadSamplerConfig
Boundary = MaskBoundaryConfig | RibbonBoundaryConfig
Reader = PixelReaderConfig | SequenceReaderConfig | AttentionReaderConfig | NoReaderConfig


class ModelConfig(Section, frozen=True):
    alphabet: str = PRINTABLE
    points: Points = 40  # K
    backbone: Backbone = LightNetConfig()
    neck: Neck = TopDownConfig()
    anchors: AnchorConfig = AnchorConfig()
    sampler: Sampler = RefiningSamplerConfig()
    boundary: Boundary = RibbonBoundaryConfig()
    reader: Reader = SequenceReaderConfig()

    def __post_init__(self) -> None:
        if not self.alphabet or len(set(self.alphabet)) < len(self.alphabet):
            raise ValueError("alphabet must list each of its characters once")
        if len(self.anchors.height_splits) >= len(self.neck_strides):
            raise ValueError("anchors.height_splits asks for more levels than the neck has")
        if self.neck_strides[0] % self.anchors.subdivision:
            raise ValueError(f"anchors.subdivision must divide {self.neck_strides[0]}")
        if isinstance(self.reader, SequenceReaderConfig) and self.points % 2:
            raise ValueError("the sequence reader needs an even number of points")

    @property
    def reads(self) -> bool:
        return not isinstance(self.reader, NoReaderConfig)

    @property
    def backbone_strides(self) -> tuple[int, ...]:
        return (4, 8, 16, 32) if isinstance(self.backbone, ResNetConfig) else (8, 16, 32, 64)

    @property
    def neck_strides(self) -> tuple[int, ...]:
        return self.backbone_strides[: 2 if isinstance(self.neck, BiFPNConfig) else None]

    @property
    def anchor_strides(self) -> tuple[int, ...]:
        levels = self.neck_strides[: len(self.anchors.height_splits) + 1]
        return tuple(stride // self.anchors.subdivision for stride in levels)


class DecodingConfig(Section, frozen=True):
    # Photos are scaled so that this measure of them lies in `size`: a side, or the geometric
    # mean of the two sides. "fitted" is the mean too, but into one of seven frames.
    measure: Literal["mean", "short", "long", "fitted"] = "mean"
    size: tuple[Count, Count] = (860, 960)
    # The photo is searched at each of these shares of that size; a smaller one finds large words.
    scales: Annotated[tuple[Positive, ...], msgspec.Meta(min_length=1)] = (1.0, 0.6, 0.3)
    # A multiple to pad the sides to, in place of the few usual sizes.
    pad_to: Annotated[int, msgspec.Meta(ge=64, multiple_of=64)] | None = None
    # Where many words are lower than this after scaling, in pixels, they are looked at again,
    # enlarged. So is a photo too long for any frame.
    closer_below: Weight = 0.0
    anchor_threshold: Fraction = 0.35
    peaks_only: bool = True  # take only local maxima of the anchor map
    overlap_threshold: Fraction = 0.4  # of two outlines that overlap this much, the worse goes
    # A ribbon that a surer one overlaps is read too, if it leads by its score times this power of
    # its length.
    length_lead: Weight = 0.0
    # Of two that were read, the better has the higher score times this power of its text's length,
    # since a part is easier to be sure of than the whole.
    wholeness: Fraction = 0.0
    outline_threshold: Fraction = 0.3  # on a ribbon's quality, or on a mask's mean
    rectangles: bool = False  # give four corners: a mask's rectangle, or a ribbon's quadrilateral
    # Where a word is read from: the anchor that found it or, as the authors' code has it, the
    # middle of the confident cells inside its outline, or the middle of the outline.
    reading_anchor: Literal["found", "cells", "outline"] = "found"
    text_threshold: Fraction = 0.0  # on the mean probability of the characters read
    # How much a model of spelling counts, where the reader is in doubt. At 0, each frame gives
    # its likeliest character. A long text, read at more points, has that many times less of it.
    spelling: Weight = 0.0
    min_characters: Count = 1
    # A score is the root of the product of anchor score, ribbon quality and text confidence.
    score_threshold: Fraction = 0.5

    def __post_init__(self) -> None:
        if self.size[0] > self.size[1]:
            raise ValueError("size must be the least, then the most")
