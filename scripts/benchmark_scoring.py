"""Times `srsts score` as a whole command, at one and ten times a set's size, and a lexicon.

    python scripts/benchmark_scoring.py DATA PREDICTIONS.jsonl LEXICON

DATA has images/ and truth/ in ICDAR 2015's layout. The lexicon is timed on the predictions' texts.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from srsts_jax.alphabet import PRINTABLE
from srsts_jax.lexicon import Lexicon


def command_seconds(data: Path, predictions: Path) -> float:
    command = [
        sys.executable,
        "-m",
        "srsts_jax",
        "score",
        "--data",
        data,
        "--predictions",
        predictions,
    ]
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def repeated(data: Path, lines: list[dict], copies: int, folder: Path) -> Path:
    """Fills `folder` with renamed links to the set, and gives the matching predictions."""
    for copy in range(copies):
        for path in (*data.glob("images/*"), *data.glob("truth/*")):
            (folder / f"{path.stem}-{copy}{path.suffix}").symlink_to(path.resolve())
    predictions = folder / "predictions.jsonl"
    with predictions.open("w") as file:
        for copy in range(copies):
            for line in lines:
                print(
                    json.dumps(line | {"image": f"{Path(line['image']).stem}-{copy}.jpg"}),
                    file=file,
                )
    return predictions


def lexicon_milliseconds(lexicon: Lexicon, texts: list[str]) -> float:
    rng = np.random.default_rng(0)
    readings = []
    for text in texts:
        chances = 0.1 * rng.dirichlet(np.full(len(PRINTABLE), 0.05), len(text))
        chances[range(len(text)), [PRINTABLE.index(character) for character in text]] += 0.9
        readings.append((text, chances))
    start = time.perf_counter()
    for text, chances in readings:
        lexicon.nearest(text, chances, PRINTABLE)
    return 1000 * (time.perf_counter() - start) / len(texts)


def main(data: Path, predictions: Path, lexicon_file: Path) -> None:
    lines = [json.loads(line) for line in predictions.read_text(encoding="utf-8").splitlines()]
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            seconds = command_seconds(Path(folder), repeated(data, lines, copies, Path(folder)))
        print(f"score, {copies * len(lines)} images: {seconds:.2f} s")

    start = time.perf_counter()
    lexicon = Lexicon.load(lexicon_file)
    print(f"loading {len(lexicon.entries)} words: {time.perf_counter() - start:.2f} s")
    texts = [word["text"] for line in lines for word in line["words"]]
    texts = [text for text in texts if set(text) <= set(PRINTABLE) and any(map(str.isalpha, text))]
    print(f"lexicon, {len(texts)} words: {lexicon_milliseconds(lexicon, texts):.2f} ms a word")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
