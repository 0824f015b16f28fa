"""Writes the synthetic sets behind docs/scripts.md, under data/synthetic.

    python scripts/make_script_sets.py

It expects data/fonts and data/script_fonts, as the two font collectors write them.
"""

from pathlib import Path

from msgspec.structs import replace

from srsts_jax.config.training import SynthConfig
from srsts_jax.data.formats.jsonl import write_set
from srsts_jax.data.synth.folder import picture
from srsts_jax.data.synth.scenes import Synthesizer
from srsts_jax.writing import SCRIPTS, UNSEEN


def write(
    name: str, mixtures: list[tuple[str, ...]], fonts: str, size: tuple[int, int], each: int
) -> None:
    """`each` pictures for each mixture of scripts."""
    config = SynthConfig(
        fonts=f"data/fonts/{fonts}",
        words="data/fonts/train/words.txt",
        heights=(12, size[0] / 9),
        words_only=True,
        script_fonts=f"data/script_fonts/{fonts}",
        straight=True,
    )
    pictures = (
        picture(synthesizer, size, sum(name.encode()), number)
        for index, scripts in enumerate(mixtures)
        for synthesizer in [Synthesizer(replace(config, scripts=scripts))]
        for number in range(index * each, (index + 1) * each)
    )
    write_set(Path("data/synthetic", name), pictures)


if __name__ == "__main__":
    write("validation", [(script,) for script in SCRIPTS], "train", (384, 512), 20)
    write("test", [(script,) for script in UNSEEN], "held_out", (384, 512), 50)
    # As in MLT, most pictures have some Latin beside their own script.
    write("cross", [(*[script] * 5, "Latin") for script in SCRIPTS], "train", (256, 320), 300)
