"""word2vec vectors for the names of scripts, from a corpus on writing systems."""

import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from srsts_jax.errors import InputError
from srsts_jax.model.identifier import unit
from srsts_jax.textfiles import is_bundle, members, read_text

# A thin corpus has too few of each name, so a script's other names count as it.
_OTHER_NAMES = {
    "bengali": "bangla",
    "devanagari": "hindi",
    "han": "chinese",
    "hangul": "korean",
    "hanzi": "chinese",
    "odia": "oriya",
    "roman": "latin",
}
_EPOCHS = 10


def name_vectors(corpus: str, names: Sequence[str], size: int, seed: int) -> np.ndarray:
    """[names, size]. `corpus` is English text: a file, or a folder or zip of them.

    What the names share, that all are scripts, is taken out.
    """
    try:
        from gensim.models import Word2Vec
    except ImportError:
        command = shlex.join(["scripts/install_gensim.sh", sys.executable])
        raise InputError(f"word2vec needs gensim: in a clone, run `{command}`") from None
    path = Path(corpus)
    files = members(path) if is_bundle(path) else [path]
    paragraphs = [
        [_OTHER_NAMES.get(word, word) for word in re.findall("[a-z]{2,}", paragraph.lower())]
        for file in files
        if file.suffix.lower() in (".txt", ".md", ".mdx")
        for paragraph in read_text(file).split("\n\n")
    ]
    words = [_OTHER_NAMES.get(name.lower(), name.lower()) for name in names]
    model = Word2Vec(vector_size=size, sg=1, min_count=3, workers=1, seed=seed)
    model.build_vocab(paragraphs)
    if absent := [name for name, word in zip(names, words, strict=True) if word not in model.wv]:
        raise InputError(f"{corpus}: its text says under three times each: {', '.join(absent)}")
    model.train(paragraphs, total_examples=len(paragraphs), epochs=_EPOCHS)
    vectors = unit(model.wv[words])
    return unit(vectors - vectors.mean(0))
