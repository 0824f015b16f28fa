"""Scene-text spotting in JAX: photo in, each word's outline and text out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from srsts_jax.errors import InputError

if TYPE_CHECKING:
    from srsts_jax.inference.spotter import Spotter
    from srsts_jax.multiscript.spotter import ScriptSpotter
    from srsts_jax.words import ScriptWord, Word

__all__ = ["InputError", "ScriptSpotter", "ScriptWord", "Spotter", "Word"]
_MODULES = {
    "ScriptSpotter": "multiscript.spotter",
    "ScriptWord": "words",
    "Spotter": "inference.spotter",
    "Word": "words",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `srsts --help` and data workers start without JAX.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"srsts_jax.{_MODULES[name]}"), name)
