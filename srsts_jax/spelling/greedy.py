"""Text from each frame's likeliest class."""

import jax
import jax.numpy as jnp

from srsts_jax.alphabet import BLANK

Array = jax.Array


def greedy(probabilities: Array, spelled: bool) -> tuple[Array, Array]:
    """For frames [T, V]: the class that each adds to the text, or the blank; and a confidence.

    Repeats and blanks are dropped or, if the frames are `spelled`, all from the first blank on.
    """
    classes, best = probabilities.argmax(-1), probabilities.max(-1)
    if spelled:
        classes = jnp.where(jnp.cumsum(classes == BLANK) > 0, BLANK, classes)
    starts = (jnp.diff(classes, prepend=-1) != 0) | spelled
    run = jnp.cumsum(starts)
    peaks = jnp.where(run[:, None] == run, best, 0).max(-1)
    classes = jnp.where(starts, classes, BLANK)
    return classes, jnp.where(classes != BLANK, peaks, 1).prod()
