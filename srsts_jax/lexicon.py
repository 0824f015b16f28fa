"""Replacing what was read by the nearest word of a lexicon."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from srsts_jax.errors import InputError
from srsts_jax.textfiles import TextFile, parse_lines

_SHORTLIST = 2  # words within this plain distance of the nearest get a weighted distance
_FREE_SUBSTITUTION = 5  # a character a fifth as likely as the one read costs nothing instead


class Lexicon:
    """Words are matched without regard to case, and given back as the lexicon spells them."""

    def __init__(self, words: Sequence[str], keys: Sequence[str] | None = None) -> None:
        """`keys`, if given, are matched in place of the words."""
        self._paired = keys is not None
        self.entries = dict(zip(map(str.lower, keys or words), words, strict=True))
        if not self.entries:
            raise InputError("the lexicon has no words")
        self._keys = np.array(list(self.entries), object)
        self._lengths = np.array([len(key) for key in self.entries], np.int16)
        codes = np.array(list(self.entries), str).view(np.uint32).reshape(len(self._keys), -1)
        self._characters = [chr(code) for code in np.flatnonzero(np.bincount(codes.ravel()))]
        self._columns = np.searchsorted([ord(c) for c in self._characters], codes).astype(np.uint16)
        self._bags = _bags(codes)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | TextFile) -> Lexicon:
        """A word on each line, or a pair list: a key, a space, and the key's true spelling.

        Lines that open the file with `#` are comments.
        """
        path = Path(path) if isinstance(path, str | os.PathLike) else path
        lines = parse_lines(path, str.strip)
        lines = lines[next((i for i, line in enumerate(lines) if line[0] != "#"), len(lines)) :]
        if not lines:
            raise InputError(f"{path}: the lexicon has no words")
        pairs = [line.partition(" ")[::2] for line in lines]
        if 2 * sum(key.lower() == _bare(word).lower() for key, word in pairs[:100]) > len(
            pairs[:100]
        ):
            return cls([word or key for key, word in pairs], [key for key, _ in pairs])
        return cls(lines)

    def as_written_with(self, alphabet: str) -> Lexicon:
        """Without punctuation, if the alphabet has none. A pair list keeps its spellings."""
        if self._paired or not alphabet.isalnum():
            return self
        return Lexicon([_bare(word) or word for word in self.entries.values()])

    def nearest(
        self, text: str, probabilities: np.ndarray | None = None, alphabet: str = ""
    ) -> tuple[str, float]:
        """The nearest word and its distance. A number is left as it is, at distance 0.

        `probabilities` [characters of `text`, characters of `alphabet`] weight the distance.
        """
        if _is_number(text):
            return text, 0.0
        # Punctuation that no key has, as in a pair list, cannot tell the keys apart.
        kept = [i for i, c in enumerate(text) if c.isalnum() or c in self._characters]
        read = "".join(text[i].lower()[0] for i in kept)
        candidates, distances = self._shortlist(read)
        if probabilities is not None and kept:
            distances = self.weighted_distances(candidates, read, probabilities[kept], alphabet)
        best = np.argmin(distances)
        return self.entries[self._keys[candidates[best]]], float(distances[best])

    def _shortlist(self, read: str) -> tuple[np.ndarray, np.ndarray]:
        """Indices in file order, and their Levenshtein distances."""
        bag = _bags(np.array([[*map(ord, read), 0]], np.uint32))[0]
        excess = self._lengths - len(read)
        # No word is nearer than the characters that one of the two has and the other lacks.
        floor = np.maximum(
            np.bitwise_count(bag & ~self._bags) + np.maximum(excess, 0),
            np.bitwise_count(self._bags & ~bag) + np.maximum(-excess, 0),
        )

        def measured(limit: int) -> tuple[np.ndarray, np.ndarray]:
            indices = np.flatnonzero(floor <= limit)
            keys = self._keys[indices].tolist()
            return indices, process.cdist([read], keys, scorer=Levenshtein.distance)[0]

        nearest = measured(floor.min() + 1)[1].min()
        indices, distances = measured(nearest + _SHORTLIST)
        near = distances <= distances.min() + _SHORTLIST
        return indices[near], distances[near]

    def weighted_distances(
        self, words: np.ndarray, read: str, probabilities: np.ndarray, alphabet: str
    ) -> np.ndarray:
        """Mask TextSpotter's weighted edit distance from `read` to the words at these indices."""
        folded = np.array([character.lower()[0] for character in alphabet])

        def chances(characters: Sequence[str]) -> np.ndarray:
            return probabilities.astype(float) @ (folded[:, None] == np.array(characters))

        own = chances(list(read)).diagonal()
        substitution = np.maximum(
            1 - _FREE_SUBSTITUTION * chances(self._characters) / own[:, None], 0
        )
        insertion = (own + np.append(own[1:], own[-1])) / 2
        lengths = self._lengths[words]
        result = np.full(len(words), float(len(read)))
        row = np.repeat(np.arange(len(read) + 1.0)[:, None], len(words), axis=1)
        for place, columns in enumerate(self._columns[words, : lengths.max()].T, 1):
            row[1:] = np.minimum(row[1:] + insertion[:, None], row[:-1] + substitution[:, columns])
            row[0] = place
            for position, deletion in enumerate(own):
                np.minimum(row[position + 1], row[position] + deletion, out=row[position + 1])
            np.copyto(result, row[-1], where=lengths == place)
        return result


def _bags(codes: np.ndarray) -> np.ndarray:
    """For each row of code points, padded with 0: a bit for each character, one for a repeat."""
    once, twice = np.zeros((2, len(codes)), np.uint64)
    for column in codes.T:
        bit = (column > 0).astype(np.uint64) << (column % 32)
        twice |= once & bit
        once |= bit
    return once | twice << np.uint64(32)


def _bare(word: str) -> str:
    return "".join(filter(str.isalnum, word))


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return not any(map(str.isalpha, text))
    return True
