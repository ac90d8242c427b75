"""Evidence counts only where its lines can be told apart, and no cut leaves a piece in the air."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spare3d.drawing.compare import ANY_CLUTTER, LEAST_DIFFERENCE, difference, stands_clear
from spare3d.drawing.legibility import illegibility
from spare3d.errors import Rejected
from spare3d.primitives.shapes import Box
from spare3d.primitives.solid import Solid
from spare3d.sources.features.cutting import sound_cut
from spare3d.tasks.gates import contradiction, proof, require_distinct
from tests.drawing.test_properties import lines

FRAME = [(20, 20, 180, 20), (20, 180, 180, 180)]


def amid_hidden_lines(left=50, spacing=4):
    """Two drawings of many red lines, one of which has a black line across them."""
    mesh = [(left, y, left + 40, y) for y in np.arange(40, 120, spacing)]
    return lines([*FRAME, (left + 20, 50, left + 20, 110)], mesh), lines(FRAME, mesh)


@given(st.integers(5, 150))
def test_evidence_amid_clutter_counts_only_at_a_size_that_shows_it(left):
    marked, plain = amid_hidden_lines(left)
    assert marked.differs(plain)
    with pytest.raises(Rejected, match="amid clutter"):
        contradiction({"top": marked}, {"top": plain}, 200)
    with pytest.raises(Rejected, match="amid clutter"):
        require_distinct([(plain, marked)], 200)
    assert contradiction({"top": marked}, {"top": plain}, 800).view == "top"
    require_distinct([(marked, plain), amid_hidden_lines(left, 12)], 800)
    require_distinct([amid_hidden_lines(left, 12)], 200)


def test_the_witness_is_the_clear_evidence_though_more_lies_in_clutter():
    marked, plain = amid_hidden_lines()
    views = [
        {"top": marked, "front": lines([*FRAME, (120, 150, 150, 150)])},
        {"top": plain, "front": lines(FRAME)},
    ]
    options = [lines([(20, y, 180, y)]) for y in (50, 90)]
    for size, view in ((200, "front"), (None, "top")):
        truth = proof(options, lambda i, j, size=size: contradiction(views[i], views[j], size), 0)
        assert [witness["view"] for witness in truth["witnesses"]] == [view]


@given(st.lists(st.tuples(*[st.integers(0, 199)] * 4).filter(lambda s: s[:2] != s[2:]), max_size=4))
def test_with_any_clutter_allowed_all_that_differs_stands_clear(segments):
    first, second = lines([*FRAME, *segments]).trace, lines(FRAME).trace
    differs = difference(first, second).length >= LEAST_DIFFERENCE
    assert stands_clear(first, second, ANY_CLUTTER) == differs


def test_a_blot_at_one_size_is_legible_at_a_larger():
    close = lines([(50, y, 150, y) for y in np.arange(50, 150, 1.6)])
    assert (illegibility(close, 200), illegibility(close, 800)) == ("a blot", None)


def test_a_cut_may_not_take_away_what_a_pin_rests_on():
    board = Solid.of(Box(size=(100, 60, 10)), 0.1)
    assembly = board.combined("union", Box(centre=(30, 0, 20.05), size=(6, 6, 30)))
    under, beside = (Box(centre=(x, 0, -5), size=(24, 24, 20.05)) for x in (30, -20))
    assert assembly.cut(under).shells == assembly.shells == 2
    assert sound_cut(assembly, beside, np.random.default_rng(0)).shells == 2
    with pytest.raises(Rejected, match="loose piece"):
        sound_cut(assembly, under, np.random.default_rng(0))
