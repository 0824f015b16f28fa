"""Images as people have them give the pixels that a viewer shows."""

import io
import struct
import zlib

import numpy as np
import pytest
from helpers import sign
from PIL import Image, ImageDraw

from srsts_jax import InputError, images
from srsts_jax.images import as_rgb, images_under

CLEAN = sign("Open 25", (192, 96), 40)
# What a camera must have stored, for each EXIF orientation to show CLEAN.
STORED = {
    1: None,
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def assert_clean(source):
    assert np.abs(as_rgb(source) - np.array(CLEAN, int)).mean() < 2


@pytest.mark.parametrize("suffix", sorted(images.SUFFIXES))
def test_every_format_is_found_in_nested_folders_and_read(tmp_path, suffix):
    path = tmp_path / "Café photos" / "a b" / f"Ünï code{suffix.upper()}"
    path.parent.mkdir(parents=True)
    CLEAN.save(path)
    assert images_under(tmp_path) == [path]
    assert_clean(path)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".heic"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation(tmp_path, orientation, suffix):
    exif, turn = Image.Exif(), STORED[orientation]
    exif[0x0112] = orientation
    stored = CLEAN if turn is None else CLEAN.transpose(turn)
    stored.save(path := tmp_path / f"a{suffix}", exif=exif.tobytes())
    assert_clean(path)
    assert_clean(Image.open(path))


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("L", ".jpg"), ("P", ".png"), ("CMYK", ".jpg"), ("CMYK", ".tif"), ("LA", ".png")],
)
def test_colour_modes(tmp_path, mode, suffix):
    CLEAN.convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / f"a{suffix}")
    assert_clean(tmp_path / f"a{suffix}")


@pytest.mark.parametrize(
    ("kind", "white", "suffix"),
    [("<u2", 65535, ".png"), (">u2", 65535, ".tif"), ("<u2", 4095, ".tif"), ("f4", 1, ".tif")],
)
def test_deep_greys(tmp_path, kind, white, suffix):
    values = np.array(CLEAN.convert("L")) / 255 * white
    Image.fromarray(values.astype(kind)).save(tmp_path / f"a{suffix}")
    assert_clean(tmp_path / f"a{suffix}")


def test_a_deep_grey_keeps_its_transparent_value(tmp_path):
    values = np.where(np.array(CLEAN.convert("L")) < 128, 5000, 1).astype(np.uint16)
    Image.fromarray(values).save(tmp_path / "a.png", transparency=1)
    assert ((as_rgb(tmp_path / "a.png")[..., 0] > 128) == (values == 1)).all()


def test_light_and_dark_ink_together_both_show_on_a_transparent_ground():
    image = Image.new("RGBA", (90, 30))
    ImageDraw.Draw(image).rectangle((0, 0, 20, 20), "black")
    ImageDraw.Draw(image).rectangle((40, 0, 60, 20), "white")
    assert as_rgb(image)[5, [5, 30, 50], 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".bmp", ".gif", ".heic"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.6])
def test_a_cut_file_gets_one_line(tmp_path, suffix, kept):
    CLEAN.save(path := tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=rf"^[^\n]*a\{suffix}: [^\n]+$"):
        as_rgb(path)


def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path):
    Image.new("L", (1, 1)).save(file := io.BytesIO(), "png")
    content = file.getvalue()
    header = b"IHDR" + struct.pack(">II", 20000, 20000) + content[24:29]
    (tmp_path / "a.png").write_bytes(
        content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    )
    with pytest.raises(InputError, match="20000 x 20000 is over the limit of 250 megapixels"):
        as_rgb(tmp_path / "a.png")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_pillows_lower_limit_neither_stops_a_photo_nor_stays_lifted(tmp_path, monkeypatch, suffix):
    CLEAN.save(tmp_path / f"a{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert_clean(tmp_path / f"a{suffix}")
    assert Image.MAX_IMAGE_PIXELS == 100


def test_a_tiffs_later_pages_are_not_silently_left_out(tmp_path):
    CLEAN.save(tmp_path / "a.tif", save_all=True, append_images=[CLEAN])
    with pytest.raises(InputError, match="several pages"):
        as_rgb(tmp_path / "a.tif")
