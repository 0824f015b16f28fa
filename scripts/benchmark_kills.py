"""Kills a `smoke` run again and again, and checks that it ends with an unbroken run's weights.

python scripts/benchmark_kills.py FOLDER [KILLS]
"""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random

import jax
import numpy as np

from srsts_jax.weights.file import load_weights

BLOWS = (
    (signal.SIGKILL, "saving"),
    (signal.SIGTERM, "stepping"),
    (signal.SIGKILL, "stepping"),
    (signal.SIGTERM, "saving"),
    (signal.SIGKILL, "starting"),
    (signal.SIGTERM, "starting"),
)


def start(workdir: Path, settings: Sequence[str], *options: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "srsts_jax", "train", "--config", "smoke", *options]
    command += ["--workdir", str(workdir), *(f"--set={setting}" for setting in settings)]
    with workdir.with_suffix(".log").open("ab") as log:
        return subprocess.Popen(command, stdout=log, stderr=log)


def wait_until(condition: Callable[[], object], process: subprocess.Popen[bytes]) -> None:
    while not condition():
        if process.poll() is not None:
            raise RuntimeError(f"the trainer ended early, with status {process.returncode}")
        time.sleep(0.01)


def half_saved(workdir: Path, since: int) -> bool:
    """Whether a checkpoint that was begun after this time is unfinished."""
    try:
        return any(one.stat().st_mtime_ns > since for one in workdir.glob("checkpoints/*tmp*"))
    except FileNotFoundError:
        return False


def strike(
    workdir: Path, settings: Sequence[str], blow: signal.Signals, moment: str, rng: Random
) -> str:
    """Starts the run, ends it at such a moment, and says what happened."""
    log = workdir.with_suffix(".log")
    process, began = start(workdir, settings), time.time_ns()
    lines = log.read_text().count("loss ")
    if moment == "starting":
        time.sleep(rng.uniform(0.5, 8))
    else:
        wait_until(lambda: log.read_text().count("loss ") > lines, process)
        if moment == "saving":
            wait_until(lambda: half_saved(workdir, began), process)
        time.sleep(rng.uniform(0, 0.05 if moment == "saving" else 0.6))
    process.send_signal(blow)
    if process.wait() not in (130, -blow):
        raise RuntimeError(f"{blow.name} gave the status {process.returncode}; see {log}")
    cut = blow == signal.SIGKILL and half_saved(workdir, began)
    return f"{blow.name} while {moment}" + ", leaving half a checkpoint" * cut


def broken_run(workdir: Path, settings: Sequence[str], kills: int, rng: Random) -> list[str]:
    blows = [strike(workdir, settings, *blow, rng) for blow in islice(cycle(BLOWS), kills)]
    if start(workdir, settings).wait():
        raise RuntimeError(f"the last run failed; see {workdir.with_suffix('.log')}")
    return blows


def same_weights(first: Path, second: Path) -> bool:
    pair = [load_weights(workdir / "weights.safetensors").variables for workdir in (first, second)]
    return jax.tree.all(jax.tree.map(np.array_equal, *pair))


def main(folder: Path, kills: int) -> None:
    folder.mkdir(parents=True)
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder / "compiled"))
    settings = [
        f"steps={5 * kills + 20}",
        "log_every=1",
        "checkpoint_every=5",
        "keep_checkpoints=2",
    ]
    start(folder / "unbroken", settings).wait()
    blows = Counter(broken_run(folder / "broken", settings, kills, Random(0)))
    for blow, count in sorted(blows.items()):
        print(f"{count:3}  {blow}")
    identical = same_weights(folder / "unbroken", folder / "broken")
    print("the weights are", "bit-identical" if identical else "DIFFERENT")
    sys.exit(not identical)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 30)
