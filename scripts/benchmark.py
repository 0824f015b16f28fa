"""Times and scores srsts and RapidOCR in turn, from file to words, and prints Markdown rows.

    pip install rapidocr==3.10.1 onnxruntime  # on Python 3.14
    python scripts/benchmark.py DATA CHECK_SET [PART...]

DATA holds totaltext/ and icdar2015/; CHECK_SET is check_set.py's folder. The parts are folders,
calls, start and check. Run it on an idle machine.
"""

import json
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import batched
from pathlib import Path
from statistics import median
from typing import Any

from srsts_jax.evaluation.results import Benchmark
from srsts_jax.images import images_under

SRSTS_COMMAND = sys.executable, "-m", "srsts_jax"
COMMANDS = {
    "srsts": (*SRSTS_COMMAND, "spot"),
    "peer": (sys.executable, Path(__file__).with_name("peer.py")),
}
SETS = {"totaltext": 1, "icdar2015": 3}  # with the fewest characters that each scores
TURN = 20  # photos


def run(*command: Any) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - start, output


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def row(*cells: Any) -> None:
    shown = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def in_best_form(lines: str, fewest: int) -> str:
    """RapidOCR's words as suits these benchmarks: sure ones, without marks at their ends."""
    photos = [*map(json.loads, lines.splitlines())]
    for photo in photos:
        words = [word | {"text": word["text"].strip(string.punctuation)} for word in photo["words"]]
        photo["words"] = [
            one for one in words if one["score"] >= 0.9 and len(one["text"]) >= fewest
        ]
    return "\n".join(map(json.dumps, photos))


def folders(data: Path, _: Path) -> None:
    """Ours has met each shape of canvas before, as on any run but the first."""
    for name, fewest in SETS.items():
        folder, times, scores = data / name / "test", {}, []
        for system, command in COMMANDS.items():
            times[system], lines = run(*command, folder)
            with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
                print(
                    lines if system == "srsts" else in_best_form(lines, fewest),
                    file=file,
                    flush=True,
                )
                scores.append(f"F {100 * Benchmark(folder).score(file.name).score.f:.1f}")
        count = len(images_under(folder))
        row(
            f"command, {name}",
            *(one / count for one in times.values()),
            times["peer"] / times["srsts"],
            *scores,
        )


def calls(data: Path, _: Path) -> None:
    """Each in a process of its own, where the other's idle threads cannot slow it. They take
    turns, so that a slow spell of the machine falls on both alike.
    """
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    for name in SETS:
        paths, totals = images_under(data / name / "test"), [0.0, 0.0]
        with (
            subprocess.Popen((sys.executable, __file__, "srsts"), **pipes) as first,
            subprocess.Popen((sys.executable, __file__, "peer"), **pipes) as second,
        ):
            for turn, photos in enumerate([paths[:1], *batched(paths, TURN, strict=False)]):
                for index, process in enumerate((first, second)):
                    assert process.stdout
                    print(json.dumps([*map(str, photos)]), file=process.stdin, flush=True)
                    totals[index] += float(process.stdout.readline()) * (turn > 0)
        ours, theirs = (total / len(paths) for total in totals)
        row(f"one call at a time, {name}", ours, theirs, theirs / ours)


def time_calls(system: str) -> None:
    """Answers each list of paths on standard input with the seconds that they took."""
    spot: Callable[[Path], Any]
    if system == "peer":
        from peer import Peer

        spot = Peer()
    else:
        from srsts_jax import Spotter

        spot = Spotter.load()
    for line in sys.stdin:
        print(sum(seconds(spot, Path(path)) for path in json.loads(line)), flush=True)


def start(data: Path, _: Path) -> None:
    for name in SETS:
        photos = images_under(data / name / "test")[:15]
        run(*COMMANDS["srsts"], *photos)
        times = [[run(*command, photo)[0] for command in COMMANDS.values()] for photo in photos]
        ours, theirs = map(median, zip(*times, strict=True))
        row(f"one photo, whole process, {name}", ours, theirs, theirs / ours)
    row("--help", median(run(*SRSTS_COMMAND, "--help")[0] for _ in range(9)))


def check(_: Path, folder: Path) -> None:
    """A word is right if its picture gave that very text, case and marks included."""
    truth = json.loads((folder / "words.json").read_text())
    cells = defaultdict(list)
    for command in COMMANDS.values():
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for photo in map(json.loads, run(*command, folder)[1].splitlines()):
            own = truth[Path(photo["image"]).name]
            given = Counter(word["text"] for word in photo["words"])
            right = (given & Counter(own["words"])).total()
            counts[own["kind"]].update(
                pictures=1, words=len(own["words"]), given=given.total(), right=right
            )
        for kind, one in counts.items():
            figure = (
                100 * one["right"] / one["words"]
                if one["words"]
                else one["given"] / one["pictures"]
            )
            cells[kind, one["words"] or one["pictures"]].append(figure)
    for label, figures in cells.items():
        row(*label, *figures)


if __name__ == "__main__":
    if sys.argv[1] in COMMANDS:
        time_calls(*sys.argv[1:])
    else:
        parts = {part.__name__: part for part in (folders, calls, start, check)}
        for chosen in sys.argv[3:] or parts:
            parts[chosen](*map(Path, sys.argv[1:3]))
