"""A benchmark, and a result on it with all that is needed to repeat it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from srsts_jax.config.training import VALIDATION
from srsts_jax.data.formats import read_records
from srsts_jax.data.records import Record, select
from srsts_jax.errors import InputError
from srsts_jax.evaluation import provenance
from srsts_jax.evaluation.breakdown import above
from srsts_jax.evaluation.lexicons import Lexicons
from srsts_jax.evaluation.predictions import read_predictions, write_submission
from srsts_jax.evaluation.protocols import Protocol
from srsts_jax.evaluation.scoring import Predictions, Score, score

if TYPE_CHECKING:
    from srsts_jax.weights.file import Weights

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    score: Score
    record: dict[str, Any]  # the figures, and what they came from
    candidates: Predictions  # those scored, and any that fell below the score threshold

    def write_submission(self, path: Path) -> None:
        write_submission(path, self.score)


class Benchmark:
    """Annotated photos, a protocol and perhaps a lexicon."""

    def __init__(
        self,
        data: PathLike,
        protocol: str = Protocol.END_TO_END,
        lexicon: PathLike | None = None,
        lexicon_cutoff: float | None = None,
        split: str = "test",
    ) -> None:
        """`split` is the one to take, of a set that has several."""
        self.records, self.protocol = list(read_records(data, split)), Protocol(protocol)
        if lexicon is None and lexicon_cutoff is not None:
            raise InputError("a lexicon cutoff needs a lexicon")
        if lexicon is not None and not self.protocol.reads:
            raise InputError(f"the {protocol} protocol compares no text, so it takes no lexicon")
        self._lexicons = Lexicons(Path(lexicon), self.records, lexicon_cutoff) if lexicon else None

    def score(self, predictions: PathLike) -> Result:
        """Scores a predictions file. Nothing in it is filtered or cleaned."""
        found = read_predictions(Path(predictions), self.records, self.protocol)
        origin = {"predictions_sha256": provenance.files_digest(Path(predictions))}
        return self._result(self.records, found, origin | provenance.of_truth(self.records))

    def evaluate(
        self,
        weights: "Weights",
        validation_only: bool = False,
        track: Callable[[Sequence[Record]], Iterable[Record]] = iter,
    ) -> Result:
        """Runs the weights and scores them. `track` may show the progress through the photos."""
        from srsts_jax.evaluation.evaluate import predict
        from srsts_jax.inference.spotter import Spotter

        share = weights.training.get("config", {}).get("data", {}).get("validation", VALIDATION)
        records = select(self.records, "validation" if validation_only else "all", share)
        found = predict(Spotter(weights), track(records), threshold=0)
        result = self.judge(records, found, weights)
        return replace(
            result, record=result.record | {"validation_share": share if validation_only else None}
        )

    def judge(self, records: Sequence[Record], found: Predictions, weights: "Weights") -> Result:
        """Scores what `predict` gave with these weights, so that one run serves many benchmarks."""
        origin = provenance.of_spotting(records, weights)
        return self._result(
            records, found, origin, weights.model.alphabet, weights.decoding.score_threshold
        )

    def _result(
        self,
        records: Sequence[Record],
        found: Predictions,
        origin: dict[str, Any],
        alphabet: str = "",
        threshold: float | None = None,
    ) -> Result:
        rules = {"protocol_rule": self.protocol.rule, "lexicon": "none"}
        if self._lexicons is not None:
            found = self._lexicons.apply(found, alphabet)
            rules["lexicon"] = self._lexicons.rule(weighted=bool(alphabet))
            rules["lexicon_sha256"] = provenance.files_digest(self._lexicons.path)
        result = score(
            records, found if threshold is None else above(found, threshold), self.protocol
        )
        return Result(result, result.figures() | rules | origin, found)
