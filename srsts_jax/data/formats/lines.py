"""Reading a text file line by line, so that errors name the file and the line."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from srsts_jax.errors import InputError

T = TypeVar("T")


def parse_lines(path: Path, parse: Callable[[str], T]) -> list[T]:
    """Applies `parse`, which raises ValueError on a bad line, to each line that is not blank."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    parsed = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                parsed.append(parse(line))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    return parsed
