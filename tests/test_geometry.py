import numpy as np
import pytest
import shapely
from helpers import box

from srsts_jax import geometry


def arch(top_points, bottom_points):
    def side(radius, count):
        angles = np.linspace(-1, 1, count)
        return np.stack([radius * np.sin(angles), -radius * np.cos(angles)], -1) + 200

    return np.concatenate([side(120, top_points), side(90, bottom_points)[::-1]])


def test_a_box_becomes_a_ribbon_along_its_length():
    ribbon = geometry.ribbon_of(box(10, 20, 110, 40), 6)
    np.testing.assert_allclose(ribbon[0], [[10, 20], [10, 40]])
    np.testing.assert_allclose(ribbon[-1], [[110, 20], [110, 40]])
    assert geometry.length(ribbon) == pytest.approx(100, abs=0.01)
    assert geometry.height(ribbon) == pytest.approx(20, abs=0.01)


@pytest.mark.parametrize(
    "polygon", [box(10, 20, 110, 40), arch(3, 3), arch(4, 3), arch(7, 12), arch(40, 40)]
)
def test_first_vertex_and_winding_do_not_matter(polygon):
    expected = geometry.ribbon_of(polygon, 9)
    np.testing.assert_allclose(expected[0, 0], polygon[0], atol=1e-3)
    for start in range(len(polygon)):
        for step in (1, -1):
            ribbon = geometry.ribbon_of(np.roll(polygon, start, axis=0)[::step], 9)
            np.testing.assert_allclose(ribbon, expected, atol=1e-3)


def test_a_narrow_letter_stays_upright_and_a_tall_word_runs_down():
    assert geometry.chord(geometry.ribbon_of(box(0, 0, 12, 40), 1)) == pytest.approx([12, 0])
    assert geometry.chord(geometry.ribbon_of(box(0, 0, 20, 160), 8)) == pytest.approx([0, 160])


def test_a_heading_can_say_that_a_word_is_upside_down():
    ribbon = geometry.ribbon_of(box(0, 0, 100, 20), 6, heading=np.array([-1.0, 0.1]))
    np.testing.assert_allclose(ribbon[0, 0], [100, 20])


@pytest.mark.parametrize(
    "points",
    [
        [[5, 5]],
        [[0, 0], [9, 0]],
        [[0, 0], [30, 0], [15, 9]],
        [[3, 3]] * 6,
        [[0, 0], [10, 0], [20, 0], [30, 0]],
        [[0, 0], [30, 10], [30, 0], [0, 10]],
    ],
)
def test_degenerate_polygons_give_finite_ribbons(points):
    assert np.isfinite(geometry.ribbon_of(np.array(points, float), 3)).all()


def test_the_central_part_is_a_fifth_each_way():
    centre = geometry.outline(geometry.shrunk(geometry.ribbon_of(box(0, 0, 100, 20), 6), 0.2))
    assert shapely.Polygon(centre).bounds == pytest.approx((40, 8, 60, 12), abs=1e-3)


def test_resampling_extends_past_the_ends():
    longer = geometry.resampled(geometry.ribbon_of(box(0, 0, 100, 20), 6), 4, -0.1, 1.1)
    np.testing.assert_allclose(longer[:, 0, 0], [-10, 30, 70, 110], atol=1e-3)
