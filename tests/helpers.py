import json
import re
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFont

from srsts_jax.cli.main import app
from srsts_jax.data.examples import Examples
from srsts_jax.data.records import Annotation, Record

ROOT = Path(__file__).parents[1]
NARROW_PAPER = {
    "model": {
        "points": 12,
        "backbone": {"blocks": [1, 1, 1, 1], "width": 8},
        "neck": {"width": 32, "passes": 1, "branch": 16},
        "anchors": {"width": 16, "height_splits": [27]},
        "sampler": {"widths": [32]},
        "boundary": {"width": 16},
        "reader": {"widths": [32, 32]},
    },
    "decoding": {"size": [128, 128]},
    "data": {
        "layout": {"scale": [1, 1], "degrees": 0, "blur": 0, "jitter": 0},
        **{"size": [128, 128], "batch_size": 4, "synthetic": 0, "validation": 0, "workers": 1},
    },
    "labels": {"anchors": 12, "read": 12},
    "optimizer": {"name": "muon", "learning_rate": 1e-2, "warmup": 0.05, "clip": 20},
    "imagenet": None,
    "steps": 120,
}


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


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)
    assert found
    return found


def metrics(workdir):
    return [json.loads(line) for line in (workdir / "metrics.jsonl").read_text().splitlines()]


def first_batch(config):
    examples = [*map(Examples(config), range(config.data.batch_size))]
    return {name: np.stack([one[name] for one in examples]) for name in examples[0]}
