"""Prints a weights file's row for each of the SRSTS paper's Tables 4 to 6, as Markdown.

    python scripts/paper_tables.py DATA [WEIGHTS]

DATA holds totaltext/ and icdar2015/, each with test/ and lexicons/. The network runs once on each
set; every figure is what `srsts evaluate` gives with the same protocol and lexicon.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import jax

from srsts_jax.evaluation.evaluate import predict
from srsts_jax.evaluation.results import Benchmark
from srsts_jax.evaluation.scoring import Score
from srsts_jax.inference.spotter import Spotter

ICDAR_LEXICONS = {
    "official": (
        "ch4_test_vocabularies_per_image.zip",
        "ch4_test_vocabulary.txt",
        "GenericVocabulary.txt",
    ),
    "specific": (
        "strong_pairs.zip",
        "ch4_test_vocabulary_pair_list.txt",
        "GenericVocabulary_pair_list.txt",
    ),
}


def scorer(spotter: Spotter, folder: Path) -> Callable[..., Score]:
    records = Benchmark(folder / "test").records
    found = predict(spotter, records)

    def score(protocol: str, lexicon: str | None = None) -> Score:
        path = folder / "lexicons" / lexicon if lexicon else None
        return (
            Benchmark(folder / "test", protocol, path).judge(records, found, spotter.weights).score
        )

    return score


def row(label: str, *fractions: float | None) -> None:
    print(f"| {label} |", *(f"{100 * (fraction or 0):.2f} |" for fraction in fractions), flush=True)


def main(data: Path, weights: Path | None = None) -> None:
    spotter = Spotter.load(weights)
    reading = ("end-to-end", "word-spotting")

    score = scorer(spotter, data / "icdar2015")
    print("Table 4: detection R, P, F; end-to-end S, W, G; word spotting S, W, G")
    found = score("detection")
    for kind, names in ICDAR_LEXICONS.items():
        read = (score(protocol, f"{kind}/{name}").f for protocol in reading for name in names)
        row(kind, found.recall, found.precision, found.f, *read)
    row("no lexicon: end-to-end, word spotting", *(score(protocol).f for protocol in reading))

    score = scorer(spotter, data / "totaltext")
    print("Table 5: DetEval R, P, F; end-to-end None, Full; word spotting None, Full; IoU F")
    found = score("deteval")
    read = (score(protocol, name).f for protocol in reading for name in (None, "full.txt"))
    row("Total-Text", found.recall, found.precision, found.f, *read, score("detection").f)

    print("Table 6: parameters; None; error rate")
    parameters = sum(leaf.size for leaf in jax.tree.leaves(spotter.weights.variables["params"]))
    row(f"{parameters / 1e6:.1f}M", score("end-to-end").f, score("end-to-end").error_rate)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
