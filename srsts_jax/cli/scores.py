"""`srsts score` and `srsts evaluate`."""

import json
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import FloatRange, command, option

from srsts_jax.cli import options
from srsts_jax.cli.allocator import keep_freed_memory
from srsts_jax.cli.output import progress_bar, refuse_overwriting
from srsts_jax.errors import InputError
from srsts_jax.evaluation.protocols import Protocol

if TYPE_CHECKING:
    from srsts_jax.evaluation.results import Result
    from srsts_jax.weights.file import Weights


class Split(StrEnum):
    ALL = "all"
    VALIDATION = "validation"


PROTOCOL = options.choice(
    "--protocol", Protocol, Protocol.END_TO_END, "The rule by which a prediction is right."
)
LEXICON = options.path(
    "--lexicon", "PATH", "A word list or pair list, or a folder or zip with one an image."
)
CUTOFF = option(
    "--lexicon-cutoff",
    metavar="D",
    type=FloatRange(0),
    help="Delete predictions this far, or further, from the lexicon.",
)
REPORT = options.path("--report", "DIR", "Write an HTML report here.")


@command()
@options.DATA
@options.path("--predictions", "PATH", "JSON Lines, or a competition folder or zip.", required=True)
@PROTOCOL
@LEXICON
@CUTOFF
@REPORT
@options.JSON
def score(
    data: str,
    predictions: Path,
    protocol: Protocol,
    lexicon: Path | None,
    lexicon_cutoff: float | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Score any system's predictions."""
    from srsts_jax.evaluation.results import Benchmark

    benchmark = Benchmark(data, protocol, lexicon, lexicon_cutoff)
    _present({None: benchmark.score(predictions)}, report, as_json)


@command()
@options.DATA
@option("--weights", metavar="FILE|WORKDIR", help="By default, the shipped weights.")
@option(
    "--step",
    metavar="N|best|all",
    help="Which of a work folder's checkpoints; by default the last.",
)
@PROTOCOL
@LEXICON
@CUTOFF
@options.choice(
    "--split", Split, Split.ALL, "'validation': only the photos that training holds out."
)
@options.settings("A decoding setting.")
@REPORT
@options.path("--submission", "FILE", "Write a competition zip here.")
@options.JSON
def evaluate(
    data: str,
    weights: str | None,
    step: str | None,
    protocol: Protocol,
    lexicon: Path | None,
    lexicon_cutoff: float | None,
    split: Split,
    settings: tuple[str, ...],
    report: Path | None,
    submission: Path | None,
    as_json: bool,
) -> None:
    """Run weights on annotated photos, and score them."""
    from dataclasses import replace

    from srsts_jax.config.files import overridden
    from srsts_jax.evaluation.results import Benchmark

    keep_freed_memory()
    part = "train" if split is Split.VALIDATION else "test"
    benchmark = Benchmark(data, protocol, lexicon, lexicon_cutoff, part)
    refuse_overwriting(submission, Path(data), Path(weights or data), lexicon)
    results = {}
    with progress_bar() as bar:
        for number, one in _chosen_weights(weights, step):
            one = replace(one, decoding=overridden(one.decoding, settings, "--set"))
            results[number] = benchmark.evaluate(one, split is Split.VALIDATION, bar.track)
    if submission:
        [*results.values()][-1].write_submission(submission)
    _present(results, report, as_json)


def _chosen_weights(path: str | None, step: str | None) -> Iterator[tuple[int | None, Weights]]:
    from srsts_jax.places import place

    if path is None or not place(path).is_dir():
        from srsts_jax.weights.file import load_weights

        if step is not None:
            raise InputError("--step needs a work folder as --weights")
        yield None, load_weights(path)
        return
    from srsts_jax.training.workdir import Workdir

    with Workdir(path) as workdir:
        kept = workdir.checkpoints.steps
        wanted = str(workdir.best(kept)) if step == "best" else step
        chosen = kept[-1:] if step is None else [one for one in kept if wanted in ("all", str(one))]
        if not chosen:
            listed = ", ".join(map(str, kept)) or "none"
            raise InputError(f"{path}: no such checkpoint; the steps it has: {listed}")
        for number in chosen:
            yield number, workdir.load_weights(number)


def _present(results: dict[Any, Result], report: Path | None, as_json: bool) -> None:
    """`results` is by training step, or has the one key None. The last one heads the record."""
    last = [*results.values()][-1]
    steps = {step: result for step, result in results.items() if step is not None}
    record = last.record
    if steps:
        rows = [
            {"step": step, **one.score.figures(), "weights_sha256": one.record["weights_sha256"]}
            for step, one in steps.items()
        ]
        record = record | {"steps": rows}
    if as_json:
        print(json.dumps(record))
    else:
        held_out = ", held out from training" if record.get("validation_share") else ""
        print(f"protocol  {last.score.protocol}: {last.score.protocol.rule}")
        print(f"lexicon   {record['lexicon']}")
        print(f"data      {record['images']} images, {record['words']} words{held_out}\n")
        print(f"{'step':>8}  " * bool(steps) + "precision  recall       F  misread")
        for step, one in results.items():
            print(_row(step, one.score.figures()))
    if report:
        from srsts_jax.evaluation.report import write_report

        scores = {step: result.score for step, result in steps.items()}
        page = write_report(report, last.score, record, last.candidates, scores)
        print(f"report: {page}", file=sys.stderr)


def _row(step: int | None, figures: dict[str, Any]) -> str:
    cells = [] if step is None else [f"{step:8}"]
    for name, width in (("precision", 9), ("recall", 6), ("f", 6), ("error_rate", 7)):
        cells.append(("-" if figures[name] is None else f"{figures[name]:.4f}").rjust(width))
    if step is not None:
        cells.append("#" * round(40 * figures["f"]))
    return "  ".join(cells)
