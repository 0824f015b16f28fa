"""The `srsts` command."""

import atexit
import gc
import os
import sys
import warnings

import click

from srsts_jax.cli import data, export, import_torch, scores, scripts, spot, synth, train
from srsts_jax.cli.output import complain
from srsts_jax.errors import InputError

app = click.Group(
    "srsts",
    [
        spot.spot,
        train.train,
        scores.evaluate,
        scores.score,
        data.check_data,
        data.build_tfds,
        synth.synth,
        import_torch.import_torch,
        export.export,
        scripts.app,
    ],
    help="Find and read text in photos.",
    context_settings={"show_default": True, "max_content_width": 100},
)


def main() -> None:
    gc.set_threshold(100_000)  # importing and tracing make many objects, and little garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on XLA's cores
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
        app(prog_name="srsts", standalone_mode=False)
        print(end="", flush=True)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort as abort:
        if isinstance(abort.__cause__, EOFError):  # Click takes any for the user's
            raise abort.__cause__ from None
        sys.exit(130)
    except InputError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(1)
