"""What the commands share: messages and progress on standard error, and a guard for outputs."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from srsts_jax.errors import InputError

if TYPE_CHECKING:
    from rich.progress import Progress


def complain(error: object) -> None:
    print(f"srsts: {error}", file=sys.stderr)


def refuse_overwriting(output: Path | None, *inputs: Path | None) -> None:
    if (
        output
        and output.exists()
        and any(one and one.exists() and output.samefile(one) for one in inputs)
    ):
        raise InputError(f"{output}: writing it would overwrite an input")


def drawing_paths(images: list[Path], folder: Path, ending: str) -> dict[Path, Path]:
    """Each stem with the ending, numbered where it would clash with another or with an input."""
    taken = {str(path.resolve()).lower() for path in images}
    paths = {}
    for image in images:
        path, number = folder / f"{image.stem}{ending}", 1
        while str(path.resolve()).lower() in taken:
            number += 1
            path = folder / f"{image.stem}-{number}{ending}"
        taken.add(str(path.resolve()).lower())
        paths[image] = path
    return paths


def tracked[T](items: Iterable[T], count: int, description: str) -> Iterator[T]:
    """With a progress bar where one helps; it is slow to import."""
    if count > 1 and sys.stderr.isatty():
        with progress_bar() as bar:
            yield from bar.track(items, count, description=description)
    else:
        yield from items


def progress_bar(transient: bool = True) -> Progress:
    """Shown only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    return Progress(
        console=Console(stderr=True),
        transient=transient,
        redirect_stdout=sys.stdout.isatty(),
        speed_estimate_period=300,
        disable=not sys.stderr.isatty(),
    )
