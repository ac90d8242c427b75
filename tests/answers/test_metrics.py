import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spare3d.answers.cloud import cloud_metrics
from spare3d.answers.image import drawing_metrics
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.raster import pixels
from spare3d.drawing.styles import PAPER

BLACK, RED = (0, 0, 0), (255, 0, 0)


def page(*lines):
    image = np.full((200, 200, 3), 255, np.uint8)
    for row, start, stop, colour in lines:
        image[row, start:stop] = colour
    return image


@pytest.mark.parametrize(("shift", "f1"), [(0, 1), (1, 1), (2, 0)])
def test_a_line_counts_within_one_and_a_half_pixels(shift, f1):
    measured = drawing_metrics(page((50 + shift, 0, 100, BLACK)), page((50, 0, 100, BLACK)))
    assert measured["visible_f1"] == f1


def test_half_a_line_and_a_stray_one():
    truth = page((50, 0, 100, BLACK), (90, 0, 40, RED))
    guess = page((50, 0, 49, BLACK), (90, 0, 40, RED), (120, 0, 120, RED))
    # Visible: precision 1, recall 50/100. Hidden: precision 40/160, recall 1.
    assert drawing_metrics(guess, truth) == pytest.approx(
        {"visible_f1": 2 / 3, "hidden_f1": 0.4, "pixel_l2": (51 * 3 + 120 * 2) / 120_000}
    )


def test_a_line_of_the_wrong_colour_is_no_match():
    measured = drawing_metrics(page((50, 0, 100, RED)), page((50, 0, 100, BLACK)))
    assert (measured["visible_f1"], measured["hidden_f1"]) == (0, 0)


def test_no_hidden_line_is_right_where_there_is_none():
    assert drawing_metrics(page(), page((50, 0, 100, BLACK)))["hidden_f1"] == 1


@given(st.sampled_from([32, 64, 200, 512]), st.integers(5000, 5700))
def test_a_thin_line_is_seen_in_its_own_colour_wherever_it_falls(size, y):
    line, nothing = np.array([[0, y, 20000, y]], np.int32), np.empty((0, 4), np.int32)
    for colour, drawing in enumerate([Drawing(line, nothing), Drawing(nothing, line)]):
        found = PAPER.read(pixels(drawing, size))
        assert found[colour].any(axis=0).all()
        assert not found[1 - colour].any()


def test_chamfer_and_f_score_of_a_few_points():
    truth = np.array([[0.0, 0, 0], [1, 0, 0]])
    guess = np.array([[0, 0, 0.01], [0, 0.3, 0.4], [0, 0, 0.01]])
    chamfer = (0.01 + 0.5 + 0.01) / 3 + (0.01 + np.hypot(1, 0.01)) / 2
    # Precision 2/3, recall 1/2.
    assert cloud_metrics(guess, truth) == pytest.approx({"chamfer": chamfer, "f_score": 4 / 7})


@given(st.integers(0, 10**6))
def test_chamfer_agrees_with_every_pair_of_points_and_counts_copies(seed):
    rng = np.random.default_rng(seed)
    guess, truth = (rng.integers(0, 6, (rng.integers(1, 300), 3)) ** 2 / 7 for _ in range(2))
    apart = np.linalg.norm(guess[:, None] - truth, axis=2)
    expected = apart.min(axis=0).mean() + apart.min(axis=1).mean()
    assert cloud_metrics(guess, truth)["chamfer"] == pytest.approx(expected)
