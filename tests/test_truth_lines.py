import pytest
from PIL import Image

from srsts_jax.data.formats import read_records
from srsts_jax.data.formats.lines import parse_truth
from srsts_jax.data.records import select
from srsts_jax.errors import InputError

QUAD = "1,2,30,2,30,14,1,14"


@pytest.mark.parametrize(
    ("line", "quad", "vertices", "text"),
    [
        (f"{QUAD},a,b", True, 4, "a,b"),
        (f"{QUAD},2011", True, 4, "2011"),
        (f"{QUAD},1,000,000", True, 4, "1,000,000"),
        (f"{QUAD},,", True, 4, ","),
        (f"{QUAD},inf", True, 4, "inf"),
        (f'{QUAD},"say \\"hi\\""', True, 4, 'say "hi"'),
        (f"{QUAD},12,14,Main", True, 4, "12,14,Main"),
        (f"{QUAD},0,9,0,5,six", True, 6, "six"),
        (f"{QUAD},0,9,2011", False, 5, "2011"),
        (f"{QUAD},0,9,1,000", False, 5, "1,000"),
        ("1.5, -2, 30, 2, 30, 14, TRI ", False, 3, "TRI"),
        ("4,5,###", False, 1, "###"),
        ("4,5,EXIT", True, 1, "EXIT"),
        ("4,5,24", False, 1, "24"),
        ("4,5,40,20,EXIT", True, 4, "EXIT"),
        ('4 5 40 20 "1,000"', True, 4, "1,000"),
    ],
)
def test_a_line_splits_into_polygon_and_text(line, quad, vertices, text):
    word = parse_truth(line, quad)
    assert (len(word.polygon), word.text) == (vertices, text)


def folder_with(folder, truth):
    Image.new("RGB", (40, 20)).save(folder / "img_1.JPG", "JPEG")
    (folder / "gt_img_1.txt").write_bytes(truth)
    return folder


def test_a_byte_order_mark_crlf_and_blank_lines_change_nothing(tmp_path):
    [record] = read_records(folder_with(tmp_path, f"\ufeff{QUAD},Café\r\n\r\n{QUAD},###".encode()))
    assert [(word.text, word.readable) for word in record.words] == [("Café", True), ("###", False)]
    assert record.words[0].polygon[0].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        (f"{QUAD},ok\n1,2,3,oops".encode(), r"gt_img_1.txt, line 2: expected"),
        (b"1,2,30,2,30", "line 1: expected"),
        (f"{QUAD},Latin,a\n{QUAD},Latin,b\n{QUAD},c".encode(), "line 3: expected .* script"),
        (b"x: [[1 2 3]], y: [[1\n 2]], ornt: [], transcriptions: [u'a']", "line 1: 3 values"),
        (f"{QUAD}\n".encode(), r"line 1: expected .* then the text"),
        (f"{QUAD},Café".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(tmp_path, truth, message):
    with pytest.raises(InputError, match=message):
        read_records(folder_with(tmp_path, truth))


def test_an_image_or_truth_file_without_its_partner_is_refused(tmp_path):
    (folder_with(tmp_path, b"") / "gt_img_2.txt").touch()
    with pytest.raises(InputError, match="no image named img_2"):
        read_records(tmp_path)
    (tmp_path / "gt_img_2.txt").rename(tmp_path / "img_3.png")
    with pytest.raises(InputError, match=r"img_3\.png: no truth file"):
        read_records(tmp_path)


@pytest.mark.parametrize(
    ("name", "images", "words"), [("totaltext/train", 1249, 9247), ("icdar2015/train", 1000, 4468)]
)
def test_the_benchmarks_are_read_whole_and_split_in_two(shared, name, images, words):
    records = read_records(shared / "data" / name)
    assert len(records) == images
    assert sum(word.readable for record in records for word in record.words) == words
    training, validation = (set(select(records, part, 0.08)) for part in ("train", "validation"))
    assert len(training) + len(validation) == images and not training & validation
    assert 0.05 < len(validation) / images < 0.11
