"""Finding and reading image files."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
from PIL import Image, ImageOps

from srsts_jax.errors import InputError
from srsts_jax.places import files_under

SUFFIXES = frozenset({".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
SPOTTED, LABELS = ".spotted.jpg", ".labels.jpg"  # how the names of drawings end

T = TypeVar("T")
ImageLike = str | os.PathLike[str] | Image.Image | np.ndarray


def as_rgb(source: ImageLike, upright: bool = True) -> np.ndarray:
    """Pixels [H, W, 3] as a viewer shows them or, with `upright` false, ignoring EXIF rotation."""
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.shape[2:] != (3,) or not source.size:
            raise InputError(
                "expected an RGB array of uint8 with shape [height, width, 3], "
                f"got {source.dtype} with shape {list(source.shape)}"
            )
        return source
    if isinstance(source, Image.Image):
        return _pixels(ImageOps.exif_transpose(source) if upright else source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a path, PIL image or RGB array, got {type(source).__name__}")
    return decoded(source, upright, source)


def decoded(file: str | os.PathLike[str] | BinaryIO, upright: bool, name: object) -> np.ndarray:
    """`name` is what an error calls the file."""
    try:
        with Image.open(file) as image:
            return as_rgb(image, upright)
    except Image.UnidentifiedImageError:
        raise InputError(f"{name}: not an image in a known format") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def _pixels(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I;16"):  # Pillow would clip these, not scale them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = _on_contrasting_ground(image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _on_contrasting_ground(image: Image.Image) -> Image.Image:
    grey, alpha = np.asarray(image.convert("L")), np.asarray(image.getchannel("A"))
    light = alpha.any() and np.average(grey, weights=alpha) > 160
    return Image.alpha_composite(
        Image.new("RGBA", image.size, "black" if light else "white"), image
    )


def ahead(
    load: Callable[[T], np.ndarray], sources: Iterable[T]
) -> Iterator[tuple[T, Future[np.ndarray]]]:
    """Each source with its pixels, while the next are decoded in another thread."""
    pending: deque[tuple[T, Future[np.ndarray]]] = deque()
    with ThreadPoolExecutor(1) as pool:
        for source in sources:
            pending.append((source, pool.submit(load, source)))
            if len(pending) > 2:
                yield pending.popleft()
        yield from pending


def images_under(folder: Path) -> list[Path]:
    return [path for path in files_under(folder) if path.suffix.lower() in SUFFIXES]
