"""Reading text files line by line, so that errors name the file and the line."""

import re
import zipfile
from collections.abc import Callable, Collection
from pathlib import Path

from srsts_jax.errors import InputError

TextFile = Path | zipfile.Path


def read_text(path: TextFile) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def opening(path: Path) -> str:
    """Enough of a file's start to tell its format by."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(4096).lstrip()
    return read_text(path) if start.startswith("\ufffd\ufffd") else start  # it refuses UTF-16


def parse_lines[T](path: TextFile, parse: Callable[[str], T]) -> list[T]:
    """Applies `parse`, which raises ValueError on a bad line, to each line that is not blank."""
    return parse_entries(path, read_text(path), parse)


def parse_entries[T](
    path: TextFile,
    text: str,
    parse: Callable[[str], T],
    starts: Callable[[str], bool] | None = None,
) -> list[T]:
    """As `parse_lines`. A line that fails `starts` carries on the one before."""
    entries: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if entries and starts and not starts(line):
            entries[-1] = entries[-1][0], f"{entries[-1][1]} {line}"
        elif line.strip():
            entries.append((number, line))
    parsed = []
    for number, entry in entries:
        try:
            parsed.append(parse(entry))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return parsed


def parse_document[T](path: Path, parse: Callable[[str], T]) -> T:
    """Applies `parse` to a whole file of JSON."""
    text = read_text(path)
    try:
        return parse(text)
    except InputError:
        raise
    except ValueError as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        line = text.encode()[: int(byte[1])].count(b"\n") + 1 if byte else 0
        raise InputError(f"{path}{f', line {line}' * bool(line)}: {error}") from None


def is_bundle(path: Path) -> bool:
    """Whether this is a folder or zip file, of one text file for each image."""
    return path.is_dir() or path.suffix.lower() == ".zip"


def files_by_image(bundle: Path, images: Collection[str]) -> dict[str, TextFile]:
    """A bundle's files, named `NAME.txt` or `PREFIX_NAME.txt`, by the stem NAME of their image."""
    found: dict[str, TextFile] = {}
    files = [path for path in members(bundle) if not path.name.startswith(".")]
    texts = [path for path in files if path.suffix.lower() == ".txt"]
    if files and not texts:
        raise InputError(f"{bundle}: expected a .txt file for each image, and found none")
    for path in texts:
        parts = path.stem.split("_")
        endings = ("_".join(parts[start:]) for start in range(len(parts)))
        name = next((ending for ending in endings if ending in images), None)
        if name is None:
            raise InputError(f"{path} is for an image that the data does not have")
        if name in found:
            raise InputError(f"{found[name]} and {path} are both for {name}")
        found[name] = path
    return found


def members(bundle: Path) -> list[TextFile]:
    if bundle.is_dir():
        return [*sorted(bundle.rglob("*"))]
    try:
        root = zipfile.Path(bundle)
    except zipfile.BadZipFile:
        raise InputError(f"{bundle}: not a zip file") from None
    return [root / name for name in root.root.namelist()]
