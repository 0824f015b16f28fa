"""The settings of a training run. The defaults train `compact` on synthetic text."""

from typing import Annotated, Literal

import msgspec

from srsts_jax.config.identifier import IdentifierConfig, NetworkConfig
from srsts_jax.config.model import (
    Count,
    DecodingConfig,
    Fraction,
    ModelConfig,
    Part,
    Positive,
    Section,
    SequenceReaderConfig,
    Weight,
)

VALIDATION = 0.08
Natural = Annotated[int, msgspec.Meta(ge=0)]


class SourceConfig(Section, frozen=True):
    path: str
    weight: Positive = 1.0
    # Transcripts that leave out punctuation, as Total-Text's do, must not teach the reader to.
    omits_punctuation: bool = False
    # The script of its words. Those that the truth puts in any other count as unreadable.
    script: str | None = None
    part: tuple[Fraction, Fraction] = (0.0, 1.0)  # such as (0, 0.5) for a fixed half of the photos
    points_only: bool = False  # train on each word's middle and text, without its outline


class SynthConfig(Section, frozen=True):
    fonts: str | None = None  # a folder; by default, the system's fonts
    words: str | None = None  # a file of words, commonest first; by default, from wordfreq
    heights: tuple[Positive, Positive] = (11.0, 44.0)  # of most words, in pixels
    words_only: bool = False  # no made-up names, numbers, links or punctuation
    scripts: tuple[str, ...] = ()  # in place of Latin; one that is listed twice is twice as likely
    script_fonts: str | None = None  # as `fonts`, for the scripts other than Latin
    straight: bool = False  # no sign is bent, and few are turned far


class CropConfig(Part, frozen=True, tag="crop"):
    """The paper's augmentation: one photo scaled, rotated, cropped around its text and padded."""

    scale: tuple[Positive, Positive] = (0.4, 1.7)
    degrees: Weight = 10.0
    blur: Fraction = 0.1
    jitter: Fraction = 0.5


class MosaicConfig(Part, frozen=True, tag="mosaic"):
    """Panels cut around real words, and panels packed with synthetic ones."""

    heights: tuple[Positive, Positive] = (13.0, 64.0)  # of the real word that a panel is cut around


class DataConfig(Section, frozen=True):
    sources: tuple[SourceConfig, ...] = ()
    synthetic: Fraction = 0.4  # the share of photos, or of panels, that are synthetic
    synth: SynthConfig = SynthConfig()
    layout: CropConfig | MosaicConfig = MosaicConfig()
    size: tuple[Count, Count] = (512, 768)  # height, width
    batch_size: Count = 16
    validation: Annotated[float, msgspec.Meta(ge=0, lt=1)] = VALIDATION  # share held out
    unseen: tuple[str, ...] = ()  # photos with a word in one of these scripts are left out
    validation_limit: Count = 500  # the most held-out photos of one source that are scored
    feeder: Literal["auto", "tf.data", "processes"] = "auto"
    workers: Natural = 0  # 0: one for each core
    # How many recent batches each host keeps in memory, to train on again while no new one is
    # ready. The run then depends on timing.
    replay: Natural = 0
    cache: str | None = None  # a folder for decoded photos, 3 bytes a pixel


class LabelConfig(Section, frozen=True):
    anchors: Count = 64  # sampled in each image, to train the heads that run at anchors
    read: Count = 40  # how many of them also train the reader
    positive: Fraction = 0.3  # central part of a word that is a positive anchor
    ignored: Fraction = 0.6  # central part that is otherwise neither positive nor negative
    unreadable: Fraction = 1.0  # central part of unreadable text that is ignored
    stray: Fraction = 0.25  # share of the sampled anchors taken from anywhere in the word
    min_height: Weight = 7.0  # lower words, in pixels, count as unreadable
    longest: Count = 48  # a word with more characters trains only the detector
    # How many of those read, the longest, get twice the points, as a long word does in spotting.
    # They may be twice as long.
    long: Natural = 0

    def __post_init__(self) -> None:
        if self.read > self.anchors:
            raise ValueError("read cannot exceed anchors")
        if self.long >= self.read:
            raise ValueError("long must be less than read")


class LossConfig(Section, frozen=True):
    """The weights of equation 8, in its order, and of the terms that `compact` adds."""

    anchor: Weight = 5.0
    box: Weight = 5.0
    mask: Weight = 5.0
    sampling: Weight = 15.0
    ctc: Weight = 1.0
    spelling: Weight = 1.0  # in place of `ctc`, for the attention reader
    outline: Weight = 20.0
    quality: Weight = 2.0
    direction: Weight = 1.0
    anchor_loss: Literal["dice", "focal"] = "focal"
    # Jitter the points that the reader trains on, and replace those that missed their word.
    guided_reading: bool = True


class OptimizerConfig(Section, frozen=True):
    name: Literal["muon", "sgd"] = "muon"
    learning_rate: Positive = 1.5e-3
    characters_boost: Positive = 1.0  # multiplies the rate of the layer that gives the characters
    weight_decay: Weight = 0.05
    momentum: Fraction = 0.95
    warmup: Fraction = 0.02  # share of the run
    power: Weight = 1.0  # the rate falls as (1 - progress) ** power
    clip: Positive | None = 20.0  # on the norm of all gradients together


class TrainConfig(Section, frozen=True):
    model: ModelConfig = ModelConfig()
    decoding: DecodingConfig = DecodingConfig()
    identifier: IdentifierConfig | None = None  # train this, in place of `model`
    corpus: str | None = None  # with no `init`: the text that gives an identifier its word vectors
    data: DataConfig = DataConfig()
    labels: LabelConfig = LabelConfig()
    loss: LossConfig = LossConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    init: str | None = None  # a weights file to start from, or "shipped"
    keep_fresh: tuple[str, ...] = ()  # paths, such as "reader", that do not come from `init`
    extend_alphabet: bool = False  # add the characters that the training texts use
    freeze: tuple[str, ...] = ()  # paths that do not train; nor do their BatchNorm statistics
    imagenet: str | None = None  # with no `init`: a Hugging Face name or a file, for the backbone
    seed: Natural = 0
    steps: Count = 10_000
    minutes: Positive | None = None  # shorten the schedule so that the steps end within this time
    precision: Literal["float32", "bfloat16"] = "float32"
    accumulate: Count = 1  # take each batch in this many parts, one after another
    remat: bool = False  # compute the trunk's activations again for the gradient, to save memory
    shard_optimizer: bool = False  # spread its state over the devices
    # The decay of a running average of the weights, which is then what is validated and saved.
    average: Annotated[float, msgspec.Meta(gt=0, lt=1)] | None = None
    log_every: Count = 20
    checkpoint_every: Count = 500
    keep_checkpoints: Count = 5  # the latest; the one that validated best is kept too
    validate_every: Natural = 1000  # 0: never

    def __post_init__(self) -> None:
        stride = self.model.backbone_strides[-1]
        if any(side % stride for side in self.data.size):
            raise ValueError(f"data.size must be multiples of {stride}")
        if self.labels.long and not isinstance(self.model.reader, SequenceReaderConfig):
            raise ValueError("labels.long needs the sequence reader")

    @property
    def network(self) -> NetworkConfig:
        return self.identifier or self.model
