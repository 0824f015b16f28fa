"""Config files: YAML, found by name or path, that may build on another through `base`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import yaml

from srsts_jax.config.model import Section
from srsts_jax.config.training import TrainConfig
from srsts_jax.errors import InputError
from srsts_jax.places import is_remote, place, write_whole

Override = str | dict[str, Any]  # such as "data.batch_size=4", or {"data": {"batch_size": 4}}

_IN_WHEEL = Path(__file__).with_name("named")
NAMED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "configs"


def config_names() -> list[str]:
    return sorted(path.stem for path in NAMED.glob("*.yaml"))


def load_config(
    name: str | Path, overrides: Iterable[Override] = (), defaults: TrainConfig | None = None
) -> TrainConfig:
    """A named config or a file, with any changes."""
    layers = [*_layers(name, Path(), ()), *overrides]
    return overridden(defaults or TrainConfig(), layers, f"config {name}")


def overridden[S: Section](config: S, overrides: Iterable[Override], origin: str) -> S:
    settings = msgspec.to_builtins(config)
    for override in overrides:
        settings = _merged(settings, _nested(override) if isinstance(override, str) else override)
    try:
        # Not strict about types, since YAML takes 1e-3 for a string.
        return msgspec.convert(settings, type(config), strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{origin}: {error}") from None


def differences[S: Section](first: S, second: S) -> list[str]:
    """The names of the fields in which two sections differ."""
    return [
        name for name in first.__struct_fields__ if getattr(first, name) != getattr(second, name)
    ]


def save_config(config: TrainConfig, path: Path) -> None:
    write_whole(path, msgspec.yaml.encode(config))


def _layers(name: str | Path, folder: Path, within: tuple[Path, ...]) -> list[dict[str, Any]]:
    """The settings of a file's bases, and last its own."""
    path = place(name) if is_remote(name) else folder / name
    path = (NAMED / f"{name}.yaml" if name in config_names() else path).resolve()
    if not path.is_file():
        raise InputError(f"config {name}: not a file, nor one of {', '.join(config_names())}")
    if path in within:
        raise InputError(f"config {name}: it is its own base")
    settings = _parsed(path.read_bytes(), f"config {name}") or {}
    if not isinstance(settings, dict):
        raise InputError(f"config {name}: expected keys and values")
    base = settings.pop("base", None)
    return [*(_layers(str(base), path.parent, (*within, path)) if base else ()), settings]


def _parsed(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"{origin}: {' '.join(str(error).split())}") from None


def _nested(assignment: str) -> dict[str, Any]:
    keys, equals, text = assignment.partition("=")
    if not equals:
        raise InputError(f"setting {assignment!r}: expected KEY=VALUE")
    value = _parsed(text, f"setting {keys}")
    for key in reversed(keys.strip().split(".")):
        value = {key: value}
    return value


def _merged(base: Any, changes: Any) -> Any:
    """Dicts merge key by key, unless the change picks another `kind` of part."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    if "kind" in base and changes.get("kind", base["kind"]) != base["kind"]:
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
