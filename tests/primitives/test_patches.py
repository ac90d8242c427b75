import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spare3d.drawing.compare import difference
from spare3d.drawing.draw import Subject
from spare3d.drawing.views import Frame
from spare3d.primitives import patches
from spare3d.primitives.manifolds import boolean, to_manifold
from spare3d.primitives.mesh import Mesh
from spare3d.primitives.meshing import joined
from spare3d.primitives.program import Program, Step
from spare3d.primitives.shapes import Box, Cone, Cylinder, Sphere, Torus
from spare3d.primitives.solid import Solid

TOLERANCE = 0.12
OPERATIONS = ("union", "union", "difference", "difference", "difference", "intersection")


def shape(rng, grid):
    """On a grid, faces are flush, and curved ones touch others."""

    def lengths(count, low, high):
        found = rng.uniform(low, high, count)
        return tuple(np.rint(found / grid) * grid if grid else found)

    at = {"centre": lengths(3, -30, 30), "axis": "xyz"[rng.integers(3)]}
    a, b, c = lengths(3, 10, 30)
    return [
        Box(**at, size=(2 * a, 2 * b, 2 * c)),
        Box(**at, size=(2 * a, 2 * b, 2 * c), angle=45 * (rng.random() < 0.3)),
        Cylinder(**at, radius=a, height=2 * b),
        Cylinder(**at, radius=b, height=2 * c),
        Cone(**at, radius=a, height=2 * b),
        Sphere(**at, radius=a),
        Torus(**at, radius=20, tube_radius=10),
    ][rng.integers(7)]


def faults(solid, operation, primitive):
    """How the result differs from that of manifold3d on the whole meshes."""
    tool = solid.tool(primitive)
    ours = solid.with_tool(operation, tool)
    whole = Solid(boolean(operation, solid.manifold, to_manifold(tool)), TOLERANCE)
    areas = (
        np.bincount(each.mesh.origin, each.facets[:, 3], ours.operands) for each in (ours, whole)
    )
    first, second = (Subject(each, Frame((0, 0, 0), 170)) for each in (ours, whole))
    same = {
        "volume": abs(ours.volume - whole.manifold.volume()) < 1e-4,
        "areas": np.allclose(*areas, atol=1e-3),
        "shells": ours.shells == whole.shells,
        "lines": all(difference(first[v].trace, second[v].trace).length <= 3 for v in "ftr2"),
    }
    return [name for name in same if not same[name]]


def steps(seed, grid):
    rng = np.random.default_rng(seed)
    solid = Solid.of(shape(rng, grid), TOLERANCE)
    for _ in range(6):
        operation, primitive = OPERATIONS[rng.integers(6)], shape(rng, grid)
        yield solid, operation, primitive
        if (solid := solid.combined(operation, primitive)).is_empty:
            return


@given(st.integers(0, 10**6), st.sampled_from([0, 10]))
@settings(max_examples=60)
def test_a_boolean_on_patches_gives_what_the_whole_one_does(seed, grid):
    for step in steps(seed, grid):
        assert faults(*step) == []


def test_shapes_in_general_position_are_nearly_always_done_on_patches():
    results = [s.combined(op, shape) for seed in range(30) for s, op, shape in steps(seed, 0)]
    large = [each for each in results if len(each.mesh.triangles) > 400]
    assert sum(isinstance(each.form, Mesh) for each in large) > 0.9 * len(large) > 50


def test_flush_shapes_would_come_out_wrong_on_patches(monkeypatch):
    monkeypatch.setattr(patches, "may_be_flush", lambda *_: False)
    assert any(faults(*step) for seed in range(400) for step in steps(seed, 10))


def test_a_small_cut_hands_manifold3d_few_of_a_large_meshs_triangles(monkeypatch):
    handed = []
    monkeypatch.setattr(patches, "to_manifold", lambda m: handed.append(m) or to_manifold(m))
    ball = Solid.of(Sphere(radius=50), 0.01)
    ball.cut(Cylinder(centre=(30, 20, 33), radius=4, height=20))
    assert len(handed[0].triangles) < len(ball.mesh.triangles) / 20


def test_a_seam_that_cannot_close_is_left_to_the_whole_boolean():
    """Two rods that touch along a line have two vertices at each end of it."""
    rods = [Solid.of(Cylinder(centre=(x, 0, 0), radius=20, height=60), 0.02) for x in (-20, 20)]
    pair = Solid(boolean("union", rods[0].manifold, rods[1].manifold), 0.02)
    points, vertex, triangles = joined([each.mesh[:3] for each in rods])
    twins = Solid(Mesh(points, vertex, triangles, np.zeros(len(triangles), np.int32)), 0.02)
    cutter = Box(centre=(1, 3, 2), size=(9, 11, 13))
    assert not isinstance(twins.cut(cutter).form, Mesh)
    assert twins.cut(cutter).volume == pytest.approx(pair.cut(cutter).volume)


@pytest.mark.parametrize("operation", ["union", "difference", "intersection"])
@pytest.mark.parametrize("centre", [(1, 2, 3), (200, 0, 0)])
def test_a_tool_may_lie_wholly_inside_or_outside(operation, centre):
    ball = Solid.of(Sphere(radius=50), TOLERANCE)
    assert faults(ball, operation, Sphere(centre=centre, radius=9)) == []
    assert faults(ball, operation, Box(centre=centre, size=(111, 112, 113))) == []


def test_a_program_may_be_empty_on_the_way():
    steps = [("difference", Sphere(radius=60, centre=(1, 2, 3))), ("union", Box(size=(40, 50, 60)))]
    program = Program(base=Sphere(radius=50), steps=[Step(op=op, primitive=p) for op, p in steps])
    assert program.solid(1e-3).volume == pytest.approx(40 * 50 * 60)
