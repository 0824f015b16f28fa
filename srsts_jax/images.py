"""Finding and reading image files."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, ImageSequence
from pillow_heif import register_heif_opener

from srsts_jax.errors import InputError
from srsts_jax.places import files_under

SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)
SPOTTED, LABELS = ".spotted.jpg", ".labels.jpg"  # how the names of drawings end
MOST_PIXELS = 250_000_000
_SUBFILE_TYPE = 254  # a TIFF tag, whose bits 0 and 2 mark a thumbnail and a mask
_LONGEST_JPEG = 65_500
_LIFTING = threading.Lock()

ImageLike = str | os.PathLike[str] | Image.Image | np.ndarray

register_heif_opener(thumbnails=False)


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
        with _refused_as(getattr(source, "filename", "") or "the image"):
            return _pixels(ImageOps.exif_transpose(source) if upright else source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a path, PIL image or RGB array, got {type(source).__name__}")
    return decoded(source, upright, source)


def decoded(file: str | os.PathLike[str] | BinaryIO, upright: bool, name: object) -> np.ndarray:
    """`name` is what an error calls the file."""
    with _refused_as(name), _opened(file) as image:
        if _pages(image) > 1:
            raise InputError("it has several pages; save each as a file of its own")
        if upright:
            ImageOps.exif_transpose(image, in_place=True)
        return _pixels(image)


@contextmanager
def _refused_as(name: object) -> Iterator[None]:
    try:
        yield
    except Image.UnidentifiedImageError:
        raise InputError(f"{name}: not an image in a known format") from None
    except Exception as error:  # decoders fail in many ways on a damaged file
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise InputError(f"{name}: {reason or 'damaged'}") from None


@contextmanager
def _opened(file: str | os.PathLike[str] | BinaryIO) -> Iterator[Image.Image]:
    """Under our limit on pixels. Pillow's is lower, and is lifted only for as long as needed."""
    with _LIFTING:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            image = Image.open(file)
            if image.width * image.height > MOST_PIXELS:
                image.close()
                limit = f"the limit of {MOST_PIXELS // 10**6} megapixels"
                raise InputError(f"{image.width} x {image.height} is over {limit}")
            if usual and image.width * image.height > usual:
                image.load()
        finally:
            Image.MAX_IMAGE_PIXELS = usual
    with image:
        yield image


def _pages(image: Image.Image) -> int:
    """A TIFF file's, without its thumbnails. An animation's first frame stands for it."""
    if image.format != "TIFF":
        return 1
    count = sum(
        not page.getexif().get(_SUBFILE_TYPE, 0) & 5 for page in ImageSequence.Iterator(image)
    )
    image.seek(0)
    return count


def _pixels(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these, not scale them
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        values -= values.min(initial=0)
        tops = (1,) if image.mode == "F" else (255, 4095, 65535)
        white = next((top for top in tops if values.max() <= top), values.max())
        grey = Image.fromarray(cv2.convertScaleAbs(values, alpha=255 / float(white)))
        if (clear := image.info.get("transparency")) is not None:
            grey.putalpha(Image.fromarray(np.asarray(image) != clear))
        image = grey
    if image.has_transparency_data:
        image = _on_contrasting_ground(image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _on_contrasting_ground(image: Image.Image) -> Image.Image:
    """White; but black under light ink, and grey under both light and dark."""
    alpha = image.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return image
    counts = np.array(image.convert("L").histogram(alpha))
    dark, light = counts[:80].sum(), counts[176:].sum()
    both = min(dark, light) > 0.05 * counts.sum()
    ground = (
        "grey" if both else "black" if counts @ np.arange(256) > 160 * counts.sum() else "white"
    )
    return Image.alpha_composite(Image.new("RGBA", image.size, ground), image)


def save_jpeg(picture: Image.Image, path: Path) -> None:
    picture.thumbnail((_LONGEST_JPEG, _LONGEST_JPEG))
    picture.save(path, quality=92)


def images_under(folder: Path) -> list[Path]:
    return [path for path in files_under(folder) if path.suffix.lower() in SUFFIXES]
