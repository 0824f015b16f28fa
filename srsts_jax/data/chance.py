"""Random draws. Single ones come from `random.Random`, which is far quicker at them than NumPy."""

import math
from random import Random

import numpy as np


def log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def array_rng(rng: Random) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(64))


def example_rng(seed: int, number: int) -> Random:
    return Random(f"{seed}/{number}")
