"""`srsts import-torch`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from srsts_jax.cli.output import refuse_overwriting


class Benchmark(StrEnum):
    TOTALTEXT = "totaltext"
    ICDAR2015 = "icdar2015"
    CTW1500 = "ctw1500"


def import_torch(
    file: Annotated[Path, Argument(help="A checkpoint released by the SRSTS authors.")],
    out: Annotated[Path, Option(metavar="FILE", help="The weights file to write.")],
    benchmark: Annotated[
        Benchmark | None,
        Option(help="Whose decoding settings to record. By default, told from the file."),
    ] = None,
    alphabet: Annotated[
        str | None, Option(help="The checkpoint's characters in class order, if not the usual.")
    ] = None,
) -> None:
    """Turn one of the authors' PyTorch checkpoints into a weights file."""
    from srsts_jax.weights.file import save_weights
    from srsts_jax.weights.released import import_released

    refuse_overwriting(out, file)
    weights = import_released(file, benchmark, alphabet)
    save_weights(weights, out)
    print(f"{out}: with the authors' decoding settings for {weights.training['benchmark']}")
