"""Names the script of each crop, by word vectors or by class vectors built from examples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np
from scipy.special import softmax

from srsts_jax.config.identifier import IdentifierConfig
from srsts_jax.data.crops import cut_out, windows
from srsts_jax.errors import InputError
from srsts_jax.inference.classes import Classes, in_company
from srsts_jax.inference.programs import Runner
from srsts_jax.model.heads import Embedded
from srsts_jax.weights.file import Weights
from srsts_jax.writing import SCRIPTS, Method

_AT_ONCE = 16


class ScriptNamer:
    """A *strip* is a word cut out level, at the identifier's height."""

    def __init__(self, weights: Weights[IdentifierConfig]) -> None:
        self.weights, variables = weights, dict(weights.variables)
        self._classes = Classes(**variables.pop("classes", {}))
        self._run = Runner(variables)

    def scripts(self, method: Method) -> tuple[str, ...]:
        """Those that the method can name."""
        return self.weights.model.names if method == Method.WORD2VEC else tuple(self._classes.means)

    def usual_scripts(self, method: Method) -> tuple[str, ...]:
        """Scripts beyond MLT's that only served to train the word mapping are left out."""
        config = self.weights.model
        if method == Method.EXAMPLES:
            return self.scripts(method)
        return tuple(one for one in config.names if one in (*SCRIPTS, *config.unseen))

    def strips(self, image: np.ndarray, polygons: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [cut_out(image, polygon, self.weights.model.crop[0]) for polygon in polygons]

    def embed(self, strips: Sequence[np.ndarray]) -> Embedded:
        """A long strip gets the mean over its windows."""
        config = self.weights.model
        parts = [windows(strip, config.crop[1]) for strip in strips]
        crops = np.array([crop for own in parts for crop in own])
        embedded = self._run.in_chunks("embed", config, _AT_ONCE, crops)
        counts = np.array([*map(len, parts)])

        def means(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values, counts.cumsum() - counts) / counts[:, None]

        return jax.tree.map(means, embedded)

    def probabilities(
        self, strips: Sequence[np.ndarray], among: Sequence[str], method: Method, voters: Any = True
    ) -> np.ndarray:
        """[strips, among], for the words of one photo. `voters` are those surely words."""
        self.check(among, method)
        if not len(strips):
            return np.zeros((0, len(among)))
        embedded = self.embed(strips)
        if method == Method.WORD2VEC:
            return softmax(embedded.logits[:, [*map(self.scripts(method).index, among)]], axis=1)
        return in_company(self._classes.logits(np.asarray(embedded.features), among), voters)

    def check(self, among: Sequence[str], method: Method) -> None:
        known = self.scripts(method)
        if not among or set(among) - set(known):
            raise InputError(
                f"by {method} this identifier names {', '.join(known) or 'no script'}"
                + "".join(f", not {script}" for script in among if script not in known)
                + "; `srsts scripts add` teaches it others"
            )

    def with_script(self, script: str, strips: Sequence[np.ndarray]) -> Weights[IdentifierConfig]:
        """The weights, with a class vector made from these examples. Nothing is trained."""
        classes = self._classes.with_script(script, np.asarray(self.embed(strips).features))
        return replace(
            self.weights, variables=self.weights.variables | {"classes": classes.arrays()}
        )
