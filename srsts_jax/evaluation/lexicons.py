"""A benchmark's lexicons, and the rule by which they rewrite predictions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from srsts_jax.data.records import Annotation, Record
from srsts_jax.errors import InputError
from srsts_jax.evaluation.scoring import Predictions, image_names
from srsts_jax.lexicon import Lexicon
from srsts_jax.textfiles import files_by_image, is_bundle


class Lexicons:
    """One lexicon file for all images, or a folder or zip file with one for each.

    A prediction at `cutoff` or further from every word is deleted.
    """

    def __init__(self, path: Path, records: Sequence[Record], cutoff: float | None = None) -> None:
        self.path, self.cutoff = path, cutoff
        names = image_names(records)
        if not is_bundle(path):
            self._by_image = dict.fromkeys(names, Lexicon.load(path))
            return
        files = files_by_image(path, names)
        if missing := [name for name in names if name not in files]:
            raise InputError(f"{path} has no lexicon for {missing[0]}")
        self._by_image = {name: Lexicon.load(file) for name, file in files.items()}

    def rule(self, weighted: bool) -> str:
        distance = "weighted edit distance" if weighted else "edit distance"
        deleted = "none deleted" if self.cutoff is None else f"deleted from {self.cutoff:g}"
        return f"{self.path.name}: nearest by {distance}, numbers kept, {deleted}"

    def apply(self, predictions: Predictions, alphabet: str = "") -> Predictions:
        """`alphabet` names the columns of the predictions' probabilities, if they have any."""
        lexicons = {one: one.as_written_with(alphabet) for one in set(self._by_image.values())}

        def rewritten(word: Annotation, lexicon: Lexicon) -> Annotation | None:
            text, distance = lexicon.nearest(word.text, word.probabilities, alphabet)
            return (
                replace(word, text=text) if self.cutoff is None or distance < self.cutoff else None
            )

        return {
            name: [
                new for word in words if (new := rewritten(word, lexicons[self._by_image[name]]))
            ]
            if name in self._by_image
            else words
            for name, words in predictions.items()
        }
