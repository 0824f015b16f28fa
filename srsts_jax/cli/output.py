"""Messages and progress, which go to standard error."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


def complain(error: object) -> None:
    print(f"srsts: {error}", file=sys.stderr)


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
