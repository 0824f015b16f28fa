"""Photos a second on an accelerator, from pixels in the host's memory to words there.

    python scripts/benchmark_gpu.py [PART...]

The parts are single and batched, for `paper` exported in bfloat16; and paper and shipped, for
`Spotter`. Each figure is the median of three runs of a second.
"""

import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import jax
import numpy as np
from random_paper import random_paper, with_words

from srsts_jax import Spotter
from srsts_jax.images import as_rgb
from srsts_jax.inference.export import export

PHOTO = cv2.resize(as_rgb(Path(__file__).parents[1] / "examples/signs.jpg"), (896, 640))
BATCH = 16


def report(name: str, work: Callable[[], object], photos: int = 1) -> None:
    def rate() -> float:
        start, calls = time.perf_counter(), 0
        while (spent := time.perf_counter() - start) < 1:
            work()
            calls += 1
        return calls * photos / spent

    work()
    print(f"{name}: {median(rate() for _ in range(3)):.1f}", flush=True)


def exported(pixels: np.ndarray) -> Callable[[], tuple]:
    with tempfile.TemporaryDirectory() as folder:
        export(
            random_paper(), path := Path(folder, "paper.jax"), pixels.shape[:-1], 128, "bfloat16"
        )
        return partial(jax.jit(jax.export.deserialize(bytearray(path.read_bytes())).call), pixels)


def single() -> None:
    spot = exported(PHOTO)
    words = np.count_nonzero(spot()[1])
    report(f"paper exported, {words} words, one at a time", lambda: jax.device_get(spot()))


def batched() -> None:
    """Each batch is sent before the last one's words are fetched."""
    spot = exported(np.stack([np.roll(PHOTO, 16 * place, 1) for place in range(BATCH)]))
    sent = deque([spot()])

    def work() -> None:
        sent.append(spot())
        jax.device_get(sent.popleft())

    report(f"paper exported, {BATCH} at a time", work, BATCH)


def through_spotter(name: str, spotter: Spotter) -> None:
    report(f"{name}, Spotter, {len(spotter(PHOTO))} words", partial(spotter, PHOTO))
    report(f"{name}, Spotter.map", lambda: list(spotter.map([PHOTO] * 32)), 32)


def paper() -> None:
    through_spotter("paper", Spotter(with_words(random_paper(), PHOTO, 20)))


def shipped() -> None:
    through_spotter("shipped", Spotter.load())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (single, batched, paper, shipped)}
    print(jax.local_devices()[0].device_kind, "with JAX", jax.__version__)
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
