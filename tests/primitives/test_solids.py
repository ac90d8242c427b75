import json
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spare3d.compiled import kernel
from spare3d.drawing.draw import Subject
from spare3d.drawing.raster import pixels
from spare3d.drawing.views import fineness
from spare3d.errors import Rejected, Spare3dError
from spare3d.primitives.boxes import index_boxes, near_boxes
from spare3d.primitives.program import Program
from spare3d.primitives.shapes import Box, Cone, Cylinder, Sphere, Torus
from spare3d.primitives.solid import Solid
from spare3d.primitives.turns import ORIENTATIONS
from spare3d.sources.csg import sample_solid
from spare3d.sources.features.cutting import cuts
from spare3d.sources.features.soundness import require_sound
from tests.support import sampled

seeds = st.integers(0, 10**6)
VOLUMES = [
    (Box(size=(2, 3, 4), angle=30, axis="y"), 24),
    (Sphere(radius=2), 32 / 3 * math.pi),
    (Cylinder(radius=2, height=3, axis="x"), 12 * math.pi),
    (Cone(radius=2, height=3, axis="y"), 4 * math.pi),
    (Cone(radius=1, top_radius=2, height=3), 7 * math.pi),
    (Torus(radius=3, tube_radius=1, axis="x"), 6 * math.pi**2),
]


@kernel
def near(index, low, high, found):
    return near_boxes(index, low, high, found)


@pytest.mark.parametrize(("primitive", "volume"), VOLUMES)
def test_a_primitive_has_its_volume_extents_and_outward_normals(primitive, volume):
    solid = Solid.of(primitive, 0.002)
    assert solid.volume == pytest.approx(volume, rel=0.005)
    assert solid.extents == pytest.approx(primitive.extents(), rel=1e-6)
    normals = solid.mesh.points[solid.mesh.triangles, 3:].sum(axis=1)
    assert ((normals * solid.facets[:, :3]).sum(axis=1) > 1.9).all()


@pytest.mark.parametrize(("primitive", "volume"), VOLUMES)
def test_cadquery_makes_the_same_primitive(occt, primitive, volume):
    from spare3d.step.brep import primitive_shape

    moved = primitive.model_copy(update={"centre": (1.0, 2.0, 3.0)})
    shape, solid = primitive_shape(moved), Solid.of(moved, 0.002)
    assert shape.Volume() == pytest.approx(volume)
    corners = solid.mesh.points[solid.mesh.triangles, :3]
    weights = np.linalg.det(corners)
    assert shape.Center().toTuple() == pytest.approx(
        weights @ corners.sum(axis=1) / 4 / weights.sum(), abs=0.01
    )


@given(seeds)
def test_a_sampled_solid_is_one_piece_that_shows_every_primitive(seed):
    program, solid = sampled(seed)
    assert 2 <= len(program.steps) <= 4
    assert len(solid.manifold.decompose()) == solid.shells == 1
    areas = np.bincount(solid.mesh.origin, solid.facets[:, 3])
    assert len(areas) == 1 + len(program.steps)
    assert areas.min() > 0.02 * solid.longest_side**2


@given(seeds)
def test_a_programs_json_gives_the_very_same_mesh(seed):
    program, solid = sampled(seed)
    again = Program.model_validate_json(program.model_dump_json()).solid(fineness(200))
    assert all(np.array_equal(a, b) for a, b in zip(solid.mesh, again.mesh, strict=True))


def test_a_page_of_fifty_has_no_two_alike_and_every_kind_and_operation():
    programs, solids = zip(*map(sampled, range(50)), strict=True)
    drawings = [Subject(solid)[2] for solid in solids]
    assert all(a.differs(b) for i, a in enumerate(drawings) for b in drawings[:i])
    assert all(pixels(drawing, 200).min() == 0 for drawing in drawings)
    steps = [step for program in programs for step in program.steps]
    assert {step.op for step in steps} == {"union", "difference", "intersection"}
    assert {step.primitive.kind for step in steps} == {"box", "sphere", "cylinder", "cone", "torus"}


def test_the_count_of_primitives_is_a_setting():
    program, _ = sample_solid((7, 7), fineness(200), np.random.default_rng(1), Counter())
    assert len(program.steps) == 6


@settings(max_examples=20)
@given(seeds, st.booleans())
def test_a_cutter_removes_a_visible_share_and_opens_onto_the_surface(seed, one_cutter):
    solid = sampled(seed)[1]
    found = list(cuts(solid, 6, np.random.default_rng(seed), Counter(), one_cutter))
    for _, remainder in found:
        assert 0.6 <= remainder.volume / solid.volume <= 0.985
        assert remainder.shells == 1
    if one_cutter:
        assert len({cutter.model_dump_json(exclude={"centre"}) for cutter, _ in found}) <= 1


@pytest.mark.parametrize(
    ("cutter", "reason"),
    [
        (Sphere(radius=30), "sealed void"),
        (Box(size=(10, 200, 200)), "loose piece"),
        (Sphere(radius=3, centre=(50, 0, 0)), "too little"),
        (Box(size=(160, 200, 200), centre=(50, 0, 0)), "too much"),
        (Cylinder(radius=30, height=99, centre=(0, 0, 1.5)), "sliver"),
        (Box(size=(60, 200, 60), centre=(50, 0, 79), angle=0), "too little"),
        (Box(size=(200, 60, 200), centre=(0, 50, 0), axis="x", angle=0), None),
    ],
)
def test_unsound_steps_are_rejected_by_name(cutter, reason):
    cube, rng = Solid.of(Box(size=(100, 100, 100)), 0.1), np.random.default_rng(0)
    if reason:
        with pytest.raises(Rejected, match=reason):
            require_sound(cube, cube.cut(cutter), (0.015, 0.4), rng)
    else:
        require_sound(cube, cube.cut(cutter), (0.015, 0.4), rng)


def test_a_narrow_ledge_is_rejected():
    cube = Solid.of(Box(size=(100, 100, 100)), 0.1)
    shaved = cube.cut(Box(size=(200, 90, 2), centre=(0, 20, 50)))
    with pytest.raises(Rejected, match="ledge"):
        require_sound(cube, shaved, (0, 1), np.random.default_rng(0))


def test_points_are_uniform_over_the_surface():
    points, _ = Solid.of(Box(size=(4, 2, 1)), 0.01).surface_points(14_000, np.random.default_rng(0))
    on_face = np.isclose(np.abs(points), (2, 1, 0.5))
    assert on_face.any(axis=1).all()
    np.testing.assert_allclose(on_face.sum(axis=0), (2000, 4000, 8000), atol=15)
    np.testing.assert_allclose(points[on_face[:, 2], 0].std(), 4 / 12**0.5, rtol=0.03)
    assert 0.45 < on_face[:1000, 2].mean() < 0.7  # any first part of a cloud is a fair sample


def test_there_are_24_different_rotations():
    assert len({matrix.tobytes() for matrix in ORIENTATIONS}) == 24
    assert all(np.linalg.det(matrix) == 1 for matrix in ORIENTATIONS)


@given(seeds, st.sampled_from([0, 1, 63, 64, 65, 5000]))
def test_the_box_index_misses_no_overlap(seed, count):
    rng = np.random.default_rng(seed)
    low = rng.uniform(0, 100, (count + 1, 3))
    boxes = np.hstack([low, low + rng.exponential(15, low.shape)])
    query, boxes, found = boxes[0], boxes[1:].copy(), np.empty(count, np.int32)
    found = found[: near(index_boxes(boxes), tuple(query[:3]), tuple(query[3:]), found)]
    overlapping = ((boxes[:, :3] <= query[3:]) & (boxes[:, 3:] >= query[:3])).all(axis=1)
    assert set(np.flatnonzero(overlapping)) <= set(found)
    assert list(found) == sorted(set(found))


def test_a_program_file_may_have_a_byte_order_mark_and_any_letter_case(tmp_path):
    path = tmp_path / "part.json"
    path.write_text('{"Base": {"KIND": "Sphere", "radius": 2}}\r\n', encoding="utf-8-sig")
    assert Program.read(path) == Program(base=Sphere(radius=2))


@pytest.mark.parametrize(
    ("base", "cause"),
    [
        ({"kind": "sphere", "radius": -1}, "radius"),
        ({"kind": "sphere", "radius": 1, "raduis": 2}, "raduis"),
        ({"kind": "prism"}, "prism"),
        ({"kind": "torus", "radius": 1, "tube_radius": 2}, "tube_radius"),
        ({"kind": "box", "size": [1, 1, 1e200]}, "size"),
        ({"kind": "box", "size": [1, 1, float("nan")]}, "line 1 column"),
    ],
)
def test_a_bad_program_is_refused_by_its_cause(tmp_path, base, cause):
    (tmp_path / "part.json").write_text(json.dumps({"base": base}))
    with pytest.raises(Spare3dError, match=cause):
        Program.read(tmp_path / "part.json")
