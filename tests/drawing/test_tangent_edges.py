"""An isometric drawing of a STEP solid shows where surfaces meet smoothly, and shows no seam."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.judges import agreement, matched
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.views import POSES, VIEWS
from spare3d.primitives.manifolds import to_manifold
from spare3d.primitives.shapes import Box
from tests.drawing.expect import assert_alike
from tests.drawing.test_step_cases import assert_rays_agree, drawn, through_step


@pytest.fixture
def cq(occt):
    import cadquery

    return cadquery


def without_tangents(subject):
    mesh = subject.solid.mesh
    plain = to_manifold(mesh._replace(origin=np.zeros_like(mesh.origin)))
    return Subject(replace(subject.solid, form=plain), subject.frame)


def length(segments):
    return np.linalg.norm(segments[:, 2:] - segments[:, :2], axis=1).sum() / 100


def test_a_fillet_adds_its_two_visible_edges_to_a_pose_and_nothing_to_the_three_views(cq):
    subject = drawn(cq.Workplane().box(10, 6, 4).edges("|Y and >Z and >X").fillet(2))
    plain, edge = without_tangents(subject), 6 * (2 / 3) ** 0.5 * 200 / 17
    for view, edges in {"f": 0, "t": 0, "r": 0, "2": 2, "1": 1, "5": 0}.items():
        added = length(subject[view].visible) - length(plain[view].visible)
        assert added == pytest.approx(edges * edge, abs=1), view
        assert length(subject[view].hidden) <= length(plain[view].hidden) + 0.1


def test_tangent_edges_outlast_a_cut_and_the_cutter_adds_none(cq):
    subject = drawn(cq.Workplane().box(10, 6, 4).edges("|Y and >Z and >X").fillet(2))
    cut = Subject(subject.solid.cut(Box(centre=(0, 30, 0), size=(200, 20, 200))), subject.frame)
    added = length(cut[2].visible) - length(without_tangents(cut)[2].visible)
    assert added == pytest.approx(2 * 5 * (2 / 3) ** 0.5 * 200 / 17, abs=1)


def test_a_part_rounded_all_over_agrees_with_both_judges(cq):
    from spare3d.drawing.exact import exact_pieces, mark_smooth_edges

    plate = cq.Workplane().box(40, 30, 8).faces(">Z").workplane().circle(7).extrude(12)
    subject, exact = through_step(plate.edges().fillet(2))
    mark_smooth_edges(shape := exact().wrapped)
    for view in "27":
        theirs = Drawing.of(exact_pieces(shape, VIEWS[view], subject.frame, 0.05, tangents=True))
        assert agreement(subject[view], theirs).both > 0.99
        assert agreement(without_tangents(subject)[view], theirs).both < 0.8
    assert_rays_agree(subject)


def test_a_dome_whose_poles_lie_on_its_rim_still_shows_that_rim(cq):
    ball = cq.Solid.makeSphere(4, dir=(0, 1, 0), angleDegrees1=-90)
    dome = ball.intersect(cq.Solid.makeBox(10, 10, 5, (-5, -5, 0)))
    whole = dome.fuse(cq.Solid.makeCylinder(4, 6, (0, 0, -6)))
    halves = whole.Shells()[0].split(cq.Face.makePlane(40, 40, dir=(1, 0, 0))).Faces()
    subject = drawn(cq.Solid.makeSolid(cq.Shell.makeShell(halves)))
    assert length(subject[2].visible) - length(without_tangents(subject)[2].visible) > 100


def test_a_lofts_edges_are_unbroken_where_their_creases_fade(cq):
    loft = cq.Workplane().polygon(16, 10).workplane(offset=4).circle(4)
    subject, exact = through_step(loft.workplane(offset=4).circle(2).loft())
    rising = [edge for edge in exact().Edges() if edge.BoundingBox().zlen > 80]
    nearest = max(rising, key=lambda edge: edge.Center().x - edge.Center().y)
    points = np.array([each.toTuple() for each in nearest.positions(np.linspace(0, 1, 60))])
    page = 100 + (points - subject.frame.centre) @ VIEWS["2"].axes[:2].T * 200 / subject.frame.side
    wanted = np.hstack([page[:-1], page[1:]])
    missing = [
        np.diff(matched(wanted, each[2].visible / 100, 0.5))[0]
        for each in (subject, without_tangents(subject))
    ]
    assert missing[0] < 0.5 < missing[1]


@pytest.mark.parametrize("free_form", [False, True])
@pytest.mark.parametrize("kind", ["box", "cylinder", "cone", "sphere", "torus", "vase"])
def test_a_surface_that_is_divided_into_faces_shows_no_seam(cq, kind, free_form):
    profile = (
        cq.Workplane("XZ").spline([(3, 0), (4, 3), (2, 7), (3, 10)]).lineTo(0, 10).lineTo(0, 0)
    )
    whole = {
        "box": lambda: cq.Solid.makeBox(8, 6, 4, (-4, -3, 0)),
        "cylinder": lambda: cq.Solid.makeCylinder(4, 6),
        "cone": lambda: cq.Solid.makeCone(4, 0, 9),
        "sphere": lambda: cq.Workplane().sphere(4).val(),
        "torus": lambda: cq.Solid.makeTorus(4, 1.5),
        "vase": lambda: profile.close().revolve(360, (0, 0), (0, 1)).val(),
    }[kind]()
    planes = [cq.Face.makePlane(40, 40, (0, 0, 0.7), normal) for normal in ((1, 2, 0), (0, 0, 1))]
    faces = whole.Shells()[0].split(*planes).Faces()
    assert len(faces) > len(whole.Faces())
    divided = cq.Solid.makeSolid(cq.Shell.makeShell(faces))
    subject = drawn(divided.toNURBS() if free_form else divided)
    for pose in POSES[1::3]:
        assert_alike(subject[pose], without_tangents(subject)[pose])
