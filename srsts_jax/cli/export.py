"""`srsts export`."""

from pathlib import Path

from click import Choice, IntRange, command, option

from srsts_jax.cli import options
from srsts_jax.cli.output import refuse_overwriting


@command()
@options.path("--out", "FILE", "ONNX if it ends in .onnx; else jax.export's.", required=True)
@options.WEIGHTS
@option("--width", type=IntRange(1, 8192), default=1280, help="Of the photos that it will take.")
@option("--height", type=IntRange(1, 8192), default=720)
@option("--words", type=IntRange(1, 512), default=128, help="The most anchors that it weighs.")
@option("--batch", type=IntRange(1, 256), help="Take this many photos at once.")
@option(
    "--precision",
    type=Choice(["float32", "bfloat16"]),
    default="float32",
    help="bfloat16 suits GPUs and TPUs.",
)
def export(
    out: Path,
    weights: Path | None,
    width: int,
    height: int,
    words: int,
    batch: int | None,
    precision: str,
) -> None:
    """Write the whole spotter, pixels to words, as one program."""
    from srsts_jax.inference.export import export
    from srsts_jax.weights.file import SHIPPED, load_weights

    refuse_overwriting(out, weights or SHIPPED)
    size = (batch, height, width) if batch else (height, width)
    export(load_weights(weights), out, size, words, precision)
    print(out)
