"""What the commands share: messages and progress on standard error, and a guard for outputs."""

import sys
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


def progress_bar(transient: bool = True) -> "Progress":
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
