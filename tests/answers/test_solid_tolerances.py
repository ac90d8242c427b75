"""What `solid-generation` accepts as the same solid, and what it does not."""

import base64
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spare3d
from spare3d.answers.solid.grading import build_reference
from spare3d.answers.solid.reference import VERSION_PREFIX
from spare3d.answers.solid.sizes import SizeRequirement
from spare3d.drawing.draw import Subject
from spare3d.drawing.views import PAGE, fineness
from spare3d.errors import Rejected
from tests.answers.solids import (
    BRACKET,
    CUBE,
    TASK,
    ask_question,
    get_measures,
    make_box,
    make_cylinder,
    make_prism,
    make_program,
)


def make_plate(width=100, hole_diameter=6):
    hole = make_cylinder(hole_diameter / 2, -1, 11, x=70, y=30)
    boss = make_box((10, 15, 0), (30, 45, 30))
    return make_program(make_box((0, 0, 0), (width, 60, 10)), hole, add=[boss])


@pytest.mark.parametrize(("diameter", "solved"), [(4, 0), (5.2, 1), (6.8, 1), (8, 0)])
def test_a_hole_must_have_its_diameter_to_within_the_tolerance(diameter, solved):
    measures = get_measures(ask_question(make_plate()), make_plate(hole_diameter=diameter))
    assert measures["solved"] == solved
    assert measures["reward"] > 0.8


@pytest.mark.parametrize(("width", "solved"), [(99.9, 0), (100.04, 1), (100.1, 0), (102, 0)])
def test_a_stated_size_must_be_met_to_its_last_digit(width, solved):
    result = spare3d.feedback(ask_question(make_plate()), make_plate(width))
    assert result.measures["solved"] == solved
    assert (f"is {width} × 60 × 30, and should be 100 × 60 × 30" in result.text) == (not solved)


def test_a_short_exact_size_is_stated_in_full_beside_a_long_side():
    def make_bar(height):
        return make_program(make_box((0, 0, 0), (482.6, 9.525, height)))

    sample = ask_question(make_bar(0.8))
    assert [sample[side] for side in ("width", "depth", "height")] == [482.6, 9.525, 0.8]
    assert spare3d.reward(sample, sample["answer"]) == 1
    assert spare3d.reward(sample, make_bar(1)) < 1


def test_the_stated_size_is_that_of_the_true_surface_and_not_of_its_mesh():
    """The sphere's extreme along x lies on its intersection with a slanted plane."""
    slab = {"kind": "box", "size": [200, 30, 200], "angle": 20, "centre": [0, 40, 0]}
    solid = {
        "base": {"kind": "sphere", "radius": 50},
        "steps": [{"op": "intersection", "primitive": slab}],
    }
    sample = ask_question(solid)
    offset = 40 * np.cos(np.radians(20)) - 15
    assert sample["height"] == round(2 * np.sqrt(50**2 - offset**2), 1)
    assert spare3d.reward(sample, solid) == spare3d.reward(sample, sample["answer"]) == 1


def test_the_prompt_states_the_tolerance_and_has_images_of_that_size(tmp_path):
    release = spare3d.build(tmp_path / "release", tasks=TASK, questions=1, jobs=1)
    for sample in (
        ask_question(BRACKET),
        spare3d.stream(TASK, form="prompt")[0],
        spare3d.stream(TASK, form="prompt", release=release)[0],
        spare3d.dataset(release, TASK, form="prompt")[0],
    ):
        assert sample["images"].shape[1:3] == (448, 448)
        assert "within 0.57% of the longest side (1.5 px of a 448 px drawing)" in sample["prompt"]
    assert spare3d.stream(TASK, form="prompt", size=200)[0]["images"].shape[1] == 200
    assert spare3d.dataset(release, TASK, form="prompt", size=256)[0]["images"].shape[1] == 256
    assert spare3d.dataset(release, TASK)[0]["front"].shape[0] == 200


def make_rounded_disc_pair(radius, fillet):
    profile = [[0, 0], [radius, 0], {"at": [radius, 30], "round": fillet}, [0, 30]]
    torus = {"kind": "torus", "radius": radius - fillet, "tube_radius": fillet}
    parts = [make_cylinder(radius - fillet, 0, 30), torus | {"centre": [0, 0, 30 - fillet]}]
    hole = make_cylinder(4, 0, 10)
    return (
        make_program({"kind": "revolve", "profile": profile}, hole),
        make_program(make_cylinder(radius, 0, 30 - fillet), hole, add=parts),
    )


def make_filleted_boss_pair(radius, fillet):
    flange = radius + fillet + 8
    corner = {"at": [radius, 10], "round": fillet}
    profile = [[0, 0], [flange, 0], [flange, 10], corner, [radius, 40], [0, 40]]
    torus = {"kind": "torus", "radius": radius + fillet, "tube_radius": fillet}
    parts = [make_cylinder(radius, 0, 40), make_cylinder(radius + fillet, 0, 10 + fillet)]
    return (
        make_program({"kind": "revolve", "profile": profile}),
        make_program(
            make_cylinder(flange, 0, 10), torus | {"centre": [0, 0, 10 + fillet]}, add=parts
        ),
    )


@settings(max_examples=24)
@given(
    st.sampled_from([make_rounded_disc_pair, make_filleted_boss_pair]),
    st.integers(21, 45),
    st.integers(1, 10),
)
def test_a_fillet_is_the_same_as_a_torus_or_in_a_profile(make_pair, radius, fillet):
    with_profile, with_torus = make_pair(radius, fillet)
    assert spare3d.feedback(ask_question(with_profile), with_torus).text.startswith("Solved")
    assert spare3d.feedback(ask_question(with_torus), with_profile).text.startswith("Solved")


def make_tray(side, wall):
    cavity = make_box((wall, wall, wall), (side - wall, 0.6 * side - wall, side))
    return make_program(make_box((0, 0, 0), (side, 0.6 * side, 0.4 * side)), cavity)


@pytest.mark.parametrize("error_px", [-1, 1])
@pytest.mark.parametrize(("side", "image_size"), [(40, 200), (80, 200), (60, 448), (150, 448)])
def test_a_thin_wall_that_is_one_px_off_earns_nearly_full_reward(side, image_size, error_px):
    wall = 0.8 + error_px * 1.7 * side / image_size
    assert spare3d.reward(ask_question(make_tray(side, 0.8)), make_tray(side, wall)) > 0.85


def test_a_thin_or_shallow_feature_of_the_truth_is_still_required():
    rib = make_box((20, 30, 20), (60, 30.5, 50))
    engraving = make_box((40, 5, 19.8), (90, 15, 20))
    for operation, shape in (("union", rib), ("difference", engraving)):
        step = {"op": operation, "primitive": shape}
        detailed = BRACKET | {"steps": [*BRACKET["steps"], step]}
        assert get_measures(ask_question(detailed), detailed)["solved"] == 1
        assert get_measures(ask_question(detailed), BRACKET)["solved"] == 0
        assert get_measures(ask_question(BRACKET), detailed)["solved"] == 0


@pytest.mark.parametrize("rise", [10, 20, 50])
def test_shallow_edges_are_real_in_another_solid_with_the_same_views(rise):
    """A sealed cavity's corner may be filled in or not, unseen. It lies below the roof's ridge."""
    roof = make_prism("y", [[0, 100], [100, 100], [100, 100 + rise], [50, 100 + rise]], 0, 100)
    cells = [[(0, 0, 1), (1, 0, 0), (1, 1, 1)], [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]]
    shells = []
    for solid_cells in ([cell for cell in np.ndindex(2, 2, 2) if cell not in row] for row in cells):
        corners = [np.add((20, 20, 20), np.multiply(cell, 30)) for cell in solid_cells]
        shells.append(make_program(CUBE, *(make_box(low, low + 30) for low in corners), add=[roof]))
    measures = get_measures(ask_question(shells[0]), shells[1])
    assert measures["solved"] == 1
    assert measures["iou"] < 0.95


@pytest.mark.parametrize("task", [TASK, "isometric-generation", "point-cloud-generation"])
def test_ask_takes_a_slender_or_dense_solid_as_it_is(task):
    rod = {"base": {"kind": "cylinder", "radius": 4, "height": 135, "axis": "x"}}
    fins = {"count": 60, "spacing": [1.6, 0, 0]}
    slot = {"op": "difference", "primitive": make_box((2, 0, 10), (2.8, 100, 100)), "pattern": fins}
    for solid in (rod, {"base": CUBE, "steps": [slot]}):
        sample = spare3d.ask(solid, task)[0]
        for name, picture in spare3d.draw(solid, "front top right").items():
            assert np.array_equal(sample[name], picture.pixels())
        if task == TASK:
            assert spare3d.reward(sample, solid) == 1


def test_a_version_1_reference_is_graded_by_the_same_rules():
    """Version 1 lacks the prefix and the nine numbers of the size requirement."""
    sample = ask_question(make_plate())
    content = zlib.decompress(base64.b64decode(sample["reference"].removeprefix(VERSION_PREFIX)))
    old_reference = base64.b64encode(zlib.compress(content[:56] + content[56 + 72 :])).decode()
    for answer in (make_plate(), make_plate(width=100.2), make_plate(hole_diameter=8)):
        expected = get_measures(sample, answer)
        assert get_measures(sample | {"reference": old_reference}, answer) == expected


def test_a_build_leaves_out_a_solid_that_its_hull_is_within_tolerance_of():
    """The hull fills the shallow pocket, which is a tenth of this thin plate's volume."""
    pocket = make_box((10, 10, 3.2), (90, 50, 4))
    plate = make_program(make_box((0, 0, 0), (100, 60, 4)), pocket, make_cylinder(3, 0, 4, 5, 5))
    subject = Subject(spare3d.Program.of(**plate).solid(fineness(PAGE)))
    arguments = subject, 1.0, SizeRequirement.from_size((100, 60, 4))
    assert not build_reference(*arguments, allow_trivial=True).is_trivial
    with pytest.raises(Rejected, match="silhouettes nearly give the solid"):
        build_reference(*arguments, allow_trivial=False)
