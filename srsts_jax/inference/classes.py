"""Class vectors: each script is the mean feature of its examples, and nothing is trained."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

_SHRINKAGE = 0.01  # of the covariance towards a sphere, as a share of its mean variance
_TEMPERATURE = 4.0  # features of photos spread further than those of the examples
_STRANGER = 0.1  # every script counts as this many words in any photo
_ROUNDS = 4


@dataclass(frozen=True)
class Classes:
    means: dict[str, np.ndarray] = field(default_factory=dict)
    scatter: Any = 0  # summed over all the examples, each about its own script's mean
    count: Any = 0  # of those examples

    def with_script(self, script: str, features: np.ndarray) -> Classes:
        mean = features.mean(0)
        scatter = self.scatter + (features - mean).T @ (features - mean)
        return Classes(self.means | {script: mean}, scatter, self.count + len(features))

    def arrays(self) -> dict[str, Any]:
        return {"means": self.means, "scatter": self.scatter, "count": np.float32(self.count)}

    def logits(self, features: np.ndarray, among: Sequence[str]) -> np.ndarray:
        """By Mahalanobis distance, which discounts what varies within a script, such as font."""
        means = np.array([self.means[script] for script in among]) @ self._whitening
        apart = (features @ self._whitening)[:, None] - means
        return -(apart**2).sum(-1) / 2 / _TEMPERATURE

    @cached_property
    def _whitening(self) -> np.ndarray:
        variances, axes = np.linalg.eigh(np.asarray(self.scatter, float) / self.count)
        return axes / np.sqrt(variances + _SHRINKAGE * variances.mean() + 1e-6)


def in_company(logits: np.ndarray, voters: Any = True) -> np.ndarray:
    """Probabilities [words, scripts], where the other words that vote are each word's prior."""
    chances = softmax(logits, axis=1)
    for _ in range(_ROUNDS):
        votes = chances * np.reshape(voters, (-1, 1))
        others = votes.sum(0) - votes
        chances = (chances + softmax(logits + np.log(others + _STRANGER), axis=1)) / 2
    return chances
