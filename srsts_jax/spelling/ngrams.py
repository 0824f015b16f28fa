"""A character n-gram model, as an automaton. It allows any string, and holds no list of words.

Its symbols are a space at each end of a word, the apostrophe, `0` for any digit, and a to z.
A state is a context. State 0 is the empty one, and state 1 the start of a word.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

SHIPPED = Path(__file__).with_name("english.npz")
SYMBOLS = " '0abcdefghijklmnopqrstuvwxyz"
START = 1
UNIT = 1 / 16  # costs are whole numbers of this many nats


class Automaton(NamedTuple):
    following: Any  # [states, symbols]: the next state
    costs: Any  # [states, symbols]: minus the log of the symbol's probability


@cache
def load(path: Path = SHIPPED) -> Automaton:
    """Where a state lists nothing for a symbol, it does as its longest suffix does."""
    with np.load(path) as file:
        longer, listed = (
            np.unpackbits(file[name], 1, len(SYMBOLS)).view(bool) for name in ("longer", "listed")
        )
        own, backoff = file["costs"], file["backoff"].astype(np.int16)
    following, costs = np.zeros(longer.shape, np.int32), np.zeros(longer.shape, np.int16)
    shorter, low, high, used = np.zeros(len(longer), np.int32), 0, 1, 0
    while low < high:  # the contexts of one length
        rows, children = slice(low, high), np.flatnonzero(longer[low:high])
        following[rows] = following[shorter[rows]]
        costs[rows] = costs[shorter[rows]] + backoff[rows, None]
        shorter[high : high + len(children)] = following[rows].take(children)
        following[rows].put(children, high + np.arange(len(children)))
        places = np.flatnonzero(listed[rows])
        costs[rows].put(places, own[used : used + len(places)])
        low, high, used = high, high + len(children), used + len(places)
    return Automaton(following, costs)
