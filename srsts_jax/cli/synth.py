"""`srsts synth`."""

from pathlib import Path

from click import IntRange, command, option

from srsts_jax.cli import options
from srsts_jax.cli.output import progress_bar
from srsts_jax.cli.scripts import names_in
from srsts_jax.errors import InputError
from srsts_jax.writing import SCRIPTS


@command()
@options.path("--out", "DIR", "A new or empty folder.", required=True)
@option("--count", metavar="N", type=IntRange(1), required=True, help="How many pictures.")
@option("--seed", default=0, help="The same seed and fonts give the same pictures.")
@option("--width", type=IntRange(64, 4096), default=768)
@option("--height", type=IntRange(64, 4096), default=512)
@option("--fonts", metavar="DIR", help="Fonts to use, in place of the system's.")
@option(
    "--words", metavar="FILE", help="Words to use, commonest first: Latin, or the one script's."
)
@option(
    "--scripts",
    metavar="A,B,...",
    default="",
    show_default=False,
    help="Straight signs in these scripts, or in 'all' of MLT's.",
)
@option("--script-fonts", metavar="DIR", help="As --fonts, for the scripts other than Latin.")
def synth(
    out: Path,
    count: int,
    seed: int,
    width: int,
    height: int,
    fonts: str | None,
    words: str | None,
    scripts: str,
    script_fonts: str | None,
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
