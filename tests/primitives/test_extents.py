"""Exact bounding boxes of programs, against closed forms and OCCT."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spare3d.drawing.views import fineness
from spare3d.primitives.extents import measure_bounds
from spare3d.primitives.extents.operands import list_operands
from spare3d.primitives.program import Program
from tests.support import sampled


def build_program(base, *steps):
    return Program.of(base=base, steps=[{"op": op, "primitive": shape} for op, shape in steps])


def measure_program(program, size=200):
    return measure_bounds(list_operands(program), program.solid(fineness(size)))


def make_sphere(radius, *center):
    return {"kind": "sphere", "radius": radius, "centre": center or (0, 0, 0)}


def make_box(size, *center, **fields):
    return {"kind": "box", "size": size, "centre": center or (0, 0, 0), **fields}


def make_cylinder(radius, height, *center, **fields):
    center = center or (0, 0, 0)
    return {"kind": "cylinder", "radius": radius, "height": height, "centre": center, **fields}


@given(st.floats(0.05, 0.97), st.floats(0.2, 1.3), st.sampled_from([1e-2, 1, 1e4]))
def test_a_lens_ends_on_the_circle_where_its_spheres_meet(offset, angle, radius):
    x, y = radius * offset * math.cos(angle), radius * offset * math.sin(angle)
    lens = build_program(
        make_sphere(radius, x, y, 0), ("intersection", make_sphere(radius, -x, -y, 0))
    )
    rim_radius = radius * math.sqrt(1 - offset**2)
    assert measure_program(lens)[:, 2] == pytest.approx([-rim_radius, rim_radius], rel=1e-7)


@given(st.floats(0.1, 0.95), st.floats(5, 85))
def test_a_sphere_cut_by_a_slanted_plane_ends_on_its_rim(depth, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    distance = depth * cos * 10  # of the plane from the center, so that it removes the pole
    center = (distance + 50) * sin, 0, (distance + 50) * cos
    cutter = make_box((100, 100, 100), *center, axis="y", angle=degrees)
    expected = distance * cos + math.sqrt(100 - distance**2) * sin
    bounds = measure_program(build_program(make_sphere(10), ("difference", cutter)))
    assert bounds[1, 2] == pytest.approx(expected, rel=1e-7)


TORUS = {"kind": "torus", "radius": 30, "tube_radius": 8}
CONE = {"kind": "cone", "radius": 10, "height": 40}
CASES = {
    "a slot through a rod's side": (
        (make_cylinder(10, 30), ("difference", make_box((20, 7, 40), 10, 0, 0))),
        math.sqrt(100 - 3.5**2),
    ),
    "a slot through a torus": (
        (TORUS, ("difference", make_box((40, 11, 40), 30, 0, 0))),
        math.sqrt(38**2 - 5.5**2),
    ),
    "a bore through a sphere": (
        (make_sphere(10), ("difference", make_cylinder(3.3, 30, axis="x"))),
        math.sqrt(100 - 3.3**2),
    ),
    "a flush cut, which leaves no face behind": (
        (
            make_cylinder(5, 40, axis="x"),
            ("difference", make_cylinder(5, 0.02, 19.99, 0, 0, axis="x")),
        ),
        19.98,
    ),
    "the cusps of a fillet": (
        (
            make_box((10, 10, 4), 5, 5, 0),
            ("difference", make_cylinder(10, 9, 10, 10, 0)),
            ("difference", make_cylinder(1, 9)),
        ),
        10,
    ),
    "a dish that barely removes the corners, where the mesh keeps them": (
        (
            make_box((20, 20, 20)),
            ("difference", make_sphere(30, 10 + math.sqrt(700) - 0.004, 0, 0)),
        ),
        9.996,
    ),
    "an apex": (({**CONE, "axis": "x"}, ("intersection", make_sphere(21, 1, 1, 1))), 20),
    "a cutter too large for its mesh to keep the tolerance": (
        (make_box((4, 4, 4)), ("intersection", make_sphere(2000, -1995, 120, 0))),
        math.sqrt(2000**2 - 118**2) - 1995,
    ),
}


@pytest.mark.parametrize(("operands", "expected"), CASES.values(), ids=CASES)
def test_the_extreme_along_x_is_exact(operands, expected):
    assert measure_program(build_program(*operands))[1, 0] == pytest.approx(expected, abs=1e-6)


def test_every_copy_of_a_step_counts():
    step = {"op": "union", "primitive": make_sphere(6, 20, 0, 3), "mirror": {"z": 1}}
    program = Program.of(
        base=make_cylinder(18, 4), steps=[step | {"pattern": {"count": 7, "axis": "z"}}]
    )
    x, y = 20 * math.cos(math.tau * 3 / 7) - 6, 20 * math.sin(math.tau * 2 / 7) + 6
    np.testing.assert_allclose(measure_program(program), [[x, -y, -7], [26, y, 9]], atol=1e-7)


@settings(max_examples=12)
@given(st.integers(0, 10_000))
def test_random_programs_have_the_bounds_of_their_brep(occt, seed):
    from OCP.BRepMesh import BRepMesh_IncrementalMesh

    from spare3d.step.bounds import measure_shape_bounds
    from spare3d.step.brep import program_shape

    program, solid = sampled(seed)
    shape = program_shape(program).wrapped
    BRepMesh_IncrementalMesh(shape, solid.tolerance)
    expected = measure_shape_bounds([shape], np.array(solid.bounds), 8 * solid.tolerance)
    np.testing.assert_allclose(measure_bounds(list_operands(program), solid), expected, atol=1e-4)
