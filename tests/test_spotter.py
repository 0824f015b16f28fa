"""The shipped weights, through the Python interface."""

import inspect
import json
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher
from pathlib import Path

import jax
import numpy as np
import pytest
import shapely
from helpers import box, sign
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein

from srsts_jax import InputError, Spotter, Word, geometry
from srsts_jax.config.files import load_config
from srsts_jax.config.model import DecodingConfig
from srsts_jax.evaluation.results import Benchmark
from srsts_jax.inference.closer import closer_look
from srsts_jax.inference.detection import from_ribbons
from srsts_jax.inference.order import reading_order
from srsts_jax.inference.rules import precedence
from srsts_jax.inference.sizing import canvases
from srsts_jax.lexicon import Lexicon
from srsts_jax.model.heads import RibbonShapes
from srsts_jax.model.srsts import SRSTS

EXAMPLES = Path(__file__).parents[1] / "examples"
WORDS = ["Harbour", "Street", "25"]


@pytest.fixture(scope="module")
def spotter():
    return Spotter.load()


def texts(words):
    return [word.text for word in words]


def test_a_path_an_image_and_an_array_give_the_same_words(spotter, tmp_path):
    sign().save(tmp_path / "sign.png")
    words = spotter(tmp_path / "sign.png")
    assert texts(words) == WORDS
    assert (
        words == spotter(str(tmp_path / "sign.png")) == spotter(sign()) == spotter(np.array(sign()))
    )
    for word in words:
        assert isinstance(word, Word) and 0 < word.score <= 1
        assert shapely.Polygon(word.polygon).contains(shapely.Point(word.anchor))
        assert geometry.signed_area(np.array(word.polygon)) > 0
        assert word.points[0][0] < word.anchor[0] < word.points[-1][0]


def test_the_example_is_read(spotter):
    truth = json.loads((EXAMPLES / "truth.jsonl").read_text())["words"]
    found, wanted = texts(spotter(EXAMPLES / "signs.jpg")), [word["text"] for word in truth]
    # No word is missed or added, and at most one letter in all is wrong.
    assert sum(map(Levenshtein.distance, sorted(found), sorted(wanted), strict=True)) <= 1


def test_coordinates_are_those_that_a_viewer_shows(spotter, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    sign().rotate(90, expand=True).save(tmp_path / "phone.png", exif=exif)
    assert spotter(tmp_path / "phone.png") == spotter(sign())


def test_a_large_photo_is_given_in_its_own_pixels(spotter):
    small, large = spotter(sign()), spotter(sign(size=(3840, 1440), height=336))
    assert texts(large) == WORDS
    for one, other in zip(small, large, strict=True):
        np.testing.assert_allclose(np.array(other.polygon) / 6, one.polygon, atol=10)


@pytest.mark.parametrize("ink", ["black", "white"])
def test_text_on_a_transparent_ground(spotter, ink):
    image = Image.new("RGBA", sign().size, ink)
    image.putalpha(Image.eval(sign().convert("L"), lambda value: 255 - value))
    assert texts(spotter(image)) == WORDS


def test_a_page_of_small_print_has_no_cap_on_words_and_comes_in_order(spotter):
    rng, font = np.random.default_rng(0), ImageFont.load_default(20)
    lines = rng.choice(["river", "market", "green", "Station", "2480", "open", "house"], (14, 11))
    page = Image.new("RGB", (2400, 1350), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(page).text((20, 20 + 33 * row), "  ".join(line), "black", font)
    words = spotter(page)
    assert len(words) > 145
    rows = [(word.anchor[1] - 15) // 33 for word in words]
    places = list(zip(rows, (word.anchor[0] for word in words), strict=True))
    assert places == sorted(places)
    read = SequenceMatcher(None, texts(words), lines.ravel().tolist(), autojunk=False)
    assert read.ratio() > 0.9


def test_a_word_that_lies_whole_on_a_tile_is_kept_though_other_tiles_are_skipped(spotter):
    rng, image = np.random.default_rng(0), np.zeros((2400, 3200, 3), np.uint8)
    config, word = spotter.weights.decoding, box(0, 0, 50, 20)
    seen = [geometry.ribbon_of(word + corner) for corner in rng.uniform(900, 1500, (30, 2))]
    closer = closer_look(image, canvases(image, config)[0], np.array(seen), config)
    anywhere = word + rng.uniform(0, (3100, 2370), (1000, 1, 2))
    whole, kept = np.zeros((2, len(anywhere)), bool)
    for tile in closer.tiles:
        [view] = tile.views
        outlines = anywhere * view.scale + view.corner
        whole |= ((outlines > 9) & (outlines < np.array(tile.pixels.shape[1::-1]) - 9)).all((1, 2))
        kept |= [not tile.leaves_out(view, outline) for outline in outlines]
    assert 0 < whole.mean() < 0.6 and kept[whole].all()


@pytest.mark.parametrize("shape", [(1, 1), (240, 640), (3, 9000)])
def test_a_blank_image_has_no_words(spotter, shape):
    assert spotter(np.full((*shape, 3), 200, np.uint8)) == []


def test_a_lexicon_respells_words_and_leaves_numbers(spotter):
    assert texts(spotter(sign(), Lexicon(["HARBOR", "street", "zoo"]))) == [
        "HARBOR",
        "street",
        "25",
    ]


@pytest.mark.parametrize("wrong", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), b"bytes"])
def test_the_wrong_kind_of_input_is_told_what_is_expected(spotter, wrong):
    with pytest.raises(InputError, match="expected"):
        spotter(wrong)


def test_apply_is_pure_and_jittable(spotter):
    weights = spotter.weights
    apply = jax.jit(lambda variables, images: SRSTS(weights.model).apply(variables, images, 8))
    outputs = apply(weights.variables, np.array(sign("OPEN", (256, 128)))[None])
    assert outputs.reading.logits.shape == (1, 8, weights.model.points, 96)
    np.testing.assert_allclose(outputs.anchors.points[0, 0], (128, 64), atol=25)


def test_photos_of_any_size_make_six_shapes_and_each_copy_maps_back(spotter):
    shapes = set()
    for size in np.exp(np.random.default_rng(0).uniform(0, 8, (150, 2))).astype(int):
        [canvas] = canvases(np.full((*size, 3), 9, np.uint8), spotter.weights.decoding)
        shapes.add(canvas.pixels.shape)
        covered = np.zeros(canvas.pixels.shape[:2], int)
        for view in canvas.views:
            covered[view.cells(1)] += 1
            np.testing.assert_allclose(view.to_photo(view.corner + view.extent), size[::-1])
        assert covered.max() == 1 and covered.sum() == sum(v.extent.prod() for v in canvas.views)
    assert len(shapes) == 6


def test_threads_and_map_give_what_single_calls_give(spotter):
    images = [sign(text) for text in ("OPEN", "Harbour 25", "green")]
    alone = [*map(spotter, images)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Spotter.load(), images)) == alone
    frame = sign()
    assert list(spotter.map(frame.paste(image) or frame for image in images)) == alone


@pytest.mark.parametrize(
    "text", ["$14.95", "27/03/1998", "www.example.com", "XK7Q", "Internationalization"]
)
def test_the_model_of_spelling_leaves_clear_text_alone(spotter, text):
    assert texts(spotter(sign(text, height=44))) == [text]


def test_the_shipped_weights_decode_as_their_config_says(spotter):
    assert spotter.weights.decoding == load_config("compact").decoding


def test_public_signatures_can_be_inspected(spotter):
    assert "lexicon" in inspect.signature(spotter).parameters
    assert "lexicon" in inspect.signature(spotter.map).parameters
    assert "variables" in inspect.signature(type(spotter.weights)).parameters
    assert "weights" in inspect.signature(Benchmark.evaluate).parameters


def test_a_word_upside_down_is_read_from_its_start(spotter):
    [word] = spotter(sign("Harbour").rotate(180))
    assert word.text == "Harbour" and word.points[0][0] > word.points[-1][0]


def test_a_long_thin_banner(spotter):
    banner = Image.new("RGB", (12000, 60), "white")
    for left, text in ((0, "first"), (5800, "middle"), (11700, "last")):
        banner.paste(sign(text, (300, 60), 36), (left, 0))
    words = spotter(banner)
    assert texts(words) == ["first", "middle", "last"]
    np.testing.assert_allclose([word.anchor[0] for word in words], (150, 5950, 11850), atol=30)


def test_a_whole_word_ousts_its_part_unless_it_would_then_be_dropped():
    config = DecodingConfig(wholeness=0.4, score_threshold=0.45)
    part = precedence(0.62, 4, config)
    assert precedence(0.44, 12, config) < part < precedence(0.5, 12, config)


def test_a_longer_rival_is_read_too_unless_it_is_far_less_sure():
    boxes = [(0, 0, 80, 20), (0, 0, 100, 20), (0, 0, 104, 20), (0, 50, 80, 70), (0, 50, 84, 70)]
    ribbons = np.array([geometry.ribbon_of(box(*edges), 5) for edges in boxes])
    shapes, scores = RibbonShapes(ribbons, np.full(5, 20.0)), np.array([0.9, 0.7, 0.5, 0.8, 0.5])
    for lead, read in ((0, [0, 3]), (3, [0, 3, 1])):
        found = from_ribbons(shapes, scores, DecodingConfig(length_lead=lead))
        assert [one.index for one in found] == read
        np.testing.assert_allclose([one.score for one in found], scores[read])


def test_reading_order_follows_an_arch_then_goes_down():
    def on_arch(start, stop):
        angles = np.linspace(start, stop, 8)
        rays = np.stack([np.sin(angles), -np.cos(angles)], -1)
        return np.stack([200 * rays, 170 * rays], axis=1) + 300

    boxes = [(100, 400, 200, 430), (220, 398, 300, 428), (700, 395, 800, 425), (100, 450, 200, 480)]
    ribbons = [on_arch(-1.4, -0.6), on_arch(-0.45, 0.45), on_arch(0.6, 1.4)]
    ribbons += [geometry.ribbon_of(box(*edges), 5) for edges in boxes]
    for seed in range(5):
        shuffle = np.random.default_rng(seed).permutation(7)
        assert shuffle[reading_order([ribbons[i] for i in shuffle])].tolist() == list(range(7))
    ring = [on_arch(start, start + 0.9) for start in np.arange(6) * np.pi / 3]
    assert reading_order(ring) == list(range(6))
