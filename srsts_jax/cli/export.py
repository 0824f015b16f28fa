"""`srsts export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from srsts_jax.cli.output import refuse_overwriting
from srsts_jax.cli.spot import WeightsFile


def export(
    out: Annotated[
        Path, Option(metavar="FILE", help="ONNX if it ends in .onnx; else jax.export's.")
    ],
    weights: WeightsFile = None,
    width: Annotated[int, Option(min=1, max=8192, help="Of the photos that it will take.")] = 1280,
    height: Annotated[int, Option(min=1, max=8192)] = 720,
    words: Annotated[int, Option(min=1, max=512, help="The most anchors that it weighs.")] = 128,
) -> None:
    """Write the whole spotter, from pixels to words, as one program."""
    from srsts_jax.inference.export import export
    from srsts_jax.weights.file import SHIPPED, load_weights

    refuse_overwriting(out, weights or SHIPPED)
    export(load_weights(weights), out, (height, width), words)
    print(out)
