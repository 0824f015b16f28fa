"""Finds fonts and draws their glyphs."""

import re
import string
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageFont

from srsts_jax.errors import InputError

SUFFIXES = frozenset({".otf", ".ttc", ".ttf", ".woff", ".woff2"})
SMALL, LARGE = 40, 112  # the sizes, in pixels an em, at which glyphs are kept
_LEGIBLE = 0.3  # symbol fonts, which put other shapes at the letters' codes, have less likeness
_SYSTEM_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "C:/Windows/Fonts",
)
_UNASSIGNED = "\U0010fffd"
_TRIES = 50


class Glyph(NamedTuple):
    mask: np.ndarray  # [h, w] uint8
    left: int  # from the pen
    top: int  # from the baseline; negative above it
    advance: float


def drawn(face: Any, text: str, language: str | None = None) -> Glyph:
    bitmap, (left, top) = face.getmask2(text, "L", anchor="ls", language=language)
    mask = np.asarray(Image.Image()._new(bitmap)) if all(bitmap.size) else np.zeros((1, 1), "B")
    x, y, width, height = cv2.boundingRect(mask)
    mask = mask[y : y + height, x : x + width]
    return Glyph(mask, left + x, top + y, face.getlength(text, language=language))


class Font:
    """One font file at one size. With no path, the font that Pillow carries."""

    def __init__(self, path: Path | None, size: int) -> None:
        self.size = size
        self._glyphs: dict[str, Glyph | None] = {}
        if path is None:
            self._face = ImageFont.load_default(size)
        else:
            self._face = ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
        self._missing = drawn(self._face, _UNASSIGNED).mask

    def glyph(self, character: str) -> Glyph | None:
        """None where the font would draw nothing, or its missing-glyph box."""
        if character not in self._glyphs:
            glyph = drawn(self._face, character)
            present = glyph.mask.any() and not np.array_equal(glyph.mask, self._missing)
            self._glyphs[character] = glyph if present else None
        return self._glyphs[character]

    def spelled(self, word: str) -> tuple[str, list[Glyph]]:
        """The word as it will look, without the characters that the font lacks, and its glyphs."""
        found = [(character, glyph) for character in word if (glyph := self.glyph(character))]
        text = "".join(character for character, _ in found)
        return text.upper() if self.only_capitals else text, [glyph for _, glyph in found]

    @cached_property
    def capital_height(self) -> int:
        return max((len(glyph.mask) for glyph in map(self.glyph, "EHT") if glyph), default=1)

    @cached_property
    def only_capitals(self) -> bool:
        """Whether its small letters are drawn as capitals, of whatever size."""
        plain = load_font(None, SMALL)
        return _likeness(self, "abdeghnqr", plain, "ABDEGHNQR") > _likeness(
            self, "abdeghnqr", plain, "abdeghnqr"
        )

    @cached_property
    def likeness(self) -> float:
        """How like plain Latin letters its glyphs are, up to 1."""
        plain = load_font(None, SMALL)
        small = "ABCDEFG" if self.only_capitals else "abcdefg"
        capitals = string.ascii_uppercase[2::2]
        return _likeness(self, capitals + "abcdefg", plain, capitals + small)


def _likeness(font: Font, characters: str, other: Font, others: str) -> float:
    pairs = list(zip(map(font.glyph, characters), map(other.glyph, others), strict=True))
    return max(
        float(np.mean([_shape(a, slant) @ _shape(b, 0) if a and b else -1 for a, b in pairs]))
        for slant in (0, 0.3)
    )


def _shape(glyph: Glyph, slant: float) -> np.ndarray:
    height, width = glyph.mask.shape
    upright = cv2.warpAffine(
        glyph.mask, np.array([[1, slant, 0], [0, 1, 0]], float), (width + height, height)
    )
    x, y, width, height = cv2.boundingRect(upright)
    ink = upright[y : y + height, x : x + width] if width else upright
    cells = cv2.resize(ink, (6, 6), interpolation=cv2.INTER_AREA).ravel().astype(float)
    cells -= cells.mean()
    return cells / (np.linalg.norm(cells) + 1e-6)


@lru_cache(maxsize=4096)
def load_font(path: Path | None, size: int) -> Font:
    return Font(path, size)


@cache
def likeness(path: Path | None) -> float:
    try:
        return load_font(path, SMALL).likeness
    except OSError:  # damaged, or a bitmap font that lacks the size
        return -1.0


def font_files(folder: Path) -> list[Path]:
    paths = [folder] if folder.is_file() else folder.rglob("*")
    return sorted(path for path in paths if path.suffix.lower() in SUFFIXES)


def size_for(height: float) -> int:
    return SMALL if height < SMALL else LARGE


def families(place: str | None, name_end: str) -> list[list[Path]]:
    """Of a font file or a folder; by default, the system's. A family shares its names' start."""
    found = defaultdict(list)
    for name in _SYSTEM_FOLDERS if place is None else (place,):
        for path in font_files(Path(name).expanduser()):
            found[re.split(name_end, path.stem)[0]].append(path)
    if place is not None and not found:
        raise InputError(f"{place}: no font files ({', '.join(sorted(SUFFIXES))})")
    return list(found.values())


class Fonts:
    """Draws a family first, so that one with fifty weights is no likelier than another."""

    def __init__(self, folder: str | None) -> None:
        self._least_likeness = _LEGIBLE if folder is None else 0  # a chosen folder is trusted
        # Noto has a family for each script, and all have the same Latin letters.
        self._families: Sequence[Sequence[Path | None]]
        self._families = families(folder, r"[-_]|(?<=^Noto)") or [[None]]

    def draw(self, rng: Random) -> Path | None:
        """A legible font. Plain ones are likelier, as they are on real signs."""
        for _ in range(_TRIES):
            path = rng.choice(rng.choice(self._families))
            if likeness(path) > max(self._least_likeness, rng.uniform(-1, 0.8)):
                return path
        return None
