"""The `srsts` command."""

import atexit
import gc
import os
import sys
import warnings

import typer

from srsts_jax.cli import data, export, import_torch, scores, scripts, spot, synth, train
from srsts_jax.cli.output import complain
from srsts_jax.errors import InputError

app = typer.Typer(
    help="Find and read text in photos.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    spot.spot,
    train.train,
    scores.evaluate,
    scores.score,
    data.check_data,
    data.build_tfds,
    synth.synth,
    import_torch.import_torch,
    export.export,
):
    app.command()(command)
app.add_typer(scripts.app, name="scripts")


def main() -> None:
    gc.set_threshold(100_000)  # importing and tracing make many objects, and little garbage
    warnings.filterwarnings("ignore", module=r"PIL\.")  # a file that matters gets a line from us
    # Taking JAX's objects apart would add a tenth to a short command's time. Registered first,
    # this runs after every other exit handler.
    atexit.register(os._exit, 0)
    try:
        _run()
    except BaseException:
        atexit.unregister(os._exit)
        raise


def _run() -> None:
    """Returns only after a success, with all its output written."""
    try:
        try:
            app(prog_name="srsts")
        except SystemExit as end:
            if end.code:
                raise
        print(end="", flush=True)
    except InputError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(1)
