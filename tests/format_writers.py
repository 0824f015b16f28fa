"""Saves one truth, {stem: [(left, top, right, bottom, text)]}, in every format.

Each writer takes a folder whose `images/` holds `STEM.jpg`, and gives the path to read.
"""

import json

import numpy as np
from helpers import box
from scipy.io import savemat

WRITERS = {}


def writer(function):
    WRITERS[function.__name__] = function
    return function


def flat(word):
    return box(*word[:4]).astype(int).ravel().tolist()


def pairs(word):
    return box(*word[:4]).tolist()


def numbers(word):
    return ",".join(map(str, flat(word)))


def saved(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def as_json(path, content):
    return saved(path, json.dumps(content, indent=1, ensure_ascii=False))


def per_image(folder, truth, name, line):
    for stem, words in truth.items():
        saved(folder / "truth" / name.format(stem), "".join(line(word) + "\n" for word in words))
    return folder


@writer
def icdar2013_training(folder, truth):
    return per_image(folder, truth, "gt_{}.txt", lambda word: '{} {} {} {} "{}"'.format(*word))


@writer
def icdar2013_test(folder, truth):
    return per_image(folder, truth, "gt_{}.txt", lambda word: '{}, {}, {}, {}, "{}"'.format(*word))


@writer
def icdar2015(folder, truth):
    return per_image(folder, truth, "gt_{}.txt", lambda word: f"{numbers(word)},{word[4]}")


@writer
def mlt2017(folder, truth):
    return per_image(folder, truth, "gt_{}.txt", lambda word: f"{numbers(word)},Latin,{word[4]}")


@writer
def mlt2019(folder, truth):
    return per_image(folder, truth, "{}.txt", lambda word: f"{numbers(word)},Latin,{word[4]}")


@writer
def total_text_plain(folder, truth):
    return per_image(folder, truth, "poly_gt_{}.txt", lambda word: f"{numbers(word)},{word[4]}")


@writer
def total_text_official(folder, truth):
    def line(word):
        x, y = (" ".join(map(str, flat(word)[axis::2])).replace(" ", "\n ", 1) for axis in (0, 1))
        text = word[4].replace("###", "#")
        return f"x: [[{x}]], y: [[{y}]], ornt: [u'h'], transcriptions: [u{text!r}]"

    return per_image(folder, truth, "poly_gt_{}.txt", line)


@writer
def total_text_mat(folder, truth):
    for stem, words in truth.items():
        rows = np.empty((len(words), 6), object)
        for row, word in zip(rows, words, strict=True):
            x, y = box(*word[:4]).T.astype(np.int16)
            row[:] = ["x:", x, "y:", y, word[4].replace("###", "#"), "h"]
        savemat(folder / f"poly_gt_{stem}.mat", {"polygt": rows})
    return folder


@writer
def synthtext(folder, truth):
    cells = {name: np.empty((1, len(truth)), object) for name in ("imnames", "wordBB", "txt")}
    for index, (stem, words) in enumerate(truth.items()):
        texts = [word[4] for word in words]
        cells["imnames"][0, index] = f"images/{stem}.jpg"
        cells["wordBB"][0, index] = np.array([*map(pairs, words)], np.float32).T.squeeze()
        cells["txt"][0, index] = np.array(["\n".join(texts[:2]) + " ", *texts[2:]])
    savemat(folder / "gt.mat", cells)
    return folder / "gt.mat"


@writer
def art(folder, truth):
    def entry(word):
        text = word[4].replace("###", "")
        return {"points": pairs(word), "transcription": text, "illegibility": not text}

    content = {stem: [*map(entry, words)] for stem, words in truth.items()}
    return as_json(folder / "train_labels.json", content)


def coco_like(truth, name_key, entry):
    anns = [{"image_id": stem} | entry(word) for stem, words in truth.items() for word in words]
    imgs = {stem: {name_key: f"{stem}.jpg", "set": "val"} for stem in truth}
    return {"imgs": imgs, "anns": dict(enumerate(anns))}


@writer
def cocotext(folder, truth):
    def entry(word):
        legibility = "illegible" if word[4] == "###" else "legible"
        return {"mask": flat(word), "utf8_string": word[4].strip("#"), "legibility": legibility}

    return as_json(folder / "cocotext.v2.json", coco_like(truth, "file_name", entry))


@writer
def textocr(folder, truth):
    def entry(word):
        return {"points": flat(word), "utf8_string": word[4].replace("###", ".")}

    return as_json(folder / "TextOCR_0.1_val.json", coco_like(truth, "filename", entry))


@writer
def bezier(folder, truth):
    def entry(stem, word):
        quad = box(*word[:4])
        curves = np.linspace(quad[::2], quad[1::2], 4, axis=1).ravel().tolist()
        rec = [min(ord(character) - 32, 95) for character in word[4]]
        return {"image_id": stem, "bezier_pts": curves, "rec": rec + [96] * (25 - len(rec))}

    content = {
        "images": [{"id": stem, "file_name": f"{stem}.jpg"} for stem in truth],
        "annotations": [entry(stem, word) for stem, words in truth.items() for word in words],
    }
    return as_json(folder / "annotations" / "train.json", content)


@writer
def mmocr(folder, truth):
    def entry(word):
        return {"polygon": flat(word), "text": word[4].strip("#"), "ignore": word[4] == "###"}

    images = [
        {"img_path": f"images/{stem}.jpg", "instances": [*map(entry, words)]}
        for stem, words in truth.items()
    ]
    return as_json(folder / "textspotting_test.json", {"metainfo": {}, "data_list": images})


@writer
def paddleocr(folder, truth):
    def line(stem, words):
        entries = [{"transcription": word[4], "points": pairs(word)} for word in words]
        return f"images/{stem}.jpg\t{json.dumps(entries, ensure_ascii=False)}\n"

    return saved(folder / "Label.txt", "".join(map(line, truth, truth.values(), strict=True)))


@writer
def labelme(folder, truth):
    for stem, words in truth.items():
        shapes = [
            {"label": word[4], "points": [word[2:4], word[:2]], "shape_type": "rectangle"}
            for word in words
        ]
        as_json(folder / "images" / f"{stem}.json", {"shapes": shapes, "imagePath": f"{stem}.jpg"})
    return folder


@writer
def json_lines(folder, truth):
    def line(stem, words):
        entries = [{"text": word[4], "polygon": pairs(word)} for word in words]
        return json.dumps({"image": f"images/{stem}.jpg", "words": entries}) + "\n"

    return saved(folder / "corrected.jsonl", "".join(map(line, truth, truth.values(), strict=True)))
