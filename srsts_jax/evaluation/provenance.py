"""The parts of a result record that say what was scored, and with what."""

import hashlib
import platform
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from srsts_jax.data.records import Annotation, Record

if TYPE_CHECKING:
    from srsts_jax.weights.file import Weights

_SCORING_LIBRARIES = ("srsts_jax", "numpy", "shapely", "rapidfuzz")
_SPOTTING_LIBRARIES = ("jax", "jaxlib", "flax", "opencv-python-headless", "pillow")


def digest(parts: Iterable[bytes]) -> str:
    """SHA-256 of the parts' own SHA-256 digests."""
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def files_digest(path: Path) -> str:
    """For a file, what `sha256sum` prints."""
    if path.is_file():
        return hashlib.sha256(path.read_bytes()).hexdigest()
    files = (file for file in sorted(path.rglob("*")) if file.is_file())
    return digest(part for file in files for part in (file.name.encode(), file.read_bytes()))


def of_truth(records: Sequence[Record]) -> dict[str, Any]:
    """The hash is of the words as read, so it is the same in any folder and any format."""
    truth = (
        (record.image.stem, [*map(_stated, record.words)])
        for record in sorted(records, key=lambda record: record.image.stem)
    )
    return {
        "truth_sha256": digest(map(msgspec.json.encode, truth)),
        "versions": {"python": platform.python_version()} | _versions(_SCORING_LIBRARIES),
    }


def _stated(word: Annotation) -> tuple[Any, ...]:
    return word.polygon.tolist(), word.text, *([word.script] if word.script else [])


def weights_digest(weights: Weights[Any]) -> str:
    import jax
    import numpy as np

    return digest(np.asarray(x, np.float32).tobytes() for x in jax.tree.leaves(weights.variables))


def of_spotting(records: Sequence[Record], weights: Weights) -> dict[str, Any]:
    import jax

    from srsts_jax.evaluation.evaluate import PRECISION

    in_order = sorted(records, key=lambda record: record.image.stem)
    record = of_truth(records)
    return record | {
        "images_sha256": digest(one.encoded() for one in in_order),
        "weights_sha256": weights_digest(weights),
        "model": msgspec.to_builtins(weights.model),
        "decoding": msgspec.to_builtins(weights.decoding),
        "arithmetic": f"float32, matrix products at {PRECISION} precision",
        "device": f"{jax.devices()[0].device_kind} ({platform.machine()})",
        "versions": record["versions"] | _versions(_SPOTTING_LIBRARIES),
    }


def _versions(names: Iterable[str]) -> dict[str, str]:
    return {name: found.version for name in names for found in metadata.distributions(name=name)}
