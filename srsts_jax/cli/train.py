"""`srsts train`."""

import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from srsts_jax.cli.output import complain, progress_bar


def train(
    config: Annotated[str, Option(metavar="NAME|FILE", help="A named config, or a YAML file.")],
    workdir: Annotated[
        Path, Option(metavar="DIR", help="Where the run is kept, and resumed from.")
    ],
    data: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Annotated photos, in place of the config's. May be repeated."),
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="The length of the whole run.")] = None,
    init: Annotated[
        str | None, Option(metavar="FILE", help="Weights to start from, or 'shipped'.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Such as data.batch_size=4. May be repeated."),
    ] = None,
) -> None:
    """Train a model, or resume its training."""
    from srsts_jax.config.files import load_config

    options: dict[str, Any] = {"steps": steps, "init": init}
    if data:
        options["data"] = {"sources": [{"path": str(path)} for path in data]}
    given = {key: value for key, value in options.items() if value is not None}
    resolved = load_config(config, [*(settings or ()), given])

    from srsts_jax.training import loop

    first: list[tuple[float, float]] = []
    with progress_bar(transient=False) as bar:
        task = bar.add_task("compiling", total=1)

        def report(step: int, progress: float, metrics: dict[str, float]) -> None:
            if not first:
                first.append((time.monotonic(), progress))
                bar.reset(task, completed=progress)  # type: ignore[arg-type]
            bar.update(task, completed=progress, description=f"step {step}")
            if metrics:
                (began, before), now = first[0], time.monotonic()
                left = (now - began) * (1 - progress) / max(progress - before, 1e-9)
                shown = [name for name in ("loss", "ctc", "validation_f") if name in metrics]
                figures = "  ".join(f"{name} {metrics[name]:.3f}" for name in shown)
                print(
                    f"step {step}  {figures}  {timedelta(seconds=round(left))} left",
                    file=sys.stderr,
                )

        weights = loop.train(resolved, workdir, report)
    if weights is None:
        complain("stopped; the same command resumes from here")
        raise typer.Exit(130)
    print(weights)
