"""The tiles of a closer look."""

import numpy as np
import pytest
from helpers import box

from srsts_jax import geometry
from srsts_jax.config.files import load_config
from srsts_jax.inference.closer import closer_look
from srsts_jax.inference.sizing import canvases

DECODING = load_config("compact").decoding


def page(rng, height):
    """The tiles for an A4 page with words this high, and the words' boxes."""
    image = np.zeros((3508, 2480, 3), np.uint8)
    corners = rng.uniform((20, 20), (2000, 3400), (400, 2))
    boxes = [box(x, y, x + rng.uniform(height, 400), y + height) for x, y in corners]
    ribbons = np.array([*map(geometry.ribbon_of, boxes)])
    return [*closer_look(image, canvases(image, DECODING)[0], ribbons, DECODING).tiles], boxes


def test_a_slightly_smaller_scale_is_taken_where_it_saves_tiles():
    assert len(page(np.random.default_rng(0), 32)[0]) == 6  # 12, at exactly the comfortable height


@pytest.mark.parametrize("height", [14, 25, 30, 40])
def test_a_tile_searches_the_middle_of_every_word_that_it_keeps(height):
    tiles, boxes = page(np.random.default_rng(height), height)
    kept = 0
    for tile in tiles:
        [view] = tile.views
        part = tile.searched(view)
        for corners in (one * view.scale + view.corner for one in boxes):
            if not tile.leaves_out(view, corners):
                middle = corners.mean(0) + 0.3 * (corners - corners.mean(0))
                assert (middle >= part.corner).all() and (middle <= part.corner + part.extent).all()
                kept += 1
    assert kept > 300
