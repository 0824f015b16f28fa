"""Folders with a truth file for each image: text, Total-Text's `.mat`, or LabelMe's JSON."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from srsts_jax.data.formats import labelme, lines, matlab, paddle
from srsts_jax.data.formats.pairing import ImageFinder, Splits, same_name
from srsts_jax.data.records import Record
from srsts_jax.errors import InputError
from srsts_jax.images import LABELS, SPOTTED, SUFFIXES
from srsts_jax.textfiles import opening, parse_document, parse_entries, read_text

_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:ing|idation|id)?(?![a-z])")
_PREFIX = re.compile(r"^(poly_)?gt_", re.IGNORECASE)
_WORD = re.compile(r"(-?[\d.]+, ?){6}")  # how truth whose image is missing starts
_FORMS = (".txt", ".mat", ".json")  # of a set that has its truth in several, the first is read


def has_truth(files: list[Path]) -> bool:
    return bool(_truth_files(files, _image_stems(files)))


def read_splits(folder: Path, files: list[Path]) -> Splits:
    """Where every photo is under a folder named for a split, as `train` or `ch4_test_images` is."""

    def split_of(path: Path) -> str:
        named = _SPLIT.findall("/".join(path.relative_to(folder).parts[:-1]).lower())
        return named[0] if named else ""

    names = {path: split_of(path) for path in files}
    splits = {name for path, name in names.items() if _is_photo(path)}
    if "" in splits or len(splits) < 2:
        return {"": read(folder, files)}
    return {
        split: read(folder, [path for path, name in names.items() if name == split])
        for split in sorted(splits)
    }


def read(folder: Path, files: list[Path]) -> list[Record]:
    """A folder with no images at all serves for scoring."""
    images = _by_name((path.stem, path) for path in files if _is_photo(path))
    truths = _by_name(_truth_files(files, set(images)))
    if files and not images and not truths:
        raise InputError(f"{folder}: no images found")
    for name, path in (images | truths).items():
        if name not in truths:
            form = next((one.suffix for one in truths.values()), ".txt").lower()
            example = f"gt_{name}.txt" if form == ".txt" else name + form
            raise InputError(f"{path}: no truth file, such as {example}, under {folder}")
        if images and name not in images:
            raise InputError(f"{path}: no image named {name} under {folder}")
    pairs = images or {name: path.with_name(f"{name}.jpg") for name, path in truths.items()}
    return _records([(image, truths[name]) for name, image in pairs.items()])


def read_one(truth: Path) -> list[Record]:
    return _records([(ImageFinder(truth)(_PREFIX.sub("", truth.stem) + ".jpg"), truth)])


def _image_stems(files: list[Path]) -> set[str]:
    return {same_name(path.stem) for path in files if _is_photo(path)}


def _is_photo(path: Path) -> bool:
    """Drawings that `srsts` left in the folder are not."""
    return path.suffix.lower() in SUFFIXES and not path.name.endswith((SPOTTED, LABELS))


def _truth_files(files: list[Path], images: set[str]) -> list[tuple[str, Path]]:
    forms = {
        form: [
            (stem if stem in images else _PREFIX.sub("", stem), path)
            for path in files
            if path.suffix.lower() == form
            for stem in [same_name(path.stem)]
            if (labelme.recognises(path) if form == ".json" else _is_truth(stem, path, images))
        ]
        for form in _FORMS
    }
    if forms[".json"] and forms[".txt"]:
        one, other = forms[".json"][0][1], forms[".txt"][0][1]
        raise InputError(f"{one} and {other} are both truth: keep one kind in the folder")
    return next(filter(None, forms.values()), [])


def _is_truth(stem: str, path: Path, images: set[str]) -> bool:
    if stem in images or _PREFIX.sub("", stem) in images:
        return True
    if _PREFIX.match(stem):
        return not paddle.recognises(path)
    return bool(images) and path.suffix.lower() == ".txt" and bool(_WORD.match(opening(path)))


def _by_name(named: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for name, path in named:
        if (other := paths.setdefault(same_name(name), path)) != path:
            raise InputError(f"{other} and {path} are both for {name}: use one split's folder")
    return paths


def _records(pairs: list[tuple[Path, Path]]) -> list[Record]:
    """A set is MLT's if most of its lines have a script's name before the text."""
    texts = {truth: read_text(truth) for _, truth in pairs if truth.suffix.lower() == ".txt"}
    votes = [
        lines.is_mlt(one) for text in texts.values() for one in text.split("\n") if one.strip()
    ]
    mlt = 2 * sum(votes) > len(votes)

    def record(image: Path, truth: Path) -> Record:
        if truth.suffix.lower() == ".json":
            return parse_document(truth, partial(labelme.record, image=image))
        if truth not in texts:
            return Record(image, matlab.read_total_text(truth))
        quad = truth.name.lower().startswith("gt_")
        parse = lines.parse_mlt if mlt else partial(lines.parse_truth, quad=quad)
        starts = lines.is_official if lines.is_official(texts[truth]) else None
        text = texts[truth] if mlt or starts else lines.without_padding(texts[truth])
        return Record(image, tuple(parse_entries(truth, text, parse, starts)))

    return [record(*pair) for pair in pairs]
