"""Scene-text spotting in JAX: photo in, each word's outline and text out."""

from typing import TYPE_CHECKING, Any

from srsts_jax.errors import InputError

if TYPE_CHECKING:
    from srsts_jax.inference.spotter import Spotter
    from srsts_jax.words import Word

__all__ = ["InputError", "Spotter", "Word"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `srsts --help` and data workers start without JAX.
    if name == "Spotter":
        from srsts_jax.inference.spotter import Spotter

        return Spotter
    if name == "Word":
        from srsts_jax.words import Word

        return Word
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
