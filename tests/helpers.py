import json

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from typer.testing import CliRunner

from srsts_jax.cli.main import app
from srsts_jax.data.records import Annotation, Record


def box(left, top, right, bottom):
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def word(text, *edges, score=None):
    return Annotation(box(*edges), text, score=score)


def record(path, *words):
    return Record(path, words)


def sign(text="Harbour Street 25", size=(640, 240), height=56):
    """Plain black text on white."""
    image = Image.new("RGB", size, "white")
    middle = size[0] / 2, size[1] / 2
    ImageDraw.Draw(image).text(middle, text, "black", ImageFont.load_default(height), "mm")
    return image


def srsts(*arguments):
    """Runs the command in this process. An `InputError` comes back as the result's exception."""
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def srsts_json(*arguments):
    result = srsts(*arguments, "--json")
    assert result.exit_code == 0, result.exception
    return json.loads(result.stdout)
