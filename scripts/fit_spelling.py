"""Fits the shipped model of spelling, to wordfreq's words and to training transcripts.

    python scripts/fit_spelling.py data/totaltext/train data/icdar2015/train

Photos that are held out for validation are left out.
"""

import re
import sys
from collections import Counter

import wordfreq

from srsts_jax.config.training import VALIDATION
from srsts_jax.data.formats import read_records
from srsts_jax.data.records import select
from srsts_jax.data.synth.phrases import vocabulary
from srsts_jax.spelling import fitting, ngrams

NGRAMS = 160_000
FLATTENING = 0.6  # signs use rare words far more than prose does
TRANSCRIPTS = 0.3  # their share of all the counts


def counts_of(sources: list[str]) -> dict[str, float]:
    english = wordfreq.get_frequency_dict("en")
    counts = {word: max(english.get(word, 0) / 5e-8, 1) ** FLATTENING for word in vocabulary(None)}
    photos = Counter(
        word
        for source in sources
        for record in select(read_records(source, "train"), "train", VALIDATION)
        for word in {
            part
            for one in record.words
            if one.readable
            for part in re.findall("[a-z0']+", re.sub(r"\d", "0", one.text.lower()))
        }
    )
    each = TRANSCRIPTS / (1 - TRANSCRIPTS) * sum(counts.values()) / photos.total()
    for word, count in photos.items():
        counts[word] = counts.get(word, 0) + each * (count - 0.8)  # a lone name seldom comes again
    return counts


if __name__ == "__main__":
    fitting.fit(counts_of(sys.argv[1:]), NGRAMS, ngrams.SHIPPED)
