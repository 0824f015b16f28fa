"""`srsts spot`."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from click import command

from srsts_jax.cli import options
from srsts_jax.cli.allocator import keep_freed_memory, no_collections
from srsts_jax.cli.output import complain, drawing_paths, refuse_overwriting, tracked
from srsts_jax.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from srsts_jax.words import ScriptWord, Word

    Words = Sequence[Word | ScriptWord]

_FEW = 2  # images


@command()
@options.PATHS
@options.WEIGHTS
@options.path("--lexicon", "FILE", "Give each word as its nearest in this list.")
@options.DRAW
@options.OUT
def spot(
    paths: Sequence[Path],
    weights: Path | None,
    lexicon: Path | None,
    draw: Path | None,
    out: Path | None,
) -> None:
    """Find and read the words in images, or folders of them.

    Prints a table on a terminal, and JSON Lines when piped.
    """

    def load() -> Callable[[np.ndarray], Words]:
        from srsts_jax.spelling import ngrams
        from srsts_jax.weights.file import load_weights

        with ThreadPoolExecutor(1) as pool:  # NumPy can work while Python imports JAX
            loading = pool.submit(load_weights, weights)
            pool.submit(ngrams.load)
            from srsts_jax.inference.spotter import Spotter
        spotter = Spotter(loading.result())
        if not lexicon:
            return spotter
        from srsts_jax.lexicon import Lexicon

        return partial(spotter, lexicon=Lexicon.load(lexicon))

    refuse_overwriting(out, weights, lexicon)
    spot_each(paths, load, draw, out)


def spot_each(
    paths: Sequence[Path],
    load: Callable[[], Callable[[np.ndarray], Words]],
    draw: Path | None,
    out: Path | None,
) -> None:
    """`load` gives the function from a photo to its words."""
    from srsts_jax.drawing import draw_words
    from srsts_jax.images import SPOTTED, as_rgb, save_jpeg
    from srsts_jax.weights.file import SHIPPED
    from srsts_jax.words import json_line

    images, failed = _expanded(paths, draw)
    refuse_overwriting(out, *images, *SHIPPED.parent.iterdir())
    drawings = drawing_paths(images, draw, SPOTTED) if draw else {}
    if len(images) > _FEW:  # it slows loading a little
        keep_freed_memory()
    with no_collections(), ThreadPoolExecutor(1) as pool:
        early = {path: pool.submit(as_rgb, path) for path in images[:1]}
        spotter = load()
    from srsts_jax.inference.devices import spread

    def work(path: Path) -> tuple[int, int, Words, str]:
        pixels = early.pop(path).result() if path in early else as_rgb(path)
        words, mishap = spotter(pixels), ""
        try:
            if draw:
                draw.mkdir(parents=True, exist_ok=True)
                save_jpeg(draw_words(pixels, words), drawings[path])
        except OSError as error:
            mishap = f"{drawings[path]}: {error.strerror or error}"
        return pixels.shape[1], pixels.shape[0], words, mishap

    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
    tabular = out is None and sys.stdout.isatty()
    with out.open("wb") if out else nullcontext(sys.stdout.buffer) as lines:
        for path, result in tracked(spread(work, images), len(images), "spotting"):
            try:
                width, height, words, mishap = result.result()
            except InputError as error:
                complain(error)
                failed = True
                continue
            if mishap:
                complain(mishap)
                failed = True
            if tabular:
                print(_table(path, words))
            else:
                lines.write(json_line(str(path), width, height, map(vars, words)))
                lines.flush()
    if failed:
        sys.exit(1)


def _expanded(paths: Sequence[Path], draw: Path | None) -> tuple[list[Path], bool]:
    """The image files, and whether some folder had none."""
    from srsts_jax.images import SPOTTED, images_under

    images, failed = [], False
    for path in paths:
        found = images_under(path) if path.is_dir() else [path]
        if draw and path.is_dir():  # leave out an earlier run's drawings
            own = {one.resolve() for one in draw.glob(f"*{SPOTTED}")}
            found = [image for image in found if image.resolve() not in own]
        if not found:
            complain(f"{path}: no images in this folder")
            failed = True
        images += found
    return list(dict.fromkeys(images)), failed


def _table(path: Path, words: Words) -> str:
    if not words:
        return f"{path}\n  no words"
    label = "text" if hasattr(words[0], "text") else "script"
    width = max(len(label), *(len(word.label) for word in words))
    rows = [f"  {label:{width}}  score      x      y"]
    for word in words:
        x, y = getattr(word, "anchor", None) or map(fmean, zip(*word.polygon, strict=True))
        rows.append(f"  {word.label:{width}}  {word.score:5.2f}  {x:5.0f}  {y:5.0f}")
    return "\n".join([str(path), *rows])
