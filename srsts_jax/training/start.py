"""What a run starts from: its settings, completed from the starting weights and the data, and its
variables.
"""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from srsts_jax.alphabet import Alphabet
from srsts_jax.config.files import Override, differences, load_config
from srsts_jax.config.identifier import IdentifierConfig
from srsts_jax.config.training import TrainConfig
from srsts_jax.data.photos import Photos
from srsts_jax.data.records import UNKNOWN
from srsts_jax.errors import InputError
from srsts_jax.model.heads import Variables
from srsts_jax.model.networks import fresh_variables, variable_shapes
from srsts_jax.places import place
from srsts_jax.training.word_vectors import name_vectors
from srsts_jax.weights import surgery
from srsts_jax.weights.file import Weights, load_network, load_weights
from srsts_jax.weights.torch_names import with_imagenet


def run_config(name: str | Path, overrides: Iterable[Override] = ()) -> TrainConfig:
    """As `load_config`; but what it leaves unsaid of the model and decoding comes from `init`."""
    overrides = list(overrides)
    config = load_config(name, overrides)
    absent = config.init is None or not (config.init == "shipped" or place(config.init).is_file())
    if absent or config.identifier:
        return config
    assert config.init is not None
    weights = _initial_weights(config.init)
    return load_config(name, overrides, TrainConfig(weights.model, weights.decoding))


def with_characters_of(photos: Photos, config: TrainConfig) -> TrainConfig:
    """With `extend_alphabet`, the config with every character of the training texts."""
    if not config.extend_alphabet:
        return config
    words = (word for records in photos.training for record in records for word in record.words)
    seen = {character for word in words if word.readable for character in word.text}
    alphabet = Alphabet(config.model.alphabet).extended(seen - {UNKNOWN})
    return replace(config, model=replace(config.model, alphabet=alphabet.characters))


def starting_variables(config: TrainConfig) -> Variables:
    if config.init is None:
        return _untrained(config)
    if config.identifier:
        trained = load_network(config.init, IdentifierConfig)
        if trained.model.names != config.identifier.names:
            raise InputError(f"{config.init} does not fit the config: it has other scripts")
        source = {name: tree for name, tree in trained.variables.items() if name != "classes"}
        target = fresh_variables(config.identifier, config.seed)
        return surgery.graft(target, source, keep_fresh=config.keep_fresh)

    weights, model = _initial_weights(config.init), config.model
    changed = set(differences(weights.model, model))
    if config.extend_alphabet:
        weights = surgery.with_alphabet(weights, model.alphabet)
        changed -= {"alphabet"}
    if "points" in changed:
        weights = surgery.with_points(weights, model.points)
    renewed = {pattern.partition("/")[0] for pattern in config.keep_fresh}
    excused = {"points", *renewed, *["alphabet"] * ("reader" in renewed)}
    try:
        if changed - excused:
            raise InputError(f"it has another {', '.join(sorted(changed - excused))}")
        target = fresh_variables(model, config.seed) if renewed else variable_shapes(model)
        return surgery.graft(target, weights.variables, keep_fresh=config.keep_fresh)
    except InputError as error:
        raise InputError(f"{config.init} does not fit the config: {error}") from None


def _untrained(config: TrainConfig) -> Variables:
    variables = fresh_variables(config.network, config.seed)
    if identifier := config.identifier:
        if config.corpus is None:
            raise InputError("a new identifier needs `corpus`, a text on writing systems")
        names = name_vectors(config.corpus, identifier.names, identifier.word_size, config.seed)
        variables |= {"params": variables["params"] | {"names": names}}
    if config.imagenet is None:
        return variables
    return with_imagenet(variables, config.network, config.imagenet)


def _initial_weights(init: str) -> Weights:
    return load_weights(None if init == "shipped" else init)
