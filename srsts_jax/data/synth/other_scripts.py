"""Words and fonts for scripts other than Latin. Whole words are shaped, by Pillow's Raqm."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from random import Random

import numpy as np
from PIL import ImageFont, features

from srsts_jax.data.synth.fonts import SMALL, Font, Glyph, drawn, families, size_for
from srsts_jax.data.synth.phrases import common_word, vocabulary
from srsts_jax.errors import InputError
from srsts_jax.writing import BY_LINE

# wordfreq's language, and how the Unicode names of the script's characters begin.
_LANGUAGES = {
    "Arabic": ("ar", ("ARABIC",)),
    "Bangla": ("bn", ("BENGALI",)),
    "Chinese": ("zh", ("CJK UNIFIED",)),
    "Cyrillic": ("ru", ("CYRILLIC",)),
    "Greek": ("el", ("GREEK",)),
    "Hindi": ("hi", ("DEVANAGARI",)),
    "Japanese": ("ja", ("CJK UNIFIED", "HIRAGANA", "KATAKANA")),
    "Korean": ("ko", ("HANGUL SYLLABLE",)),
}
# Letters that a font with the script's shaping rules sets narrower together than apart.
_JOINING = {
    "Arabic": "\u0633\u0633\u0628",
    "Bangla": "\u0995\u09cd\u09a4",
    "Hindi": "\u0915\u094d\u0937",
}
_WORDS = 30_000
_VOWEL_LETTER = re.compile(r" (VOCALIC|CANDRA|SHORT|SARA|INDEPENDENT) | [AEIOU]+$")


class ShapedFont(Font):
    """A word is one glyph, so that its letters join and reorder as they should."""

    def __init__(self, path: Path, size: int, letters: str, language: str | None) -> None:
        super().__init__(path, size)
        self._shaper = ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.RAQM)
        self._language = language
        heights = [len(glyph.mask) for glyph in map(self.glyph, letters) if glyph]
        self.capital_height = int(np.percentile(heights or [size], 75))

    def spelled(self, word: str) -> tuple[str, list[Glyph]]:
        """Nothing, if the font lacks any of its characters."""
        if not all(self.glyph(character) for character in word.replace(" ", "")):
            return "", []
        return word, [drawn(self._shaper, word, self._language)]


class ScriptWriter:
    """`fonts` is a file or a folder, and `words` a file; each has a default."""

    def __init__(self, script: str, fonts: str | None, words: str | None = None) -> None:
        if not features.check("raqm"):
            raise InputError(
                f"{script} text needs Pillow's shaper, Raqm, which needs FriBiDi: "
                "install libfribidi0 on Debian, or fribidi with Homebrew"
            )
        self._script, self._words = script, vocabulary(words) if words else _words(script)
        counts = Counter(filter(str.isalpha, "".join(self._words[:2000])))
        self._letters = "".join(
            letter for letter, _ in counts.most_common(80 if script in BY_LINE else 16)
        )
        if not self._letters:
            raise InputError(f"{words}: no letters")
        self._families = _covering(fonts, self._letters, _JOINING.get(script))
        if not self._families:
            raise InputError(
                f"no font {f'in {fonts}' if fonts else 'on this system'} has {script} letters: "
                "install one, such as fonts-noto-core and fonts-noto-cjk on Debian"
            )

    def typeface(self, rng: Random) -> Path | None:
        return rng.choice(rng.choice(self._families))

    def font(self, typeface: Path | None, height: float) -> Font:
        language = _LANGUAGES[self._script][0] if self._script in _LANGUAGES else None
        return _shaped(typeface, size_for(height), self._letters, language)

    def line(self, count: int, case: Callable[[str], str], rng: Random) -> list[str]:
        """What is labelled as a unit, from left to right: words, or a whole line."""
        if self._script not in BY_LINE:
            words = [common_word(self._words, rng) for _ in range(count)]
            return words[::-1] if unicodedata.bidirectional(self._letters[0]) != "L" else words
        phrases = ("".join(common_word(self._words, rng) for _ in "ab") for _ in range(count))
        return [rng.choice(("", " ", "  ")).join(phrases)]


_shaped = lru_cache(maxsize=1024)(ShapedFont)


@cache
def _covering(fonts: str | None, letters: str, joining: str | None) -> list[list[Path]]:
    def covers(path: Path) -> bool:
        try:
            if not all(map(Font(path, SMALL).glyph, letters)):
                return False
        except OSError:  # damaged, or a bitmap font that lacks the size
            return False
        if joining is None:
            return True
        width = ImageFont.truetype(path, SMALL, layout_engine=ImageFont.Layout.RAQM).getlength
        return width(joining) < 0.93 * sum(map(width, filter(str.isalpha, joining)))

    covering = [[*filter(covers, paths)] for paths in families(fonts, r"[-_]")]
    return [paths for paths in covering if paths]


@cache
def _words(script: str) -> list[str]:
    """Commonest first. A script that has no list gets made-up words of its Unicode letters."""
    if script not in _LANGUAGES:
        return _made_up(script)
    import wordfreq

    language, blocks = _LANGUAGES[script]
    return [
        word
        for word in wordfreq.top_n_list(language, _WORDS)
        if word[0].isalpha() and all(unicodedata.name(one, "").startswith(blocks) for one in word)
    ]


def _made_up(script: str) -> list[str]:
    own = {
        chr(code): name
        for code in range(0xF900)  # after that come presentation forms
        if (name := unicodedata.name(chr(code), "")).startswith(f"{script.upper()} ")
    }
    marks = [
        one
        for one, name in own.items()
        if unicodedata.category(one) in ("Mn", "Mc") and re.search("VOWEL SIGN|SARA", name)
    ][:10]
    letters = [
        one
        for one, name in own.items()
        if unicodedata.category(one) in ("Lo", "Ll") and not (marks and _VOWEL_LETTER.search(name))
    ]
    if not letters:
        raise InputError(f"Unicode has no script called {script}: give a file of its words")
    rng, letters = Random(0), letters[: 32 if marks else 300]
    syllables = [letter + mark for letter in letters for mark in (*marks, *[""] * 6)]
    longest = 5 if marks else 7
    return ["".join(rng.choices(syllables, k=rng.randint(2, longest))) for _ in range(_WORDS)]
