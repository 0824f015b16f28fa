"""`srsts synth`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from srsts_jax.cli.output import progress_bar
from srsts_jax.cli.scripts import names_in
from srsts_jax.errors import InputError
from srsts_jax.writing import SCRIPTS


def synth(
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    count: Annotated[int, Option(metavar="N", min=1, help="How many pictures.")],
    seed: Annotated[int, Option(help="The same seed and fonts give the same pictures.")] = 0,
    width: Annotated[int, Option(min=64, max=4096)] = 768,
    height: Annotated[int, Option(min=64, max=4096)] = 512,
    fonts: Annotated[
        str | None, Option(metavar="DIR", help="Fonts to use, in place of the system's.")
    ] = None,
    words: Annotated[
        str | None,
        Option(metavar="FILE", help="Words to use, commonest first: Latin, or the one script's."),
    ] = None,
    scripts: Annotated[
        str,
        Option(metavar="A,B,...", help="Straight signs in these scripts, or in 'all' of MLT's."),
    ] = "",
    script_fonts: Annotated[
        str | None, Option(metavar="DIR", help="As --fonts, for the scripts other than Latin.")
    ] = None,
) -> None:
    """Make pictures of synthetic text, with their truth. The folder serves as --data."""
    from srsts_jax.config.training import SynthConfig
    from srsts_jax.data.synth.folder import write_scenes
    from srsts_jax.data.synth.scenes import Synthesizer

    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out}: not empty")
    names = SCRIPTS if scripts.lower() == "all" else tuple(names_in(scripts))
    synthesizer = Synthesizer(
        SynthConfig(
            fonts, words, (14, 64), scripts=names, script_fonts=script_fonts, straight=bool(names)
        ),
        script_words=words if len(names) == 1 else None,
    )
    with progress_bar() as bar:
        numbers = bar.track(range(count), description="drawing")
        write_scenes(out, synthesizer, (height, width), seed, numbers)
    print(out)
