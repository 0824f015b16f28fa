"""`srsts export`."""

from pathlib import Path

from click import IntRange, command, option

from srsts_jax.cli import options
from srsts_jax.cli.output import refuse_overwriting


@command()
@options.path("--out", "FILE", "ONNX if it ends in .onnx; else jax.export's.", required=True)
@options.WEIGHTS
@option("--width", type=IntRange(1, 8192), default=1280, help="Of the photos that it will take.")
@option("--height", type=IntRange(1, 8192), default=720)
@option("--words", type=IntRange(1, 512), default=128, help="The most anchors that it weighs.")
def export(out: Path, weights: Path | None, width: int, height: int, words: int) -> None:
    """Write the whole spotter, pixels to words, as one program."""
    from srsts_jax.inference.export import export
    from srsts_jax.weights.file import SHIPPED, load_weights

    refuse_overwriting(out, weights or SHIPPED)
    export(load_weights(weights), out, (height, width), words)
    print(out)
