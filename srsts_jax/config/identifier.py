"""The shape of a script identifier. The defaults are the paper's fusion, on a small backbone."""

from typing import Literal

from srsts_jax.config.model import Count, ModelConfig, Part
from srsts_jax.writing import SEEN, UNSEEN


class VGGConfig(Part, frozen=True, tag="vgg"):
    """VGG-16's convolutions, to stride 16."""

    widths: tuple[Count, ...] = (64, 128, 256, 512, 512)
    blocks: tuple[Count, ...] = (2, 2, 3, 3, 3)


class SmallNetConfig(Part, frozen=True, tag="small"):
    """A stem at stride 2, then ResNet's stages."""

    widths: tuple[Count, ...] = (16, 48, 128)
    blocks: tuple[Count, ...] = (1, 1, 1)


class IdentifierConfig(Part, frozen=True, tag="identifier"):
    seen: tuple[str, ...] = SEEN  # the scripts that it trains on
    unseen: tuple[str, ...] = UNSEEN  # others whose names get a word vector
    crop: tuple[Count, Count] = (32, 112)  # height, width
    backbone: VGGConfig | SmallNetConfig = SmallNetConfig()
    pooled: bool = True  # use the features' global average
    # Over the columns: one LSTM's last state, or the mean state of one LSTM each way.
    recurrent: Literal["none", "last", "strokes"] = "strokes"
    fusion: Literal["sum", "concatenation"] = "concatenation"
    width: Count = 128  # of each of the two vectors
    word_size: Count = 64  # of a word2vec vector
    # Also learn which characters a crop has, hashed to this many classes. The features then keep
    # the shapes of letters, and not just what parts the seen scripts.
    characters: Count | None = None

    def __post_init__(self) -> None:
        if not self.pooled and self.recurrent == "none":
            raise ValueError("an identifier needs its pooled vector, a recurrent one, or both")
        if len(set(self.names)) < len(self.names) or len(self.seen) < 2:
            raise ValueError("list each script once, and at least two as seen")
        if self.width % 2:
            raise ValueError("width must be even")

    @property
    def names(self) -> tuple[str, ...]:
        return self.seen + self.unseen


NetworkConfig = ModelConfig | IdentifierConfig
