"""`srsts train`."""

import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from click import IntRange, command, option

from srsts_jax.cli import options
from srsts_jax.cli.output import complain, progress_bar

if TYPE_CHECKING:
    from pathlib import Path

    from rich.progress import Progress

    from srsts_jax.config.training import TrainConfig


@command()
@option("--config", metavar="NAME|FILE", required=True, help="A named config, or a YAML file.")
@option("--workdir", metavar="DIR", required=True, help="Where the run is kept, and resumed from.")
@option(
    "--data",
    metavar="PATH",
    multiple=True,
    help="Annotated photos, in place of the config's. May be repeated.",
)
@option("--steps", metavar="N", type=int, help="The length of the whole run.")
@option("--init", metavar="FILE", help="Weights to start from, or 'shipped'.")
@options.settings("Such as data.batch_size=4.")
@option("--distributed", is_flag=True, help="Join the other hosts of a TPU pod or Slurm job.")
@option("--coordinator", metavar="HOST:PORT", help="On any other cluster: host 0's address.")
@option("--hosts", metavar="N", type=IntRange(1), help="How many hosts.")
@option("--host", metavar="I", type=IntRange(0), help="This one's index.")
def train(
    config: str,
    workdir: str,
    data: tuple[str, ...],
    steps: int | None,
    init: str | None,
    settings: tuple[str, ...],
    distributed: bool,
    coordinator: str | None,
    hosts: int | None,
    host: int | None,
) -> None:
    """Train a model, or resume its training."""
    from srsts_jax.config.files import load_config

    given: dict[str, Any] = {"steps": steps, "init": init}
    if data:
        given["data"] = {"sources": [{"path": path} for path in data]}
    overrides: list[Any] = [*settings, {key: one for key, one in given.items() if one is not None}]
    load_config(config, overrides)  # a mistake in it is reported before JAX is imported

    from srsts_jax.training import loop
    from srsts_jax.training.hosts import is_leader, join
    from srsts_jax.training.start import run_config

    if distributed or (coordinator, hosts, host) != (None, None, None):
        join(coordinator, hosts, host)
    resolved = run_config(config, overrides)
    if not is_leader():
        sys.exit(0 if loop.train(resolved, workdir) else 130)
    with progress_bar(transient=False) as bar:
        weights = loop.train(resolved, workdir, _Reporter(bar))
    if weights is None:
        complain("stopped; the same command resumes from here")
        sys.exit(130)
    _compare(resolved, weights)
    print(weights)


class _Reporter:
    def __init__(self, bar: Progress) -> None:
        self._bar, self._task = bar, bar.add_task("compiling", total=1)
        self._first: tuple[float, float] | None = None

    def __call__(self, step: int, progress: float, metrics: dict[str, float]) -> None:
        shown = [name for name in ("loss", "ctc", "spelling", "validation_f") if name in metrics]
        line = [f"step {step}", *(f"{name} {metrics[name]:.3f}" for name in shown)]
        if step and not self._first:
            self._first = time.monotonic(), progress
            self._bar.reset(self._task, completed=progress)  # type: ignore[arg-type]
        if self._first:
            self._bar.update(self._task, completed=progress, description=line[0])
            began, before = self._first
            if progress > before:
                left = (time.monotonic() - began) * (1 - progress) / (progress - before)
                line.append(f"{timedelta(seconds=round(left))} left")
        if metrics:
            print("  ".join(line), file=sys.stderr)


def _compare(config: TrainConfig, weights: Path) -> None:
    """Says what fine-tuning did."""
    from srsts_jax.training.logs import read_metrics
    from srsts_jax.weights.file import load_weights

    alphabet = load_weights(weights).model.alphabet if config.extend_alphabet else ""
    if added := alphabet[len(config.model.alphabet) :]:
        print(f"added to the alphabet: {added}", file=sys.stderr)
    scored = [
        one for one in read_metrics(weights.with_name("metrics.jsonl")) if "validation_f" in one
    ]
    if scored and scored[0]["step"] == 0:
        before, after = scored[0], scored[-1]
        print(
            f"F on {after['validation_photos']} held-out photos: "
            f"{before['validation_f']:.3f} before, {after['validation_f']:.3f} after",
            file=sys.stderr,
        )
    elif not scored and config.init and config.data.sources and config.validate_every:
        complain("no photo was held out, so there is no score: raise data.validation")
