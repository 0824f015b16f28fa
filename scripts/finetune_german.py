"""Teaches the shipped model German's letters from 200 synthetic signs, in ten minutes.

    python scripts/finetune_german.py FOLDER

It needs fonts with those letters on the system. Rerun it to resume.
"""

import subprocess
import sys
from pathlib import Path

import wordfreq

from srsts_jax.evaluation.results import Benchmark
from srsts_jax.evaluation.scoring import Score
from srsts_jax.weights.file import load_weights

LETTERS = "äöüß"
# wordfreq folds ß to ss, so the words that have it come from here.
SHARP = (
    "straße groß große fuß weiß heiß süß gruß grüße maß spaß außen außer draußen schließen größe "
    "fußball fußgänger hauptstraße bahnhofstraße gießerei fleißig bloß stoß floß soße spieß "
    "strauß schweiß gemäß mäßig reißen fließen genießen heißt dreißig anstoß maßstab bußgeld klöße"
)


def srsts(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "srsts_jax", *map(str, arguments)], check=True)


def german_words() -> list[str]:
    """Every second one has one of the letters."""
    words = [word for word in wordfreq.top_n_list("de", 30_000) if word.isalpha() and word[2:]]
    marked = [word for word in words if set(word) & set(LETTERS)]
    triples = zip(marked[::2], marked[1::2], SHARP.split() * 100, strict=False)
    special = [word for triple in triples for word in triple]
    return [word for pair in zip(words, special, strict=False) for word in pair]


def recall_with(letter: str, result: Score) -> str:
    """Of the words that have the letter. The protocol would let ss pass for ß; this does not."""
    total = sum(letter in word.text.lower() for one in result.outcomes for word in one.record.words)
    right = sum(
        one.matching.recall_credit[word]
        for one in result.outcomes
        for word, found in one.matching.pairs
        if letter in one.found[found].text.lower() and letter in one.record.words[word].text.lower()
    )
    return f"{100 * right / total:.1f} of {total}"


def main(folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / "words.txt").write_text("\n".join(german_words()), encoding="utf-8")
        for name, count, seed in (("signs", 200, 1), ("fresh", 100, 2)):
            options = "--count", count, "--seed", seed, "--words", folder / "words.txt"
            srsts("synth", "--out", folder / name, *options)
    places = "--data", folder / "signs", "--workdir", folder / "run"
    srsts("train", "--config", "finetune", *places, "--set", "minutes=10")
    print("| weights | F |", *(f"{letter} |" for letter in LETTERS))
    for name, path in (("before", None), ("after", folder / "run/weights.safetensors")):
        result = Benchmark(folder / "fresh").evaluate(load_weights(path)).score
        cells = [name, f"{100 * result.f:.1f}", *(recall_with(one, result) for one in LETTERS)]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
