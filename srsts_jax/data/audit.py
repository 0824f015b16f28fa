"""What a data set holds, and what training would repair or mask in it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from srsts_jax import geometry
from srsts_jax.alphabet import Alphabet
from srsts_jax.config.training import TrainConfig
from srsts_jax.data.labels import Masked, encoded
from srsts_jax.data.records import Annotation, Record
from srsts_jax.data.repair import crosses_itself, transcripts_of

_MASKS = {
    Masked.UNREADABLE: "marked unreadable: neither found nor read",
    Masked.TOO_LONG: "too long for the model's points: found, but not read",
    Masked.OUTSIDE_ALPHABET: "has a character outside the alphabet: found, but not read",
    Masked.NO_TEXT: "has no text: found, but not read",
}


@dataclass
class Findings:
    """For each reason, how many words it applies to and where the first `limit` of them are."""

    limit: int
    counts: Counter[str] = field(default_factory=Counter)
    places: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, reason: str, place: str) -> None:
        self.counts[reason] += 1
        if self.counts[reason] <= self.limit:
            self.places[reason].append(place)


class Audit:
    def __init__(self, config: TrainConfig, limit: int) -> None:
        self._config, self._alphabet = config, Alphabet(config.model.alphabet)
        self.counts = dict.fromkeys(("images", "text_free_images", "words", "point_only_words"), 0)
        self.characters: Counter[str] = Counter()
        self.repaired, self.masked = Findings(limit), Findings(limit)

    @property
    def unknown_characters(self) -> str:
        """Those that `extend_alphabet` would add."""
        return self._alphabet.extended(self.characters).characters[len(self._alphabet.characters) :]

    def add(self, record: Record, shape: tuple[int, ...] | None) -> None:
        """`shape` is that of its pixels, if they could be read."""
        self.counts["images"] += 1
        self.counts["text_free_images"] += not record.words
        self.counts["words"] += len(record.words)
        words = zip(record.words, transcripts_of(record), strict=True)
        for number, (word, transcript) in enumerate(words, 1):
            place = f"{record.image}, word {number}, {word.text!r}"
            why = encoded(transcript, self._alphabet, self._config.model, self._config.labels)
            if isinstance(why, Masked):
                self.masked.add(_MASKS[why], place)
            if not word.readable:
                continue
            self.characters.update(word.text)
            self.counts["point_only_words"] += word.pointed
            for reason in _repairs(word):
                self.repaired.add(reason, place)
            if shape and _leaves(word.polygon, shape):
                self.masked.add("reaches outside the image: masked where the edge cuts it", place)


def _repairs(word: Annotation) -> Iterator[str]:
    polygon = word.polygon
    if word.pointed:
        return
    repeated = geometry.norm(np.diff(polygon, axis=0, append=polygon[:1])) <= 0.01
    if repeated.any():
        yield "repeats a vertex: the repeat is dropped"
    if (~repeated).sum() < 4:
        yield "has under four vertices: its enclosing rectangle is used"
    elif crosses_itself(polygon):
        yield "crosses itself: it is untangled"
    elif geometry.signed_area(polygon) < 0:
        yield "winds anticlockwise: it is reversed"


def _leaves(polygon: np.ndarray, shape: tuple[int, ...]) -> bool:
    """By more than a tenth of its shorter side, and two pixels."""
    low, high = polygon.min(0), polygon.max(0)
    return bool(max(*-low, *(high - shape[1::-1])) > 2 + (high - low).min() / 10)
