"""Prints the tables of docs/scripts.md. Each figure is what `srsts scripts evaluate` gives.

python scripts/script_tables.py DATA runs/table2
"""

import sys
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from srsts_jax.data.formats import read_records
from srsts_jax.inference.spotter import Spotter
from srsts_jax.multiscript import evaluation
from srsts_jax.multiscript.spotter import DETECTOR, ScriptSpotter
from srsts_jax.writing import SCRIPTS, UNSEEN, Method

HINDI, CHINESE, SYNTHETIC = "scripts/hindi", "scripts/chinese", "synthetic/test"


class Remembering(Spotter):
    """All the rows share one detector, so it looks at each photo once."""

    found: dict[int, Any] = {}  # noqa: RUF012

    def with_probabilities(self, image: Any, threshold: float | None = None) -> Any:
        key = zlib.crc32(np.ascontiguousarray(image).data)
        if key not in self.found:
            self.found[key] = super().with_probabilities(image, threshold)
        return self.found[key]


def figures(
    data: Path, among: Sequence[str], method: Method, identifier: Path | None = None
) -> dict[str, Any]:
    records, spotter = read_records(data), ScriptSpotter.load(None, identifier, among, method)
    spotter.detector = Remembering.load(DETECTOR)
    return evaluation.figures(records, evaluation.predict(spotter, records))


def row(name: str, values: Sequence[float]) -> None:
    print("|", name, *(f"| {value:.3f}" for value in values), "|", flush=True)


def main(data: Path, variants: Path) -> None:
    print("| boxes | P | R | F |")
    for name in (HINDI, CHINESE, SYNTHETIC):
        own = figures(data / name, SCRIPTS, Method.EXAMPLES)
        for script, one in {"all": own, **own["scripts"]}.items():
            row(f"{name}, {script}", [one[key] for key in ("precision", "recall", "f")])

    print("| AP | real Hindi |", *(f"synthetic {script} |" for script in UNSEEN), "mAP |")
    rows: dict[str, Any] = {
        f"{method}, among {len(among)}": (among, method)
        for method in Method
        for among in (SCRIPTS, UNSEEN)
    }
    for path in sorted(variants.glob("*/weights.safetensors")):
        rows[path.parent.name] = UNSEEN, Method.WORD2VEC, path
    for name, how in rows.items():
        real, synthetic = (figures(data / one, *how) for one in (HINDI, SYNTHETIC))
        each = [synthetic["scripts"][script]["ap"] for script in UNSEEN]
        row(name, [real["scripts"]["Hindi"]["ap"], *each, synthetic["map"]])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
