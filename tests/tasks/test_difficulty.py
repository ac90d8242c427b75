from itertools import permutations

import numpy as np
import pytest
from scipy.signal import convolve2d

import spare3d
from spare3d.drawing.drawing import Drawing
from spare3d.tasks.difficulty import BLUR, _blurred, difficulty
from spare3d.tasks.gates import contradiction


def lines(*ends):
    return Drawing(100 * np.array(ends, np.int32), np.empty((0, 4), np.int32))


def hardness(places, clutter=(), ruled_out=()):
    """Of options that each have one upright line, at these places."""
    options = [lines((x, 60, x, 140), *clutter) for x in places]
    against = {
        (i, j): contradiction({"front": options[i]}, {"front": options[j]})
        for i, j in permutations(range(len(options)), 2)
    }
    against |= {pair: against[pair]._replace(views=("top",)) for pair in ruled_out}
    return difficulty(options, against, 10)


def test_nearer_candidates_and_busier_drawings_are_harder():
    busy = [(5, y, 195, y) for y in (10, 20, 180, 190)]
    assert 0 < hardness([20, 180]) < hardness([90, 110]) < hardness([96, 104]) < 1
    assert hardness([90, 110]) < hardness([90, 110], busy)


def test_the_order_of_the_options_changes_nothing():
    found = [hardness(places) for places in permutations([30, 90, 100])]
    assert found == pytest.approx([found[0]] * 6)


def test_an_option_that_needs_no_given_view_to_rule_out_adds_nothing():
    assert hardness([90, 110], ruled_out=[(0, 1), (1, 0)]) == 0


def test_blurring_spreads_each_cells_line_to_the_edges_of_the_page():
    cells = np.zeros((13, 13))
    cells[12, 12] = cells[0, 4] = 8  # a trace has a margin of 4 px
    drawing = lines((191, 198, 199, 198), (62, 2, 70, 2))
    assert _blurred(drawing.trace) ** 2 == pytest.approx(
        convolve2d(cells, np.outer(BLUR, BLUR), "same")
    )


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["paper", "hard"])
@pytest.mark.parametrize(
    "task",
    [
        "three-view-to-isometric",
        "isometric-to-pose",
        "pose-to-isometric",
        "missing-view",
        "section",
    ],
)
def test_no_band_is_nearly_empty(task, profile):
    found = [each["difficulty"] for each in spare3d.stream(task, profile=profile)[:80]]
    assert np.histogram(found, 3, (0, 1))[0].min() >= 8
