"""CTC prefix search: the text that best suits both the frames and the model of spelling.

Classes that differ only in case are searched as one *group*, and the case is chosen afterwards.
Probabilities are held as their logs, and costs are in nats.
"""

import unicodedata
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from srsts_jax.spelling.ngrams import START, SYMBOLS, UNIT, Automaton

type Array = Any

_BEAM = 10
_TRIED = 6  # characters at a frame
_FAINTEST = float(np.log(1e-3))  # a character less likely than this is never written
_NEVER = -1e9
_USUAL = 2.6  # a character that costs this much neither helps nor harms a text
_CODE = (3.0, 3.3)  # the cost of a text that follows no spelling: to start with, and a character
_MARK = 3.0  # the cost of a punctuation mark, beyond that of ending the word before it
_DIGIT = 1.0  # the cost of its being this digit, beyond that of its being one
_ODD_CASE = 1.5  # the cost of a capital among small letters, or the reverse
_HASH = (4_194_301, 509)  # a modulus and a multiplier whose product fits 31 bits
_SURE_LENGTH = 8  # a longer text's confidence is that of a part this long


class _Prefixes(NamedTuple):
    rested: Array  # its probability, ending in a blank
    going: Array  # and ending in its last character
    last: Array  # that character's group
    key: Array  # a hash of its groups
    state: Array  # the automaton's
    cost: Array  # of its spelling
    length: Array
    numeric: Array  # whether it ends in a number, which may have any digits and marks


def search(
    probabilities: Array, alphabet: str, automaton: Automaton, weight: float
) -> tuple[Array, Array]:
    """For frames [T, V]: the class that each adds to the text, or the blank; and a confidence."""
    cases, symbols, extras = map(jnp.asarray, _groups(alphabet))
    both = probabilities[:, cases[:, 0]] + probabilities[:, cases[:, 1]] * (
        cases[:, 0] != cases[:, 1]
    )
    frames = jnp.log(both + 1e-30)
    # A small letter straight after its capital, as in Lloyd, needs no blank between.
    lean = (probabilities[:, cases[:, 1]] - probabilities[:, cases[:, 0]]) / (both + 1e-30)
    flips = jnp.pad(lean[1:] * lean[:-1] < -0.8, ((1, 0), (0, 0)))
    tried = min(_TRIED, len(cases) - 1)
    chances, groups = jax.lax.top_k(frames[:, 1:], tried)
    chances = jnp.where(chances > _FAINTEST, chances, _NEVER)

    def cost_of(state: Array, symbol: Array | int) -> Array:
        return jnp.where((state == START) & (symbol == 0), 0, automaton.costs[state, symbol] * UNIT)

    def liking(cost: Array, length: Array) -> Array:
        """As a word of the language, or else as a code."""
        return weight * (_USUAL * length + jnp.logaddexp(-cost, -_CODE[0] - _CODE[1] * length))

    def advance(beam: tuple[_Prefixes, Array], frame: tuple[Array, ...]) -> tuple[tuple, None]:
        (old, written), (logs, flipped, group, chance, now) = beam, frame
        total = jnp.logaddexp(old.rested, old.going)
        source = np.arange(_BEAM).repeat(tried)
        group, chance = jnp.tile(group, _BEAM), jnp.tile(chance, _BEAM)
        parent = _Prefixes(*(jnp.repeat(field, tried) for field in old))
        repeated = (parent.last == group) & ~flipped[group]
        chance += jnp.where(repeated, parent.rested, jnp.repeat(total, tried))
        symbol, key = symbols[group], (parent.key * _HASH[1] + group) % _HASH[0]

        # A longer prefix that the beam has already joins it, and gives its frames if likelier.
        same = (key == old.key[:, None]) & (total[:, None] > _NEVER / 2)
        joining = jnp.where(same, chance, _NEVER)
        stayed = old._replace(
            rested=total + logs[0], going=old.going + logs[old.last] + _NEVER * flipped[old.last]
        )
        replaced = joining.max(1) > jnp.logaddexp(stayed.rested, stayed.going)
        stayed = stayed._replace(going=jnp.logaddexp(stayed.going, joining.max(1)))
        digit = symbol == SYMBOLS.index("0")
        within = parent.numeric & (digit | (symbol == 0))
        following = jnp.where(symbol == 0, START, automaton.following[parent.state, symbol])
        grown = _Prefixes(
            jnp.full_like(chance, _NEVER),
            jnp.where(same.any(0), _NEVER, chance),
            group,
            key,
            jnp.where(within, parent.state, following),
            parent.cost + jnp.where(within, _USUAL, cost_of(parent.state, symbol) + extras[group]),
            parent.length + 1,
            within | digit,
        )
        every = _Prefixes(*(jnp.concatenate(pair) for pair in zip(stayed, grown, strict=True)))
        worth = jnp.logaddexp(every.rested, every.going) + liking(every.cost, every.length)
        best = jax.lax.top_k(worth, _BEAM)[1]
        origins: list[Array] = [
            jnp.where(replaced, joining.argmax(1) // tried, np.arange(_BEAM)),
            source,
        ]
        added = jnp.concatenate([jnp.where(replaced, old.last, 0), group])[best]
        written = _rows(written, jnp.concatenate(origins)[best]) + added[:, None] * now
        return (_Prefixes(*(field[best] for field in every)), written), None

    zeros, never = np.zeros(_BEAM, np.int32), np.full(_BEAM, _NEVER, np.float32)
    rested = never * (np.arange(_BEAM) > 0)  # only the first is there at all
    empty = _Prefixes(rested, never, zeros, zeros, zeros + START, 0 * never, zeros, zeros > 0)
    (beam, written), _ = jax.lax.scan(
        advance,
        (empty, jnp.zeros((_BEAM, len(frames)), jnp.int32)),
        (frames, flips, groups + 1, chances, np.eye(len(frames), dtype=np.int32)),
    )
    seen = jnp.logaddexp(beam.rested, beam.going)
    liked = liking(beam.cost + cost_of(beam.state, 0), beam.length)
    best = jnp.argmax(seen + liked)
    # The exponents were fitted on held-out photos. Odd spelling alone never lowers a confidence.
    share = jax.nn.log_softmax(seen + liked)[best]
    sureness = 1.75 * share + 0.22 * jnp.minimum(seen[best] + jnp.maximum(liked[best], 0) / 2, 0)
    sureness *= _SURE_LENGTH / jnp.maximum(beam.length[best], _SURE_LENGTH)
    return _cased(cases[_rows(written, best)], probabilities), jnp.exp(sureness)


def _rows(matrix: Array, chosen: Array) -> Array:
    """`matrix[chosen]`, which jax2onnx 0.20 converts wrongly under `vmap`."""
    return (matrix * (chosen[..., None, None] == np.arange(len(matrix))[:, None])).sum(-2)


def _groups(alphabet: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each: its small letter's class and its capital's, its symbol, and its added cost.

    Group 0 is the blank. A mark, or a letter of another script, has the symbol that ends a word.
    """
    members: dict[str, list[int]] = {" blank": [0]}
    for number, character in sorted(enumerate(alphabet, 1), key=lambda pair: pair[1].isupper()):
        members.setdefault(character.lower(), []).append(number)
    symbols, extras = [], []
    for character in members:
        plain = "0" if character.isdigit() else unicodedata.normalize("NFD", character)[0]
        symbols.append(max(SYMBOLS.find(plain), 0))
        unknown = _USUAL if character.isalpha() else _MARK
        extras.append(_DIGIT * (plain == "0") if symbols[-1] else unknown)
    cases = [(numbers[0], numbers[-1]) for numbers in members.values()]
    return np.array(cases, np.int32), np.array(symbols, np.int32), np.array(extras, np.float32)


def _cased(pairs: Array, probabilities: Array) -> Array:
    """Each letter in its likelier case, unless all capitals, all small letters or one capital in
    front fit nearly as well. Marks and digits part the runs of letters.
    """
    small, capital = jnp.log(jnp.take_along_axis(probabilities, pairs, 1) + 1e-9).T
    letter = pairs[:, 0] != pairs[:, 1]
    run = jnp.cumsum(~letter & (pairs[:, 0] > 0))
    fellows = (run[:, None] == run) & letter
    first = ~(fellows & np.tri(len(run), k=-1, dtype=bool)).any(1)
    patterns = jnp.stack([capital > small, letter, jnp.zeros_like(letter), first], axis=1)
    gains = jnp.where(fellows[..., None] & patterns, (capital - small)[:, None], 0).sum(1)
    choice = (gains - np.array([_ODD_CASE, 0, 0, 0], np.float32)).argmax(1)
    return jnp.where(
        (patterns & (choice[:, None] == np.arange(4))).any(1), pairs[:, 1], pairs[:, 0]
    )
