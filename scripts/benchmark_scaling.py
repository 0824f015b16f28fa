"""Times srsts against itself: on more photos, pixels and words, and `paper` against its dense pass.

    python scripts/benchmark_scaling.py DATA [PART...]

DATA is as for check_set.py. The parts are paper, sizes, commands and many.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import jax
import numpy as np
from benchmark import SRSTS_COMMAND, row, run, seconds
from check_set import Maker
from random_paper import random_paper, with_words

from srsts_jax import Spotter
from srsts_jax.images import as_rgb, images_under
from srsts_jax.model import winograd
from srsts_jax.model.srsts import SRSTS


def warm(work: Callable[..., Any], *arguments: Any) -> float:
    return min([seconds(partial(work, *arguments)) for _ in range(4)][1:])


def paper(data: Path) -> None:
    """The three take turns, so that a slow spell of the machine falls on all alike."""
    image = cv2.resize(as_rgb(images_under(data / "totaltext/test")[0]), (896, 640))
    weights = with_words(random_paper(), image, 20)
    spotter, on_device = Spotter(weights), (jax.device_put(weights.variables), image[None])

    def dense_pass() -> Callable[[], Any]:
        encode = jax.jit(partial(SRSTS(weights.model).apply, method="encode"))
        program = encode.lower(*on_device).compile()
        return lambda: jax.block_until_ready(program(*on_device))

    works: dict[str, Callable[[], Any]] = {
        f"paper, spotting {len(spotter(image))} words": partial(spotter, image),
        "its dense pass": dense_pass(),
    }
    with winograd.avoided():
        works["its dense pass, by XLA's own convolutions"] = dense_pass()
    times = np.array([[*map(seconds, works.values())] for _ in range(10)][1:])
    for name, own in zip(works, times.T, strict=True):
        row(name, np.median(own), np.median(own / times[:, 0]))


def sizes(data: Path) -> None:
    spotter, photo = Spotter.load(), as_rgb(images_under(data / "icdar2015/test")[1])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "photo.jpg")
        for size in ((1460, 820), (4618, 2598)):
            cv2.imwrite(str(path), cv2.resize(photo[..., ::-1], size))
            row(f"{np.prod(size) / 1e6:.1f} megapixels", warm(spotter, path), len(spotter(path)))
        for size in ((840, 1188), (2480, 3508)):
            page, words = Maker(data, 0).page(size, 29)
            page.save(path)
            row(f"a page of {len(words)} words", warm(spotter, path), len(spotter(path)))


def commands(data: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        times: dict[str, list[float]] = {}
        for count in (2, 20, 200):  # the first only compiles
            folder = Path(temporary, str(count))
            for name, *arguments in (
                ("synth", "--out", folder, "--count", str(count), "--fonts", data / "fonts/train"),
                ("check-data", folder),
                ("evaluate", "--data", folder),
                ("scripts spot", folder),
            ):
                times.setdefault(name, []).append(run(*SRSTS_COMMAND, *name.split(), *arguments)[0])
    for name, (_, usual, tenfold) in times.items():
        row(name, usual, tenfold)


def many(data: Path) -> None:
    """One `srsts spot`, from an empty cache. Linux only."""
    folders = "totaltext/test", "totaltext/train", "icdar2015/test"
    with tempfile.TemporaryDirectory() as cache:
        command = *SRSTS_COMMAND, "spot", *(str(data / name) for name in folders)
        spotting = subprocess.Popen(
            command, stdout=subprocess.PIPE, env=os.environ | {"SRSTS_CACHE": cache}
        )
        for count, _ in enumerate(spotting.stdout or (), 1):
            if count % 500 == 0:
                status = Path(f"/proc/{spotting.pid}/status").read_text()
                peak, now = (
                    int(kb) // 1024 for kb in re.findall(r"Vm(?:HWM|RSS):\s+(\d+)", status)
                )
                programs = len(list(Path(cache).iterdir()))
                row(f"{count} photos", f"{programs} programs", f"{now} MB", f"at most {peak} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (paper, sizes, commands, many)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
