"""Model surgery: trees in, trees out. Nothing is changed in place, and no mismatch is silent.

Paths are given as patterns such as `backbone`, `reader/block*` or `*/norm/scale`.
"""

import unicodedata
from dataclasses import replace
from typing import Any

import jax
import numpy as np
import optax
from flax.traverse_util import unflatten_dict

from srsts_jax import geometry
from srsts_jax.alphabet import Alphabet
from srsts_jax.config import model as configs
from srsts_jax.config.files import overridden
from srsts_jax.errors import InputError
from srsts_jax.model.heads import Variables
from srsts_jax.model.networks import fresh_variables, variable_shapes
from srsts_jax.model.srsts import SRSTS
from srsts_jax.weights.file import Weights
from srsts_jax.weights.paths import Patterns, flat, matches, matching

_PARTS = ("backbone", "neck", "anchors", "sampler", "boundary", "reader")
_ON_THE_BACKBONE = ("neck/lateral*", "reader/steer")  # the layers that take its channels
_CLASSIFIERS = {
    configs.PixelReaderConfig: "params/reader/characters/output",
    configs.SequenceReaderConfig: "params/reader/characters",
    configs.AttentionReaderConfig: "params/reader/step/characters",
}
_EMBEDDING = "params/reader/step/embedding/embedding"
_NEWCOMER_LOGIT = -4.0  # a new character starts this far below the one that it is modelled on


def graft(
    target: Variables, source: Variables, only: Patterns = "*", keep_fresh: Patterns = ()
) -> Variables:
    """`target`, with `source`'s values at the paths in `only` that are not in `keep_fresh`.

    Each such path must be in both trees, with one shape.
    """
    ours, theirs = flat(target), flat(source)
    taken = matching(ours | theirs, only) - matching(ours | theirs, keep_fresh)
    for path in sorted(taken):
        here, there = (tree[path].shape if path in tree else "absent" for tree in (ours, theirs))
        if here != there:
            raise InputError(f"{path} is {there} in the source and {here} in the target")
    return unflatten_dict(ours | {path: theirs[path] for path in taken}, sep="/")


def frozen(params: Any, patterns: Patterns) -> Any:
    """A tree like `params`, of booleans."""
    paths = [f"params/{path}" for path in flat(params)]
    chosen = matching(paths, patterns)
    return unflatten_dict({path: path in chosen for path in paths}, sep="/")["params"]


def freeze(
    optimizer: optax.GradientTransformation, params: Any, patterns: Patterns
) -> optax.GradientTransformation:
    """The optimizer, but its updates at these paths are zero, weight decay included."""
    mask = frozen(params, patterns)

    def update(gradients: Any, state: Any, params: Any = None) -> tuple[Any, Any]:
        updates, state = optimizer.update(gradients, state, params)
        return jax.tree.map(lambda own, still: own * 0 if still else own, updates, mask), state

    return optax.GradientTransformation(optimizer.init, update)


def swap(weights: Weights, *, seed: int = 0, keep_fresh: Patterns = (), **parts: Any) -> Weights:
    """Replaces parts, as in `swap(weights, reader={"kind": "pixel"})`, with untrained ones.

    A new backbone also renews the layers that take its channels. Any other tensor that no longer
    fits is an error, unless it is in `keep_fresh`.
    """
    if unknown := set(parts) - set(_PARTS):
        raise InputError(f"{', '.join(sorted(unknown))}: the parts are {', '.join(_PARTS)}")
    model = overridden(weights.model, [parts], "swap")
    fresh = fresh_variables(model, seed)
    renewed = [*parts, *([keep_fresh] if isinstance(keep_fresh, str) else keep_fresh)]
    if "backbone" in parts:
        renewed += [one for one in _ON_THE_BACKBONE if any(matches(p, one) for p in flat(fresh))]
    variables = graft(fresh, weights.variables, keep_fresh=renewed)
    return replace(weights, model=model, variables=variables)


def with_points(weights: Weights, points: int) -> Weights:
    """Changes K. A dense sampler's new points are interpolated along its old ones."""
    model, arrays = overridden(weights.model, [{"points": points}], "K"), flat(weights.variables)
    if isinstance(model.sampler, configs.DenseSamplerConfig):
        mixture = np.kron(
            geometry.interpolation(weights.model.points, points), np.eye(2, dtype="f")
        )
        for path in matching(arrays, "sampler/offsets/output"):
            arrays[path] = np.asarray(arrays[path]) @ mixture.T
    return _rebuilt(weights, model, arrays)


def with_alphabet(weights: Weights, characters: str) -> Weights:
    """Shared characters keep their weights. A new one starts as an unlikely copy of its nearest
    relative, such as `a` for `ä`, or else of the average character, so readings hardly change.
    """
    if not weights.model.reads:
        raise InputError("these weights are a detector's, which has no alphabet to change")
    model = overridden(weights.model, [{"alphabet": characters}], "alphabet")
    old, arrays = Alphabet(weights.model.alphabet), flat(weights.variables)
    mixture = np.zeros((old.classes, len(characters) + 1), np.float32)  # from old classes to new
    mixture[0, 0] = 1
    for number, character in enumerate(characters, 1):
        relative = old.encode(character) or old.encode(unicodedata.normalize("NFKD", character)[0])
        mixture[relative or slice(1, None), number] = 1
    mixture /= mixture.sum(0)
    handicap = _NEWCOMER_LOGIT * np.array([0, *(one not in old.characters for one in characters)])

    layer = _CLASSIFIERS[type(model.reader)]
    for leaf, shift in (("kernel", 0), ("bias", handicap)):
        array = np.asarray(arrays[f"{layer}/{leaf}"])
        frames = array.reshape(*array.shape[:-1], -1, old.classes) @ mixture + shift
        arrays[f"{layer}/{leaf}"] = frames.reshape(*array.shape[:-1], -1).astype(np.float32)
    if _EMBEDDING in arrays:
        arrays[_EMBEDDING] = mixture.T @ np.asarray(arrays[_EMBEDDING])
    return _rebuilt(weights, model, arrays)


def features(weights: Weights, images: Any, paths: Patterns, anchors: Any = 100) -> dict[str, Any]:
    """What the modules at exactly these paths give for images [B, H, W, 3], by path.

    One that runs several times, as a head does on each level, gives a tuple.
    """
    patterns = [paths] if isinstance(paths, str) else list(paths)
    _, state = SRSTS(weights.model).apply(
        weights.variables, images, anchors, capture_intermediates=True, mutable=["intermediates"]
    )
    calls = flat(state["intermediates"])
    chosen: dict[str, Any] = {}
    for pattern in patterns:
        own = [path for path in calls if path.count("/") == pattern.count("/") + 1]
        if not (own := [path for path in own if matches(path, f"{pattern}/__call__")]):
            raise InputError(f"no module's path matches {pattern!r}")
        chosen |= {path.removesuffix("/__call__"): calls[path] for path in own}
    return {path: given[0] if len(given) == 1 else given for path, given in chosen.items()}


def _rebuilt(weights: Weights, model: configs.ModelConfig, arrays: dict[str, Any]) -> Weights:
    variables = graft(variable_shapes(model), unflatten_dict(arrays, sep="/"))
    return replace(weights, model=model, variables=variables)
