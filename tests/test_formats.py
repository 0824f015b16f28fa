import csv
import json
import re
import shutil
import unicodedata

import numpy as np
import pytest
from format_writers import WRITERS, as_json, json_lines
from helpers import first_batch, srsts, srsts_json
from PIL import Image

from srsts_jax.config.files import load_config
from srsts_jax.data.formats import read_records
from srsts_jax.data.records import LazyRecords, select
from srsts_jax.errors import InputError
from srsts_jax.evaluation.results import Benchmark

TRUTH = {
    "img_1": [(4, 4, 60, 20, "Joe's"), (4, 30, 50, 44, "1,000"), (70, 30, 90, 44, "###")],
    "img_2": [(10, 10, 80, 30, "2011")],
    "img_3": [],
}
FOUND = {
    "img_1": [(5, 4, 60, 21, "JOE'S"), (4, 30, 50, 44, "1,080"), (70, 30, 90, 44, "x")],
    "img_2": [(10, 10, 80, 30, "2011")],
    "img_3": [(10, 10, 80, 30, "ghost")],
}
UPRIGHT = {"labelme", "paddleocr", "json_lines"}
each_format = pytest.mark.parametrize("name", WRITERS)


def data_set(folder, name, truth=TRUTH, **saving):
    (folder / "images").mkdir(parents=True)
    for stem in truth:
        Image.new("RGB", (100, 50)).save(folder / "images" / f"{stem}.jpg", **saving)
    return WRITERS[name](folder, truth)


def as_truth(records):
    assert all(record.has_image for record in records)
    return {
        record.image.stem: [
            (*np.rint([*word.polygon.min(0), *word.polygon.max(0)]), word.text)
            for word in record.words
        ]
        for record in records
    }


@each_format
def test_the_same_truth_scores_the_same_in_every_format(name, tmp_path):
    path = data_set(tmp_path / "data", name)
    assert as_truth(read_records(path)) == as_truth(read_records(tmp_path / "data")) == TRUTH
    result = Benchmark(path).score(json_lines(tmp_path, FOUND)).score
    assert (result.correct, result.words, result.predictions) == (2, 3, 4)


@each_format
def test_a_set_saved_on_windows_reads_the_same(name, tmp_path):
    folder = tmp_path / "Straßen café"
    data_set(folder, name)
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        if path.suffix in (".txt", ".json", ".jsonl"):
            text = path.read_text(encoding="utf-8").replace("\n", "\r\n\r\n")
            text = text.replace('"images/', '"C:\\\\data\\\\images\\\\').replace(
                "images/", "images\\"
            )
            text = re.sub(r"\b(\d\d),(?=\d\d?,)", r"\1.0, ", text)
            path.write_bytes(text.encode("utf-8-sig"))
        path.rename(path.with_suffix(path.suffix.upper()))
    assert as_truth(read_records(folder)) == TRUTH


@each_format
def test_accents_and_rotation_follow_the_format(name, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    truth = {"café": [(4, 4, 40, 20, unicodedata.normalize("NFD", "Über"))]}
    [record] = read_records(data_set(tmp_path, name, truth, exif=exif))
    assert record.words[0].text == ("U\ufffdber" if name == "bezier" else "Über")
    assert record.pixels().shape[:2] == ((100, 50) if name in UPRIGHT else (50, 100))


def test_an_image_that_was_resized_after_labelling_is_refused(tmp_path):
    data_set(tmp_path, "labelme", {"a": []})
    as_json(tmp_path / "images/a.json", {"shapes": [], "imageWidth": 200, "imageHeight": 100})
    with pytest.raises(InputError, match="100 x 50, but was annotated at 200 x 100"):
        read_records(tmp_path)[0].pixels()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("paddleocr", "img_2.jpg\t[", "img_2.jpg\t", r"Label.txt, line 2: expected"),
        ("mmocr", '"ignore": true', '"ignore": tru', r"json, line \d\d: JSON is malformed"),
        ("mmocr", '"text": "2011"', '"text": 2011', r"data_list\[1\].instances\[0\].text"),
        ("cocotext", '"image_id": "img_2"', '"image_id": "img_9"', "img_9, which is not listed"),
        ("bezier", "96\n", "500\n", r"class .*annotations\[0\]"),
        ("art", '"points"', '"dots"', "missing required field `points`"),
    ],
)
def test_a_broken_entry_is_located(name, old, new, message, tmp_path):
    path = data_set(tmp_path, name)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_records(path)


def test_a_file_with_several_splits_is_never_mixed_unasked(tmp_path):
    path = data_set(tmp_path, "cocotext")
    path.write_text(path.read_text().replace('"val"', '"train"', 1))
    sizes = [len(read_records(*asked)) for asked in ([path], [path, "train"], [f"{path}@val"])]
    assert sizes == [3, 1, 2]
    with pytest.raises(InputError, match=r"no test split: ask for .*@train or .*@val"):
        Benchmark(path)


def test_images_of_one_name_are_told_apart_by_their_folders(tmp_path):
    path = data_set(tmp_path, "bezier")
    shutil.copytree(tmp_path / "images", tmp_path / "test_images")
    with pytest.raises(InputError, match=r"img_1\.jpg may be"):
        read_records(path)
    (tmp_path / "images").rename(tmp_path / "train_images")
    assert {record.image.parent.name for record in read_records(path)} == {"train_images"}


def test_a_point_is_matched_by_the_outline_around_it(tmp_path):
    (tmp_path / "gt_img_1.txt").write_text("30,12,Joe's\n30,36,1000\n95,5,far")
    result = Benchmark(tmp_path / "gt_img_1.txt").score(
        json_lines(tmp_path, {"img_1": FOUND["img_1"]})
    )
    assert (result.score.correct, result.score.error_rate) == (1, 0.5)


@pytest.mark.parametrize(
    ("path", "images", "words", "first"),
    [
        ("bezier/train.json", 1, 10, "FRESH"),
        ("labelme", 3, 22, "Genaxis Theatre"),
        ("mmocr/textdet_test.json", 10, 82, "###"),
        ("paddleocr/test_icdar2015_label.txt", 20, 191, "MASA"),
        ("totaltext_mat", 5, 27, "PETROSAINS"),
    ],
)
def test_real_files_are_read(shared, path, images, words, first):
    records = read_records(shared / "data/formats" / path)
    assert (len(records), sum(len(record.words) for record in records)) == (images, words)
    assert records[0].words[0].text == first


def test_mlts_scripts_are_kept_apart_from_its_texts(shared):
    words = [
        word for record in read_records(shared / "data/scripts/hindi") for word in record.words
    ]
    assert sum(word.script == "Hindi" and word.text == "" for word in words) == 946


def test_a_large_set_is_split_without_reading_a_record():
    records = LazyRecords([f"img_{number}" for number in range(800_000)], read=None)
    halves = [select(records, "train", 0.08, part) for part in ((0, 0.5), (0.5, 1))]
    assert sum(map(len, halves)) + len(select(records, "validation", 0.08)) == 800_000
    assert abs(len(halves[0]) / len(halves[1]) - 1) < 0.02


def test_check_data_counts_lists_and_draws(tmp_path):
    data_set(tmp_path, "total_text_plain", {"a": [], "b": [], "c": []})
    lines = ["4,4,60,4,4,20,60,20,bow", "4,24,4,40,60,40,60,24,Tür", "80,20,dot", "1,1,###"]
    (tmp_path / "truth/poly_gt_a.txt").write_text("\n".join(lines), encoding="utf-8")
    report = srsts_json("check-data", tmp_path, "--draw", tmp_path / "drawn")
    counts = "images", "text_free_images", "words", "point_only_words", "characters"
    assert [report[name] for name in counts] == [3, 2, 4, 1, 9]
    assert report["outside_alphabet"] == "ü"
    assert [one["reason"].split()[0] for one in report["repaired"]] == ["crosses", "winds"]
    assert [one["first"][0].split(", ", 1)[1] for one in report["masked"]] == [
        "word 2, 'Tür'",
        "word 4, '###'",
    ]
    assert np.asarray(Image.open(tmp_path / "drawn/a.labels.jpg")).max() > 200

    (tmp_path / "images/b.jpg").write_text("not a picture")
    result = srsts("check-data", tmp_path, "--json")
    assert (result.exit_code, json.loads(result.stdout)["unusable_images"]) == (1, 1)
    assert "b.jpg: not an image" in result.stderr


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("total_text", {"Train": "total_text_mat", "Test": "total_text_official"}),
        ("icdar2015", {"ch4_training": "icdar2015", "ch4_test": "icdar2015"}),
        ("mlt2019", {"": "mlt2019"}),
        ("my_signs", {"train": "labelme", "test": "bezier"}),
    ],
)
def test_a_tfds_set_holds_what_its_files_do(name, layout, tmp_path, monkeypatch):
    pytest.importorskip("tensorflow_datasets")
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))
    truths = TRUTH, {"img_9": TRUTH["img_2"]}
    for (folder, form), truth in zip(layout.items(), truths, strict=False):
        data_set(tmp_path / "files" / folder, form, truth)
    assert srsts("build-tfds", name, tmp_path / "files").exit_code == 0
    shutil.rmtree(tmp_path / "files")
    records = read_records(name, "train")
    assert as_truth(records) == TRUTH and records[2].pixels().shape == (50, 100, 3)
    assert as_truth(Benchmark(name).records) == truths[len(layout) - 1]
    config = load_config("smoke", [f"data.sources=[{{path: {name}}}]", "data.synthetic=0"])
    assert first_batch(config)["read"].any()
    assert "exists" in str(srsts("build-tfds", name, tmp_path).exception)


@pytest.mark.parametrize(
    "line",
    [
        "10,10,50,10,5O,30,10,30,WORD",
        "10,10,,10,50,30,10,30,WORD",
        "10,10,50,10,50 30,10,30,WORD",
        "10,10,50,10,50,30,10,WORD",
        "10,10,50,10,50,30,10,30",
    ],
)
def test_a_mistyped_quadrilateral_is_not_taken_for_another_shape(line, tmp_path):
    (tmp_path / "a.txt").write_text(f"\n{line}")
    with pytest.raises(InputError, match=r"a\.txt, line 2: a coordinate is missing or mistyped"):
        read_records(tmp_path / "a.txt")


def test_a_spreadsheets_padding_and_quotes_are_undone(tmp_path):
    quad = "1,1,9,1,9,5,1,5"
    rows = [f"{quad},1,3,long", f"{quad},###,,", ",,,,,,,,,,", f'{quad},"12"" pizza,",,']
    (tmp_path / "a.txt").write_text("\r\n".join(rows))
    (tmp_path / "b.txt").write_text(f"{quad},Hello,\n{quad},world")
    (tmp_path / "c.txt").write_text(quad.replace(",", ";") + ';1,000\n"3","3","a\xa0b"', "utf-8")
    texts = [
        word.text for name in "abc" for word in read_records(tmp_path / f"{name}.txt")[0].words
    ]
    assert texts == ["long", "###", '12" pizza,', "Hello,", "world", "1,000", "a b"]


def test_test_photos_beside_training_ones_are_not_trained_on(tmp_path):
    data_set(tmp_path / "Training", "icdar2015")
    data_set(tmp_path / "test_set", "icdar2015", {"img_9": []})
    assert as_truth(read_records(tmp_path, "train")) == TRUTH
    assert as_truth(Benchmark(tmp_path).records) == {"img_9": []}


def test_words_are_neither_dropped_nor_put_on_another_photo(tmp_path):
    Image.new("RGB", (100, 50)).save(tmp_path / "a.jpg")
    for stem in "ab":
        (tmp_path / f"{stem}.txt").write_text("1,1,9,1,9,5,1,5,word")
    with pytest.raises(InputError, match="no image named b"):
        read_records(tmp_path)
    as_json(tmp_path / "a.json", {"shapes": []})
    with pytest.raises(InputError, match="keep one kind"):
        read_records(tmp_path)
    (tmp_path / "Label.txt").write_text("a.jpg\t[]\nlost/a.jpg\t[]")
    with pytest.raises(InputError, match="2 entries lead to"):
        read_records(tmp_path / "Label.txt")
    (tmp_path / "Label.txt").write_text("a.jpg\t[]", encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_records(tmp_path / "Label.txt")


def test_a_paddleocr_list_that_a_spreadsheet_quoted_reads_the_same(tmp_path):
    path = data_set(tmp_path, "paddleocr")
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    assert '""transcription""' in path.read_text() and as_truth(read_records(path)) == TRUTH
