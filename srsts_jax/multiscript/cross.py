"""The cross-script study: a detector for each script, tested on every script.

Its folder holds `sets/SCRIPT`, `runs/SCRIPT` and `scores/SCRIPT.json`. What is there is not redone.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from srsts_jax.config.training import SourceConfig, TrainConfig
from srsts_jax.data.formats import jsonl, read_records
from srsts_jax.data.records import Record, select
from srsts_jax.errors import InputError
from srsts_jax.evaluation import provenance
from srsts_jax.evaluation.evaluate import predict
from srsts_jax.evaluation.protocols import Protocol
from srsts_jax.evaluation.scoring import image_names, score
from srsts_jax.inference.spotter import Spotter
from srsts_jax.multiscript.evaluation import scripts_in
from srsts_jax.multiscript.plots import Matrix, draw_figures
from srsts_jax.multiscript.single import write_single_script
from srsts_jax.places import write_whole
from srsts_jax.training.loop import train
from srsts_jax.weights.file import load_weights
from srsts_jax.writing import BY_LINE


def cross_study(
    data: str, folder: Path, config: TrainConfig, say: Callable[[str], None] = lambda _: None
) -> dict[str, Any] | None:
    """Gives the result, which it also writes and draws; or None if interrupted."""
    records = list(read_records(data, "train"))
    scripts = scripts_in(records)
    if len(scripts) < 2:
        raise InputError(f"{data}: the study needs truth that names two or more scripts")
    having = {one: [record for record in records if one in scripts_in([record])] for one in scripts}
    for script, own in having.items():
        if not 0 < len(select(own, "validation", config.data.validation)) < len(own):
            raise InputError(f"{data}: too few {script} photos both to train and to test on")
    _claim(folder, records, config)
    tests = {}
    for script in scripts:
        place = folder / "sets" / script
        if not (place / jsonl.TRUTH_FILE).exists():
            say(f"concealing all but {script}")
            write_single_script(place, having[script], script)
        tests[script] = select(read_records(place), "validation", config.data.validation)

    matrix: Matrix = {}
    for script in scripts:
        scores = folder / "scores" / f"{script}.json"
        if not scores.exists():
            say(f"training on {script}")
            weights = train(_for_script(config, folder / "sets" / script), folder / "runs" / script)
            if weights is None:
                return None
            spotter = Spotter(load_weights(weights))
            row = {
                name: score(own, predict(spotter, own), Protocol.DETECTION).f
                for name, own in tests.items()
            }
            scores.parent.mkdir(exist_ok=True)
            write_whole(scores, json.dumps(row).encode())
        matrix[script] = json.loads(scores.read_bytes())
    photos = {script: len(own) for script, own in tests.items()}
    result = {"f": matrix, "test_photos": photos, "mean_f_by_labels": by_labels(matrix)}
    write_whole(folder / "result.json", json.dumps(result, indent=1).encode())
    draw_figures(matrix, folder)
    return result


def by_labels(matrix: Matrix) -> dict[str, float]:
    """The mean F from one script to another, by how each of the two is labelled."""
    groups: dict[str, list[float]] = {}
    for trained, row in matrix.items():
        for tested, f in row.items():
            if trained != tested:
                levels = ("line" if script in BY_LINE else "word" for script in (trained, tested))
                groups.setdefault(" to ".join(levels), []).append(f)
    return {name: fmean(values) for name, values in sorted(groups.items())}


def _for_script(config: TrainConfig, place: Path) -> TrainConfig:
    """No synthetic text is added, since it would be of some script."""
    sources = (SourceConfig(str(place.absolute())),)
    return replace(config, data=replace(config.data, sources=sources, synthetic=0, unseen=()))


def _claim(folder: Path, records: Sequence[Record], config: TrainConfig) -> None:
    image_names(records)
    truth = provenance.of_truth(records)["truth_sha256"]
    identity = provenance.digest([truth.encode(), repr(config).encode()]).encode()
    stamp = folder / "study.sha256"
    if not stamp.exists():
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder}: not empty, and not a cross-script study")
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(stamp, identity)
    if stamp.read_bytes() != identity:
        raise InputError(f"{folder} holds a study of other data or settings: use a new folder")
