"""Profiles, sweeps, patterns and mirrors, against known answers and against OCCT."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spare3d.drawing.draw import Subject
from spare3d.drawing.views import PAPER_VIEWS, fineness
from spare3d.errors import Spare3dError
from spare3d.primitives.program import Program, Step
from spare3d.primitives.shapes import Box, Cylinder, Sphere
from spare3d.primitives.solid import Solid

PI, FINE = math.pi, 2e-5
SQUARE = [[0, 0], [10, 0], [10, 10], [0, 10]]
PLATE = {"kind": "box", "size": [40, 40, 2]}
PIN = {"kind": "cylinder", "centre": [10, 5, 0], "radius": 1, "height": 2}


def circle(u, v, radius):
    return {"centre": [u, v], "radius": radius}


def extrude(profile, **more):
    return {"kind": "extrude", "profile": profile, "height": 2} | more


def revolve(profile, **more):
    return {"kind": "revolve", "profile": profile} | more


def drilled(**repeat):
    return {"base": PLATE, "steps": [{"op": "difference", "primitive": PIN} | repeat]}


def with_corner(**how):
    return [*SQUARE[:2], {"at": [10, 10]} | how, SQUARE[3]]


ELL = [[0, 0], [10, 0], [10, 4], {"at": [4, 4], "round": 2}, [4, 10], [0, 10]]
SHAPES = [
    (extrude(SQUARE[::-1], axis="y", centre=[1, 2, 3]), 200),
    (extrude([*SQUARE, SQUARE[0]]), 200),
    (extrude(with_corner(round=4), axis="x"), 2 * (84 + 4 * PI)),
    (extrude(with_corner(chamfer=10), axis="y"), 100),
    (extrude([{"at": point, "round": 5} for point in SQUARE]), 50 * PI),
    (extrude(ELL, axis="y"), 2 * (68 - PI)),
    (extrude([*SQUARE[:3], {"through": [5, 15]}, SQUARE[3]]), 200 + 25 * PI),
    (extrude([*SQUARE[:3], {"through": [8, 6]}, SQUARE[3]]), 200 - 25 * PI),
    (extrude([[5, 0], {"through": [-5, 0]}, [0, -5], [0, 0]]), 37.5 * PI),
    (extrude([circle(0, 0, 3), circle(8, 6, 3)], axis="y"), 120 + 18 * PI),
    (extrude([[0, 0], circle(5, 10, 5), [10, 0]]), 200 + 25 * PI),
    (extrude([[5, 0], circle(0, 0, 3)]), 24 + 18 * (PI - math.acos(0.6))),
    (extrude(circle(1, 2, 5), holes=[circle(1, 2, 3)], axis="x"), 32 * PI),
    (extrude(SQUARE, holes=[circle(3, 3, 1), [[6, 6], [6, 8], [8, 8]]], axis="y"), 196 - 2 * PI),
    (revolve(SQUARE, axis="x", centre=[1, 2, 3]), 1000 * PI),
    (revolve([[0, 0], [3, 0], [0, 4]], axis="y"), 12 * PI),
    (revolve([[0, -3], {"through": [3, 0]}, [0, 3]]), 36 * PI),
    (revolve([[2, 0], [3, 0], [3, 4], [2, 4]], axis="y"), 20 * PI),
    (revolve(circle(5, 1, 2), holes=[circle(5, 1, 1)]), 30 * PI**2),
    ({"kind": "box", "size": [2, 3, 4], "angle": 30, "axis": "y", "centre": [1, 2, 3]}, 24),
    ({"kind": "cone", "radius": 2, "height": 3, "axis": "y"}, 4 * PI),
    ({"kind": "sphere", "radius": 3, "axis": "x", "centre": [1, 2, 3]}, 36 * PI),
    ({"kind": "torus", "radius": 3, "tube_radius": 1, "axis": "y"}, 6 * PI**2),
]
WEDGE = {"op": "union", "primitive": extrude([[20, 0], [26, 0], [20, 4]])}
BAR = {"op": "intersection", "primitive": {"kind": "box", "size": [99, 10, 9]}}
PROGRAMS = [({"base": shape}, volume) for shape, volume in SHAPES] + [
    (drilled(pattern={"count": 3, "spacing": [-4, 3, 0]}), 3200 - 6 * PI),
    (drilled(pattern={"count": 5, "axis": "z", "centre": [4, 4, 0]}), 3200 - 10 * PI),
    (drilled(pattern={"count": 3, "axis": "z", "angle": 40}, mirror={"y": -3}), 3200 - 12 * PI),
    (drilled(mirror={"x": 2, "y": 0}), 3200 - 8 * PI),
    (drilled(mirror={"z": 0}), 3200 - 2 * PI),
    ({"base": PLATE, "steps": [WEDGE | {"mirror": {"x": 0}}]}, 3248),
    ({"base": PLATE, "steps": [BAR | {"pattern": {"count": 2, "axis": "z", "angle": 90}}]}, 200),
]


def centroid(solid):
    corners = solid.mesh.points[solid.mesh.triangles, :3]
    weights = np.linalg.det(corners)
    return weights @ corners.sum(axis=1) / 4 / weights.sum()


def scripted(program):
    names = {}
    exec(program.cadquery(), names)
    return names["result"].val()


@pytest.mark.parametrize(("typed", "volume"), PROGRAMS)
def test_a_program_has_its_volume_and_true_normals(typed, volume):
    program = Program.of(**typed)
    solid = program.solid(10 * FINE)
    assert solid.volume == pytest.approx(volume, rel=0.006)
    normals = solid.mesh.points[solid.mesh.triangles, 3:]
    agreement = (normals * solid.facets[:, None, :3]).sum(axis=2)[normals.any(axis=2)]
    assert agreement.min() > 0.98
    assert Program.parse(program.model_dump_json()) == program
    if not program.steps:
        assert solid.extents == pytest.approx(program.base.extents(), rel=1e-6)


@pytest.mark.parametrize(("typed", "volume"), PROGRAMS)
def test_its_exact_shape_and_its_script_are_the_same_solid(occt, typed, volume):
    from spare3d.step.brep import program_shape

    program = Program.of(**typed)
    for shape in (program_shape(program), scripted(program)):
        assert shape.isValid()
        assert shape.Volume() == pytest.approx(volume)
        assert shape.Center().toTuple() == pytest.approx(centroid(program.solid(FINE)), abs=2e-3)


@pytest.mark.parametrize(
    ("axis", "high"), [("x", (2, 9, 6)), ("y", (8, 3, 6)), ("z", (8, 5, 4))], ids="xyz"
)
def test_a_profile_lies_as_the_view_along_its_axis_shows_it(axis, high):
    shape = extrude([[0, 0], [7, 0], [0, 3]], axis=axis, centre=[1, 2, 3])
    assert Program.of(base=shape).solid(FINE).bounds[1] == high


@pytest.mark.parametrize(
    ("swept", "plain"),
    [
        (extrude([{"at": point, "round": 5} for point in SQUARE]), Cylinder(radius=5, height=2)),
        (revolve([[0, -3], {"through": [3, 0]}, [0, 3]]), Sphere(radius=3)),
    ],
)
def test_arcs_join_with_no_line(swept, plain):
    first, second = (Subject(Program.of(base=each).solid(fineness(200))) for each in (swept, plain))
    assert not any(first[view].differs(second[view]) for view in PAPER_VIEWS)


@settings(max_examples=200)
@given(st.integers(0, 10**6))
def test_any_profile_is_refused_in_a_line_or_meshed_to_its_area(seed):
    rng = np.random.default_rng(seed)

    def item():
        at, size = rng.integers(0, 9, 2).tolist(), int(rng.integers(1, 4))
        forms = [{"at": at, "round": size}, {"at": at, "chamfer": size}, {"through": at}]
        return [*forms, circle(*at, size), at, at, at][rng.integers(7)]

    profile = [item() for _ in range(rng.integers(1, 6))]
    try:
        prism = Program.of(base=extrude(profile))
    except Spare3dError as error:
        assert re.fullmatch("this is not a CSG program: base: profile: .+", str(error))
        return
    solid = prism.solid(FINE)
    area = sum(edge.area for edge in prism.base.region.loops[0])
    assert solid.volume == pytest.approx(2 * area, rel=0.01)
    caps = solid.facets[np.abs(solid.facets[:, 2]) > 0.5, 3].sum()
    assert caps == pytest.approx(solid.volume)  # no triangle is folded over another
    if prism.base.region.low[0] >= 0:  # Pappus
        volume = Program.of(base=revolve(profile)).solid(10 * FINE).volume
        assert volume == pytest.approx(2 * PI * centroid(solid)[0] * area, rel=0.03)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_many_steps_folded_together_give_what_they_give_in_turn(seed):
    rng, base = np.random.default_rng(seed), Box(size=(12, 12, 12))
    steps, expected = [], Solid.of(base, 0.1)
    for op in rng.choice(["union", "difference", "intersection"], 70, p=[0.47, 0.47, 0.06]):
        size = rng.integers(1, 4, 3) * 2 + (14 if op == "intersection" else 0)
        box = Box(centre=rng.integers(-5, 6, 3).tolist(), size=size.tolist())
        steps.append(Step(op=op, primitive=box))
        expected = expected.combined(op, box)
    solid = Program(base=base, steps=steps).solid(FINE)
    assert solid.volume == pytest.approx(expected.volume)
    assert (solid.manifold ^ expected.manifold).volume() == pytest.approx(expected.volume)


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ({"primitive": extrude([[0, 0], [9, 9], [9, 0], [0, 5]])}, "profile: it crosses itself"),
        ({"primitive": extrude([[0, 0], [1, 1], [2, 2]])}, "profile: it doubles back at point 1"),
        ({"primitive": extrude(with_corner(round=11))}, "profile: the side after point 2 is too"),
        ({"primitive": extrude(with_corner(raund=1))}, "profile point 3: raund: no such key"),
        ({"primitive": extrude([[0, 0], [1, "a"], [0, 1]])}, "profile point 2 number 2: input"),
        ({"primitive": extrude([[0, 0], 7, [0, 1]])}, "profile point 2: give [u, v]"),
        ({"primitive": extrude([[1, 1], circle(0, 0, 5)])}, "profile: nothing joins points 1 and"),
        ({"primitive": extrude(SQUARE, holes=[circle(9, 5, 2)])}, "hole 1: it must lie inside"),
        ({"primitive": extrude(SQUARE, holes=[circle(20, 5, 2)])}, "hole 1: it must lie inside"),
        ({"primitive": extrude(SQUARE, holes=[circle(4, 5, 2), circle(6, 5, 2)])}, "two holes"),
        ({"primitive": revolve(circle(1, 0, 2))}, "profile: it crosses the axis"),
        ({"primitive": {"kind": "cylinder", "raduis": 1, "height": 1}}, "raduis: no such key"),
        ({"primitive": {"kind": "loft"}}, "primitive: kind 'loft' is none of 'box'"),
        ({"pattern": {"count": 3}}, "pattern: give spacing for a line, or axis"),
        ({"pattern": {"count": 3, "spacing": [0, 0, 0]}}, "pattern: its copies would all"),
        ({"mirror": {"w": 0}}, "mirror: w: input should be 'x', 'y' or 'z'"),
        ({"op": "cut"}, "op: input should be 'union'"),
    ],
)
def test_a_fault_is_named_with_its_step(step, fault):
    sound = {"op": "union", "primitive": PIN}
    step = sound | step
    step["primitive"] = step["primitive"] | {"name": "rib"}
    with pytest.raises(Spare3dError, match=re.escape(f"step 2 (rib): {fault}")):
        Program.parse(json.dumps({"base": PLATE, "steps": [sound, step]}))


def test_copies_count_toward_the_limit():
    with pytest.raises(Spare3dError, match=r"step 1: .* 5,000 shapes"):
        Program.of(**drilled(pattern={"count": 3000, "axis": "z"}, mirror={"z": 5}))


def test_a_name_cannot_put_code_in_a_script():
    for ending in "\n\r\x0c\u2028":
        with pytest.raises(Spare3dError, match="one line"):
            Program.of(base=PLATE | {"name": f"plate{ending}import os"})


def test_bare_primitives_are_written_with_no_new_keys():
    assert Program.of(**drilled()).model_dump_json() == (
        '{"base":{"kind":"box","centre":[0.0,0.0,0.0],"axis":"z","size":[40.0,40.0,2.0],'
        '"angle":0.0},"steps":[{"op":"difference","primitive":{"kind":"cylinder",'
        '"centre":[10.0,5.0,0.0],"axis":"z","radius":1.0,"height":2.0}}]}'
    )


def test_the_manuals_program_is_meshed_and_scripted_without_occt():
    page = (Path(__file__).parents[2] / "docs/programs.md").read_text()
    code = (
        "import sys, spare3d; program = spare3d.Program.parse(sys.stdin.read());"
        "assert program.solid(1e-3).shells == 1 and 'result.cut' in program.cadquery();"
        "assert not {'OCP', 'cadquery'} & set(sys.modules)"
    )
    example = re.search(r"```json\n(.*?)```", page, re.S)[1]
    subprocess.run([sys.executable, "-c", code], input=example, text=True, check=True)
