"""`srsts import-torch`."""

from enum import StrEnum
from pathlib import Path

from click import argument, command, option

from srsts_jax.cli import options
from srsts_jax.cli.output import refuse_overwriting


class Benchmark(StrEnum):
    TOTALTEXT = "totaltext"
    ICDAR2015 = "icdar2015"
    CTW1500 = "ctw1500"


@command()
@argument("file", type=Path)
@options.path("--out", "FILE", "The weights file to write.", required=True)
@options.choice(
    "--benchmark",
    Benchmark,
    None,
    "Whose decoding settings to record. By default, told from the file.",
)
@option("--alphabet", help="The checkpoint's characters in class order, if not the usual.")
def import_torch(file: Path, out: Path, benchmark: Benchmark | None, alphabet: str | None) -> None:
    """Turn a checkpoint of the authors' into a weights file."""
    from srsts_jax.weights.file import save_weights
    from srsts_jax.weights.released import import_released

    refuse_overwriting(out, file)
    weights = import_released(file, benchmark, alphabet)
    save_weights(weights, out)
    print(f"{out}: with the authors' decoding settings for {weights.training['benchmark']}")
