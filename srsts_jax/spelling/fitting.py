"""Fits an n-gram model to counted words, by absolute discounting."""

import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from srsts_jax.spelling.ngrams import SYMBOLS, UNIT

_ORDER = 9


def fit(counts: Mapping[str, float], size: int, path: Path) -> None:
    """Saves the `size` n-grams that tell most. The rarest words should count about 1."""
    chances, worth = _discounted(counts)
    listed = defaultdict(list, {"": list(SYMBOLS), " ": []})
    for gram in sorted(sorted(worth, key=worth.__getitem__)[-size:]):
        listed[gram[:-1]].append(gram[-1])
    contexts = {context[:end] for context in listed for end in range(len(context) + 1)}
    states, backoff = sorted(contexts, key=lambda context: (len(context), context)), {"": 1.0}

    def chance(context: str, symbol: str) -> float:
        if symbol in listed.get(context, ()):
            return chances[context + symbol]
        return backoff.get(context, 1) * chance(context[1:], symbol)

    for state in states[1:]:
        left = 1 - sum(chances[state + symbol] for symbol in listed[state])
        left_below = 1 - sum(chance(state[1:], symbol) for symbol in listed[state])
        backoff[state] = left / max(left_below, 1e-3)

    def as_costs(values: list[float]) -> np.ndarray:
        return np.rint(-np.log(np.maximum(values, 1e-9)) / UNIT).clip(0, 255).astype(np.uint8)

    np.savez_compressed(
        path,
        longer=np.packbits([[state + one in contexts for one in SYMBOLS] for state in states], 1),
        listed=np.packbits([[one in listed[state] for one in SYMBOLS] for state in states], 1),
        costs=as_costs([chances[state + one] for state in states for one in listed[state]]),
        backoff=as_costs([backoff[state] for state in states]),
    )


def _discounted(counts: Mapping[str, float]) -> tuple[dict[str, float], dict[str, float]]:
    """The chance of each n-gram's last symbol, and what it adds to the next shorter n-gram."""
    seen, totals, spare = (defaultdict[str, float](float) for _ in range(3))
    for word, count in counts.items():
        text = f" {word} "
        for end in range(2, len(text) + 1):
            for start in range(max(end - _ORDER, 0), end):
                seen[text[start:end]] += count
    discounts = {gram: min(count, 0.9 * count**0.5) for gram, count in seen.items()}
    for gram, count in seen.items():
        totals[gram[:-1]] += count
        spare[gram[:-1]] += discounts[gram]
    chances = {one: (seen.get(one, 0) + 1) / (totals[""] + len(SYMBOLS)) for one in SYMBOLS}
    worth = {}
    for gram in sorted((gram for gram in seen if len(gram) > 1), key=len):
        context, shorter = gram[:-1], chances[gram[1:]]
        chances[gram] = (seen[gram] - discounts[gram] + spare[context] * shorter) / totals[context]
        worth[gram] = seen[gram] * math.log(chances[gram] / shorter)
    return chances, worth
