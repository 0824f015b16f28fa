"""What synthetic signs say: words, names, numbers, prices, dates, addresses and links."""

import re
import string
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

from srsts_jax.errors import InputError
from srsts_jax.textfiles import parse_lines

_STREETS = ("St", "St.", "Street", "Rd", "Road", "Ave", "Ave.", "Avenue", "Blvd", "Lane", "Way")
_DOMAINS = ("com", "com", "com", "org", "net", "io", "co.uk", "de", "edu", "gov", "com.au")
_UNITS = ("%", "%", "kg", "g", "ml", "km", "m", "cm", "mm", "oz", "am", "pm", "th", "st", "nd", "s")
_MARKS = "&&&&&&--+/@#*=:|?!<>"


@cache
def vocabulary(path: str | None) -> list[str]:
    """Words, commonest first. By default English, with Latin-script neighbours for names."""
    if path is not None:
        words = [word for line in parse_lines(Path(path), str.split) for word in line]
        if not words:
            raise InputError(f"{path}: no words")
        return words
    import wordfreq

    english = wordfreq.top_n_list("en", 120_000)
    foreign = [
        word
        for language in ("de", "es", "fr", "id", "it", "nl")
        for word in wordfreq.top_n_list(language, 8_000, wordlist="small")
    ]
    ranked = dict.fromkeys(english[:40_000] + foreign + english[40_000:])
    return [word for word in ranked if re.fullmatch("[a-z]+('[a-z]+)?", word)]


def common_word(words: list[str], rng: Random) -> str:
    return words[int(len(words) * rng.random() ** rng.choice((1.5, 3, 6)))]


class Phrases:
    def __init__(self, path: str | None, words_only: bool = False) -> None:
        self._words, self._words_only = vocabulary(path), words_only

    def line(self, count: int, case: Callable[[str], str], rng: Random) -> list[str]:
        """About `count` words."""
        if self._words_only:
            return [case(self._word(rng)) for _ in range(count)]
        if count > 1 and rng.random() < 0.03:
            return [_digits(rng, 1, 4), case(self._word(rng)), case(rng.choice(_STREETS))]
        return [self._token(case, rng) for _ in range(count)]

    def prose(self, count: int, case: Callable[[str], str], rng: Random) -> list[str]:
        """Running text, rich in long and rare words, whose ends only the spaces show."""
        words = [max(rng.choices(self._words, k=rng.randint(1, 4)), key=len) for _ in range(count)]
        return [
            (str.capitalize if rng.random() < 0.1 else case)(word)
            + (rng.choice(",,..;:") if rng.random() < 0.2 and not self._words_only else "")
            for word in words
        ]

    def long_token(self, case: Callable[[str], str], rng: Random) -> str:
        """A compound, a link or a serial number."""
        kind = 1 if self._words_only else rng.random()
        if kind < 0.3:
            return self._link(rng)[:36]
        if kind < 0.5:
            return _digits(rng, 9, 24)
        return case("".join(self._word(rng) for _ in range(8))[: rng.randint(12, 32)])

    def _word(self, rng: Random) -> str:
        return common_word(self._words, rng)

    def _token(self, case: Callable[[str], str], rng: Random) -> str:
        kind = rng.random()
        if kind < 0.56:
            return case(self._word(rng))
        if kind < 0.65:
            return _punctuated(case(self._word(rng)), rng)
        if kind < 0.71:  # a name that no dictionary has
            first, second = self._word(rng), self._word(rng)
            return case(first[: rng.randint(1, 5)] + second[-rng.randint(1, 5) :])
        if kind < 0.74:
            return self._word(rng).capitalize() + self._word(rng).capitalize()
        if kind < 0.765:
            joiner = rng.choice(("", "", "", "", "-", "-", "_", "/", "&", "."))
            return joiner.join(case(self._word(rng)) for _ in range(rng.choice((2, 2, 3, 4))))[:32]
        if kind < 0.8:
            return self._link(rng)[:36]
        if kind < 0.807:
            return rng.choice(_MARKS)
        if kind < 0.85:
            return _code(rng)
        return _number(rng)

    def _link(self, rng: Random) -> str:
        site = f"{self._word(rng)}.{rng.choice(_DOMAINS)}"
        start = rng.choice(("", "www.", "www.", "http://", "https://", self._word(rng) + "@"))
        link = start + site + (f"/{self._word(rng)}" if rng.random() < 0.2 else "")
        return link.upper() if rng.random() < 0.15 else link


def draw_case(rng: Random) -> Callable[[str], str]:
    return rng.choices((str.upper, str.capitalize, str.lower), (50, 30, 20))[0]


def _punctuated(word: str, rng: Random) -> str:
    if rng.random() < 0.2:
        return word + ("'S" if word.isupper() else "'s")
    if rng.random() < 0.25:
        start, end = rng.choice(("()", "()", '""', "''", "[]", "{}", "<>"))
        return rng.choice((start + word + end, start + word, word + end))
    return (
        rng.choice("#@*") + word if rng.random() < 0.07 else word + rng.choice(".....,,,,,,,!!?::;")
    )


def _digits(rng: Random, fewest: int, most: int) -> str:
    digits = rng.choices(string.digits, k=rng.randint(fewest, most))
    for place in range(1, len(digits)):
        if rng.random() < 0.2:  # runs are what CTC finds hard
            digits[place] = digits[place - 1]
    return "".join(digits)


def _code(rng: Random) -> str:
    characters = rng.choices(
        (
            string.ascii_uppercase,
            string.ascii_uppercase + string.digits * 2,
            string.ascii_lowercase,
            string.ascii_letters + string.digits,
            string.ascii_letters + string.digits + string.punctuation,
        ),
        (8, 5, 2, 2, 2),
    )[0]
    return "".join(rng.choices(characters, k=rng.choice((1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 11))))


def _number(rng: Random) -> str:
    whole = str(int(10 ** rng.uniform(0, 3.3)))
    kind = rng.random()
    if kind < 0.13:
        return whole
    if kind < 0.19:
        return str(rng.randint(1800, 2040))
    if kind < 0.53:
        any_cents, thousands = "." + _digits(rng, 2, 2), "," + _digits(rng, 3, 3)
        cents = rng.choice(("", ".00", ".99", ".50", ".5", ",50", *[any_cents, thousands] * 5))
        return rng.choice(("$", "$", "$", "", "", "RM", "-")) + whole + cents
    if kind < 0.6:
        return whole + rng.choice(_UNITS)
    if kind < 0.76:
        day, month = f"{rng.randint(1, 31):02}", f"{rng.randint(1, 12):02}"
        year = str(rng.randint(1950, 2040))
        parts = rng.choice(((day, month, year), (month, day, year[2:]), (year, month, day)))
        return rng.choice("//-.").join(parts)
    if kind < 0.81:
        return f"{rng.randint(0, 23)}:{rng.randrange(60):02}" + rng.choice(("", "", "am", "PM"))
    if kind < 0.9:
        groups = [_digits(rng, 2, 4) for _ in range(rng.randint(2, 4))]
        return rng.choice(("", "", "", "+", "#")) + rng.choice("---.").join(groups)
    return _digits(rng, 3, rng.choice((8, 12, 24)))
