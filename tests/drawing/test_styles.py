import io
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import distance_transform_edt

from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.masks import near as near_pixels
from spare3d.drawing.raster import pixels
from spare3d.drawing.section import Plane
from spare3d.drawing.styles import STYLES
from spare3d.drawing.svg import read_svg, svg
from spare3d.drawing.views import VIEWS
from spare3d.evaluation.verify.rays import near, samples
from tests.support import sampled

DRAFTING = STYLES["drafting"]
NOTHING = np.empty((0, 4), np.int32)
seeds, views = st.integers(0, 10_000), st.sampled_from(["f", "t", "2", "7"])


def path(*points):
    points = np.rint(np.array(points) * 100).astype(np.int32)
    return np.hstack([points[:-1], points[1:]])


def circle(radius, sides, start=0.0):
    turn = start + np.linspace(0, 2 * np.pi, sides + 1)
    return path(*(100 + radius * np.column_stack([np.cos(turn), np.sin(turn)])))


def dashed(*hidden, visible=NOTHING):
    [found] = (
        s for s in DRAFTING.strokes(Drawing(visible, np.vstack(hidden))) if s.name == "dashes"
    )
    return found.segments / 100


def dash_lengths(segments):
    starts = np.hypot(*(segments[1:, :2] - segments[:-1, 2:]).T) > 0.1
    return np.bincount(np.cumsum([0, *starts]), np.hypot(*(segments[:, 2:] - segments[:, :2]).T))


@given(st.floats(5, 180))
def test_a_hidden_line_starts_and_ends_on_a_dash_and_has_even_gaps(length):
    found = dashed(path((10, 50), (10 + length, 50)))
    assert len(found) >= 2
    assert (found[0, 0], found[-1, 2]) == pytest.approx((10, 10 + length), abs=0.011)
    assert np.ptp(dash_lengths(found)) < 0.03
    np.testing.assert_allclose(found[1:, 0] - found[:-1, 2], 2.4, atol=0.02)


def test_lines_have_the_proportions_of_iso_128():
    drawing = Drawing(path((10, 50), (190, 50)), path((10, 150), (187.6, 150)))
    ink = 1 - pixels(drawing, 2000, DRAFTING)[..., 0] / 255
    thick, thin = ink[:1000, 130].sum(), ink[1000:, 130].sum()
    assert thick / thin == pytest.approx(2, abs=0.05)
    dash, gap = np.diff(np.flatnonzero(np.diff(ink[1500] > 0.5)))[:2]
    assert (dash / thin, gap / thin) == pytest.approx((12, 3), abs=0.2)


@given(st.floats(5, 80), st.integers(16, 200))
def test_dashes_run_evenly_round_a_circle_however_it_is_divided(radius, sides):
    lengths = dash_lengths(dashed(circle(radius, sides)))
    assert len(lengths) >= 4 and np.ptp(lengths) < 0.15


def test_dashes_meet_at_corners():
    corners = np.array([(20, 20), (63, 20), (63, 51), (20, 51), (20, 20)])
    ends = dashed(path(*corners)).reshape(-1, 2)
    assert [(ends == corner).all(axis=1).sum() for corner in corners] == [2] * 5


def test_a_line_is_dashed_as_one_though_its_polyline_turns_off():
    broken = dashed(path((20, 50), (57, 50), (57, 90)), path((120, 50), (57, 50)))
    level = broken[broken[:, 1] == broken[:, 3]]
    np.testing.assert_allclose(
        dash_lengths(level), dash_lengths(dashed(path((20, 50), (120, 50)))), atol=0.02
    )


@given(st.integers(24, 60), st.floats(0, 6), st.floats(0, 0.3))
def test_lines_that_nearly_coincide_are_dashed_once(sides, start, offset):
    alone = dash_lengths(dashed(circle(30, 64))).sum()
    both = dash_lengths(dashed(circle(30, 64), circle(30 - offset, sides, start))).sum()
    assert both == pytest.approx(alone, rel=0.01)


def test_no_dash_makes_a_visible_line_lumpy():
    found = dashed(path((20, 50.6), (120, 50.6)), visible=path((20, 50), (70, 50)))
    assert found[:, ::2].min() == 70


@given(seeds, views)
def test_dashes_lie_on_the_hidden_lines_and_leave_none_out(seed, view):
    drawing = Subject(sampled(seed)[1])[view]
    found, hidden = dashed(drawing.hidden, visible=drawing.visible), drawing.hidden / 100
    if len(found):
        assert near(samples(found)[0], hidden, 0.2).all()
        assert near(samples(hidden)[0], np.vstack([found, drawing.visible / 100]), 2).all()


@given(st.lists(st.tuples(*[st.integers(0, 20000) | st.integers(0, 300)] * 2), max_size=30))
def test_any_lines_at_all_are_dashed_within_the_page(points):
    lines = np.array([(*a, *b) for a, b in pairwise(points) if a != b], np.int32)
    found = dashed(lines.reshape(-1, 4))
    assert ((found >= 0) & (found <= 200)).all()
    assert (found[:, :2] != found[:, 2:]).any(axis=1).all()


def drawings(seed):
    subject, plane = Subject(sampled(seed)[1]), Plane(VIEWS["r"], 1.3)
    return subject[2], plane.marked(subject, "f"), plane.section(subject)


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
@settings(max_examples=4)
@given(seeds)
def test_an_svg_keeps_the_geometry_and_looks_as_the_png(cairo, style, seed):
    import cairosvg

    for drawing in drawings(seed):
        text, ours = svg(drawing, 448, style), pixels(drawing, 448, style).astype(int)
        for layer in ("visible", "hidden", "cut", "plane"):
            assert np.array_equal(getattr(read_svg(text), layer), getattr(drawing, layer))
        theirs = np.array(Image.open(io.BytesIO(cairosvg.svg2png(text.encode()))).convert("RGB"))
        assert np.abs(ours - theirs).sum() <= 0.08 * (255 - ours).sum()
        assert bool(np.ptp(ours, axis=2).any()) <= (style is not DRAFTING)


@given(st.floats(0, 9), seeds)
def test_the_pixels_near_a_mask_are_those_within_reach(reach, seed):
    mask = np.random.default_rng(seed).random((20, 31)) < 0.01
    mask[seed % 20, seed % 31] = True
    assert np.array_equal(near_pixels(mask, reach), distance_transform_edt(~mask) <= reach)
