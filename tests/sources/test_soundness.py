"""The rays that foresee a step, against the boolean that they spare."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spare3d.errors import Rejected
from spare3d.primitives.shapes import Box, Cone, Cylinder, Sphere, Torus
from spare3d.primitives.solid import Solid
from spare3d.sources.features.cutting import REMOVED_SHARE, cuts
from spare3d.sources.features.soundness import SLIVER, TOO_LITTLE, TOO_MUCH, screened
from tests import support

BLOCK = Solid.of(Box(size=(100, 80, 60)), 0.1)


@given(st.integers(0, 10**6))
def test_a_ray_tells_inside_as_the_winding_number_does(seed):
    _, solid = support.sampled(seed)
    points = np.random.default_rng(seed).uniform(-70, 70, (300, 3))
    points[:150, :2] = 10 * np.rint(points[:150, :2] / 10) + 1e-3  # near the mesh's own edges
    assert solid.skin.holds(points).tolist() == list(
        map(bool, solid.manifold.winding_number(points))
    )


@pytest.mark.parametrize(
    "cutter",
    [
        Box(size=(30, 100, 30), centre=(0, 0, 25)),
        Cylinder(radius=15, height=80),
        Cone(radius=5, top_radius=25, height=50, centre=(0, 0, 15)),
        Sphere(radius=25, centre=(0, 0, 30)),
        Torus(radius=20, tube_radius=8, centre=(0, 0, 30)),
    ],
)
def test_the_screen_foresees_the_volume_that_a_cut_takes(cutter):
    share = 1 - BLOCK.cut(cutter).volume / BLOCK.volume
    for change, reason in (((2 * share, 1), TOO_LITTLE), ((0, share / 2), TOO_MUCH)):
        with pytest.raises(Rejected, match=reason):
            screened(BLOCK, "difference", cutter, change, np.random.default_rng(0))
    screened(BLOCK, "difference", cutter, (share / 2, 2 * share), np.random.default_rng(0))


def test_the_screen_sees_a_thin_wall():
    pocket = Box(size=(30, 30, 40), centre=(34, 0, 20))
    with pytest.raises(Rejected, match=SLIVER):
        screened(BLOCK, "difference", pocket, REMOVED_SHARE, np.random.default_rng(0))


@given(st.integers(0, 10**6), st.booleans())
def test_the_boolean_still_decides_what_a_cut_may_take(seed, one_cutter):
    _, solid = support.sampled(seed)
    for _, left in cuts(solid, 3, np.random.default_rng(seed), Counter(), one_cutter):
        assert REMOVED_SHARE[0] <= 1 - left.volume / solid.volume <= REMOVED_SHARE[1]
