"""The end-to-end protocol."""

from dataclasses import dataclass

import numpy as np

from srsts_jax.data.records import Annotation
from srsts_jax.evaluation.regions import areas, intersections, ratio

EDGE = "!?.:,*\"()·[]/'"


@dataclass
class Score:
    figures: dict


def same(t, p):
    t, p = t.upper(), p.upper()
    a, b = t[:1] in EDGE, t[-1:] in EDGE
    return p == t or (a and p == t[1:]) or (b and p == t[:-1]) or (a and b and p == t[1:-1])


def match(truth, found):
    T, F = [w.polygon for w in truth], [w.polygon for w in found]
    shared, at, af = intersections(T, F), areas(T), areas(F)
    care = np.array([w.readable for w in truth], bool)
    ignored = (ratio(shared[~care], af + 0 * shared[~care]) > 0.5).any(0)
    iou = ratio(shared, at[:, None] + af - shared)
    free, pairs = ~ignored, []
    for g in np.flatnonzero(care):
        c = np.flatnonzero(free & (iou[g] > 0.5))
        if len(c):
            free[c[0]] = False
            pairs.append((g, c[0]))
    return pairs, care, ignored


def evaluate(spotter, records):
    tp = det = G = D = 0
    for r in records:
        found = [Annotation(np.trunc(w.polygon), w.text) for w in spotter(r.pixels())]
        pairs, care, ignored = match(r.words, found)
        tp += sum(same(r.words[g].text, found[d].text) for g, d in pairs)
        det, G, D = det + len(pairs), G + int(care.sum()), D + int((~ignored).sum())
    return Score({"f": 2 * tp / max(G + D, 1), "det": 2 * det / max(G + D, 1)})
