"""`srsts scripts`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, group, option

from srsts_jax.cli import options
from srsts_jax.cli.output import complain, progress_bar, refuse_overwriting
from srsts_jax.cli.spot import spot_each
from srsts_jax.errors import InputError
from srsts_jax.writing import Method

if TYPE_CHECKING:
    from srsts_jax.multiscript.spotter import ScriptSpotter


@group("scripts")
def app() -> None:
    """Find words in any script, and name the script."""


class Photos(StrEnum):
    ALL = "all"
    SEEN = "seen"
    UNSEEN = "unseen"


DETECTOR = options.path("--detector", "FILE", "In place of the shipped detector.")
IDENTIFIER = options.path("--identifier", "FILE", "In place of the shipped identifier.")
AMONG = option(
    "--among",
    metavar="A,B,...",
    default="",
    show_default=False,
    help="Choose only among these scripts.",
)
METHOD = options.choice("--method", Method, Method.EXAMPLES, "What stands for each script.")


def names_in(text: str) -> list[str]:
    return [name.strip().title() for name in text.split(",") if name.strip()]


def _loaded(
    detector: Path | None, identifier: Path | None, among: str, method: Method
) -> ScriptSpotter:
    from srsts_jax.multiscript.spotter import ScriptSpotter

    return ScriptSpotter.load(detector, identifier, names_in(among), method)


@app.command()
@options.PATHS
@DETECTOR
@IDENTIFIER
@AMONG
@METHOD
@options.DRAW
@options.OUT
def spot(
    paths: tuple[Path, ...],
    detector: Path | None,
    identifier: Path | None,
    among: str,
    method: Method,
    draw: Path | None,
    out: Path | None,
) -> None:
    """Find the words in photos, and name each one's script.

    Prints a table on a terminal, and JSON Lines when piped.
    """
    refuse_overwriting(out, detector, identifier)
    spot_each(paths, lambda: _loaded(detector, identifier, among, method), draw, out)


@app.command()
@options.DATA
@DETECTOR
@IDENTIFIER
@AMONG
@METHOD
@options.choice(
    "--photos",
    Photos,
    Photos.ALL,
    "The paper's split: photos with only such scripts, named among those alone.",
)
@options.JSON
def evaluate(
    data: str,
    detector: Path | None,
    identifier: Path | None,
    among: str,
    method: Method,
    photos: Photos,
    as_json: bool,
) -> None:
    """Give box precision, recall and F, and each script's average precision."""
    import msgspec

    from srsts_jax.data.formats import read_records
    from srsts_jax.evaluation import provenance
    from srsts_jax.evaluation.scoring import image_names
    from srsts_jax.multiscript import evaluation
    from srsts_jax.writing import SEEN, UNSEEN

    records = evaluation.of_split(read_records(data, "test"), photos)
    image_names(records)
    own = {Photos.SEEN: SEEN, Photos.UNSEEN: UNSEEN}.get(photos, ())
    spotter = _loaded(detector, identifier, among or ",".join(own), method)
    with progress_bar() as bar:
        figures = evaluation.figures(records, evaluation.predict(spotter, bar.track(records)))
    if not as_json:
        print(_table(figures))
        return
    naming = {
        "method": method,
        "among": spotter.among,
        "identifier": msgspec.to_builtins(spotter.namer.weights.model),
        "identifier_sha256": provenance.weights_digest(spotter.namer.weights),
    }
    print(json.dumps(figures | naming | provenance.of_spotting(records, spotter.detector.weights)))


def _table(figures: dict[str, Any]) -> str:
    def cell(value: float | None) -> str:
        return f"{'-' if value is None else f'{value:.4f}':>11}"

    rows = figures["scripts"] | {"combined": figures | {"ap": figures["map"]}}
    lines = [f"{'script':12} words  precision     recall          F         AP"]
    lines += [
        f"{name:12}{row['words']:6}"
        + "".join(cell(row[key]) for key in ("precision", "recall", "f", "ap"))
        for name, row in rows.items()
    ]
    means = (f"{group} {cell(figures[f'map_{group}']).strip()}" for group in ("seen", "unseen"))
    return "\n".join([*lines, f"\nmAP: {', '.join(means)}"])


@app.command()
@argument("scripts", metavar="NAME...", nargs=-1, required=True)
@options.path("--out", "FILE", "Write the new identifier here.", required=True)
@IDENTIFIER
@option("--fonts", metavar="FILE|DIR", help="In place of the system's fonts.")
@option("--words", metavar="FILE", help="Words in the script, commonest first.")
@options.path("--crops", "DIR", "Pictures of single words, in place of fonts.")
def add(
    scripts: tuple[str, ...],
    out: Path,
    identifier: Path | None,
    fonts: str | None,
    words: str | None,
    crops: Path | None,
) -> None:
    """Teach the identifier a script, such as Thai, from a font or a few crops, with no training."""
    from srsts_jax.multiscript.examples import from_crops, from_fonts
    from srsts_jax.multiscript.spotter import load_identifier
    from srsts_jax.weights.file import save_weights

    names = names_in(",".join(scripts))
    if crops and (fonts or words):
        raise InputError("give --crops, or else --fonts and --words")
    if (crops or words) and len(names) > 1:
        raise InputError("--crops and --words are for one script at a time")
    if out.exists() and not (identifier and identifier.exists() and out.samefile(identifier)):
        raise InputError(f"{out} exists: give it as --identifier too, to add to it")
    weights = load_identifier(identifier)
    for name in names:
        weights = (
            from_crops(weights, name, crops) if crops else from_fonts(weights, name, fonts, words)
        )
    save_weights(weights, out)
    print(out)


@app.command()
@options.DATA
@options.path("--workdir", "DIR", "Where it is kept, and resumed from.", required=True)
@option("--config", metavar="NAME|FILE", default="scripts_cross", help="Each detector's.")
@options.settings("A setting of that config.")
def cross(data: str, workdir: Path, config: str, settings: tuple[str, ...]) -> None:
    """Train a detector on each script alone, test each on all, and draw the results."""
    from srsts_jax.multiscript.cross import cross_study
    from srsts_jax.training.start import run_config

    resolved = run_config(config, settings)
    result = cross_study(data, workdir, resolved, lambda news: print(news, file=sys.stderr))
    if result is None:
        complain("stopped; the same command resumes from here")
        sys.exit(130)
    print(f"{'F, tested on':12}" + "".join(f"{script:>10}" for script in result["f"]))
    for script, row in result["f"].items():
        print(f"{script:12}" + "".join(f"{f:10.3f}" for f in row.values()))
    print(*(f"{name}: {f:.3f}" for name, f in result["mean_f_by_labels"].items()), sep="\n")
    print(f"figures: {workdir}", file=sys.stderr)
