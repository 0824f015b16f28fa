"""Characters and their class numbers."""

import string
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

BLANK = 0
ALPHANUMERIC = string.digits + string.ascii_lowercase
PRINTABLE = "".join(map(chr, range(32, 127)))


@dataclass(frozen=True)
class Alphabet:
    """Class 0 is the CTC blank and class i + 1 is `characters[i]`."""

    characters: str

    @property
    def classes(self) -> int:
        return len(self.characters) + 1

    @cached_property
    def punctuation(self) -> tuple[bool, ...]:
        """For each class, whether it is a character other than a letter or digit."""
        return (False, *(not character.isalnum() for character in self.characters))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        exact = {character: number for number, character in enumerate(self.characters, 1)}
        return {character.swapcase(): number for character, number in exact.items()} | exact

    def encode(self, text: str) -> list[int] | None:
        """Class numbers, or None if a character has none. A one-case alphabet folds case."""
        numbers = [self._numbers.get(character, BLANK) for character in text]
        return None if BLANK in numbers else numbers

    def extended(self, characters: Iterable[str]) -> Alphabet:
        """With these after its own, unless it folds their case or passes over them."""
        new = {one for one in characters if one.isprintable()}
        if self.characters == self.characters.lower() != self.characters.upper():
            new = {lower for one in new for lower in one.lower()}
        if not any(self.punctuation):
            new = set(filter(str.isalnum, new))
        return Alphabet(self.characters + "".join(sorted(new - set(self.characters))))

    def decode(self, numbers: Iterable[int]) -> str:
        return "".join(self.characters[number - 1] for number in numbers)


def frames_needed(numbers: list[int]) -> int:
    """The fewest CTC frames that can spell a word: a repeat needs a blank between."""
    return len(numbers) + sum(map(int.__eq__, numbers, numbers[1:], strict=False))
