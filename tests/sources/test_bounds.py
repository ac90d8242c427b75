"""The bounds of STEP files, which come from the B-rep and not from the mesh."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spare3d.drawing.views import fineness


def measure_step_extents(shape):
    from spare3d.step.brep import step_bytes
    from spare3d.step.tessellation import tessellate

    _, facts = tessellate(step_bytes(shape), fineness(200), 1_000_000)
    return np.ptp(facts["bounds"], axis=0) / facts["scale"]


@settings(max_examples=8)
@given(st.tuples(*[st.floats(0.05, 1)] * 3), st.floats(0.1, 180), st.booleans())
def test_a_rotated_sphere_and_torus_have_their_analytic_extents(occt, axis, degrees, as_splines):
    import cadquery as cq

    def rotate_shape(shape):
        rotated = shape.rotate((0, 0, 0), axis, degrees)
        return rotated.toNURBS() if as_splines else rotated

    sphere = cq.Workplane().sphere(12.3).val()
    assert measure_step_extents(rotate_shape(sphere)) == pytest.approx([24.6] * 3, abs=1e-5)
    normal = np.array(cq.Vertex.makeVertex(0, 0, 1).rotate((0, 0, 0), axis, degrees).toTuple())
    expected = 2 * (30 * np.sqrt(1 - normal**2) + 7)
    torus = cq.Solid.makeTorus(30, 7)
    assert measure_step_extents(rotate_shape(torus)) == pytest.approx(expected, abs=1e-5)


def test_a_trimmed_part_of_a_face_does_not_count(occt):
    import cadquery as cq

    ball = cq.Workplane().sphere(10).cut(cq.Workplane("XZ").cylinder(30, 1.1)).val()
    assert measure_step_extents(ball) == pytest.approx(
        [20, 2 * (100 - 1.1**2) ** 0.5, 20], abs=1e-4
    )
