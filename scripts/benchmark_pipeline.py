"""Times the `paper` input pipeline from JPEG files, labels included, and watches its memory.

    python scripts/benchmark_pipeline.py DATA [DATA...]

The first 150 photos of each set are saved as JPEG first. It needs Linux and two idle cores.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

from srsts_jax.config.files import load_config
from srsts_jax.data.examples import Examples
from srsts_jax.data.feeders import Batches, batches
from srsts_jax.data.formats import read_records
from srsts_jax.data.formats.jsonl import write_set

FEEDERS = "tf.data", "processes"
BATCH, WARM_UP, TIMED, WATCHED = 4, 30, 200, 2000


def feed(folder: str, feeder: str) -> Batches:
    data = {"sources": [{"path": folder}], "synthetic": 0, "feeder": feeder, "batch_size": BATCH}
    return batches(Examples(load_config("paper", [{"data": data}])))


def rate(folder: str, feeder: str, cores: int) -> float:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    with closing(feed(folder, feeder)) as source:
        times = [time.perf_counter() for _ in islice(source, WARM_UP + TIMED + 1)]
    return BATCH * TIMED / (times[-1] - times[WARM_UP])


def megabytes(folder: str, feeder: str) -> list[int]:
    """Resident in this process and its workers, after each quarter of the steps."""

    def resident() -> int:
        pids = [os.getpid(), *(child.pid for child in multiprocessing.active_children())]
        pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
        return pages * os.sysconf("SC_PAGE_SIZE") // 10**6

    with closing(feed(folder, feeder)) as source:
        return [resident() for _ in islice(source, WATCHED // 4 - 1, WATCHED, WATCHED // 4)]


def main(*sets: str) -> None:
    pictures = (
        (f"{index}_{record.image.stem}", record.pixels(), words)
        for index, data in enumerate(sets)
        for record in read_records(data, "train")[:150]
        for words in [[{"text": one.text, "polygon": one.polygon.tolist()} for one in record.words]]
    )
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as fresh,
    ):
        write_set(Path(folder), pictures)
        for feeder in FEEDERS:
            one, two = (fresh.submit(rate, folder, feeder, cores).result() for cores in (1, 2))
            print(f"{feeder}: {one:.0f} images a second on one core, {two:.0f} on two", flush=True)
        for feeder in FEEDERS:
            print(f"{feeder}: {fresh.submit(megabytes, folder, feeder).result()} MB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
