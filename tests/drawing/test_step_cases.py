"""Real CAD's hard cases, built with cadquery and read back from STEP."""

import numpy as np
import pytest

from benchmarks.judges import agreement
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.views import PAPER_VIEWS, VIEWS, fineness
from spare3d.evaluation.verify.rays import ray_cast
from spare3d.primitives.manifolds import to_manifold
from spare3d.primitives.solid import Solid
from spare3d.sources.library import Library
from spare3d.sources.recipe import Recipe
from tests.drawing.expect import arc, assert_alike, assert_shows, outline_is_closed, path, rectangle
from tests.support import sampled


@pytest.fixture
def cq(occt):
    import cadquery

    return cadquery


def through_step(*shapes):
    """The subject that a STEP file of these shapes gives, and that file's exact shape."""
    import cadquery as cq

    from spare3d.step.brep import file_shape, step_bytes
    from spare3d.step.tessellation import tessellate

    parts = [shape.val() if isinstance(shape, cq.Workplane) else shape for shape in shapes]
    content = step_bytes(cq.Compound.makeCompound(parts))
    mesh, facts = tessellate(content, fineness(200), 10**6)
    subject = Subject(Solid(to_manifold(mesh), fineness(200) * 100))
    return subject, lambda: file_shape(content, facts["centre"], facts["scale"])


def drawn(*shapes):
    return through_step(*shapes)[0]


def assert_rays_agree(subject, views=("f", "t", "2", "7")):
    rng = np.random.default_rng(0)
    agrees = np.concatenate([ray_cast(subject, VIEWS[view], 4, rng)[2] for view in views])
    assert agrees.mean() >= 0.997


def test_overlapping_bodies_are_drawn_as_their_union(cq):
    subject = drawn(cq.Workplane().box(10, 4, 4), cq.Workplane().box(4, 4, 10))
    arm = [(2, 2), (5, 2), (5, -2), (2, -2), (2, -5), (-2, -5)]
    assert_shows(subject["f"], 10, [path(*arm, *(-np.array(arm)), arm[0])])


def test_touching_bodies_show_no_line_between_them(cq):
    subject = drawn(*(cq.Workplane().box(5, 6, 4).translate((x, 0, 0)) for x in (-2.5, 2.5)))
    assert_shows(subject["f"], 10, [rectangle(-5, -2, 5, 2)])


def test_a_pin_that_fills_its_hole_leaves_no_trace(cq):
    pin = cq.Workplane().cylinder(4, 2).rotate((0, 0, 0), (0, 0, 1), 17)
    subject = drawn(cq.Workplane().box(10, 8, 4).faces(">Z").workplane().hole(4), pin)
    assert_shows(subject["t"], 10, [rectangle(-5, -4, 5, 4)])
    assert_shows(subject["f"], 10, [rectangle(-5, -2, 5, 2)])


def test_a_cut_through_a_spheres_seam(cq):
    subject = drawn(
        cq.Workplane().sphere(5).cut(cq.Workplane().box(4, 12, 12).translate((5, 0, 0)))
    )
    rim = np.degrees(np.arccos(3 / 5))
    assert_shows(subject["r"], 10, [arc(0, 0, 5), arc(0, 0, 4)])
    assert_shows(
        subject["f"], 10, [arc(0, 0, 5, rim, 360 - rim), path((3, -4), (3, 4))], middle=(-1, 0)
    )


def test_a_cut_through_a_cylinders_seam(cq):
    subject = drawn(
        cq.Workplane().cylinder(10, 5).cut(cq.Workplane().box(4, 12, 2).translate((5, 0, 0)))
    )
    assert_shows(subject["r"], 10, [rectangle(-5, -5, 5, 5), rectangle(-4, -1, 4, 1)])


def test_a_cones_outline_runs_to_its_apex(cq):
    subject = drawn(cq.Solid.makeCone(4, 0, 10))
    assert_shows(subject["r"], 10, [path((-4, -5), (4, -5), (0, 5), (-4, -5))])
    assert_shows(subject["t"], 10, [arc(0, 0, 4)])


def test_a_torus_has_no_seam(cq):
    assert_shows(drawn(cq.Solid.makeTorus(4, 1))["t"], 10, [arc(0, 0, 5), arc(0, 0, 3)])


def test_a_fillet_draws_no_line_and_a_chamfer_does(cq):
    block = cq.Workplane().box(10, 6, 4).edges("|Y and >Z and >X").fillet(2)
    subject = drawn(block.edges("|Y and >Z and <X").chamfer(1))
    assert_shows(subject["t"], 10, [rectangle(-5, -3, 5, 3), path((-4, -3), (-4, 3))])


def test_a_block_rounded_all_over_is_only_its_outline(cq):
    subject = drawn(cq.Workplane().box(10, 8, 6).edges().fillet(1))
    corners = [
        arc(x, y, 1, a, a + 90) for x, y, a in ((4, 2, 0), (-4, 2, 90), (-4, -2, 180), (4, -2, 270))
    ]
    sides = [path(corners[i - 1][-1, 2:], corners[i][0, :2]) for i in range(4)]
    assert_shows(subject["f"], 10, corners + sides)


@pytest.mark.parametrize("degrees", [2, 3, 5])
def test_a_crease_of_a_few_degrees_draws_a_line(cq, degrees):
    drop = 4 * np.tan(np.radians(degrees))
    side = cq.Workplane("XZ").polyline([(-5, 0), (5, 0), (5, 3 - drop), (1, 3), (-5, 3)]).close()
    subject = drawn(side.extrude(3, both=True))
    assert_shows(subject["t"], 10, [rectangle(-5, -3, 5, 3), path((1, -3), (1, 3))])


def test_a_thin_sheet(cq):
    subject = drawn(cq.Workplane().box(10, 8, 0.01).faces(">Z").workplane().hole(3))
    assert_shows(subject["t"], 10, [rectangle(-5, -4, 5, 4), arc(0, 0, 1.5)])
    assert_shows(subject["f"], 10, [path((-5, 0), (5, 0))])


def test_a_thin_curved_wall_does_not_show_through_itself(cq):
    subject = drawn(cq.Workplane().circle(5).circle(4.98).extrude(6))
    assert_shows(subject["f"], 10, [rectangle(-5, -3, 5, 3)], reach=0.5)
    assert_rays_agree(subject)


def test_a_free_form_face_has_the_outline_of_its_spline(cq):
    heights = np.linspace(0, 10, 21)
    profile = list(zip(3 + np.sin(heights * 0.8), heights, strict=True))
    vase = (
        cq.Workplane("XZ")
        .spline(profile)
        .lineTo(0, 10)
        .lineTo(0, 0)
        .close()
        .revolve(360, (0, 0), (0, 1))
    )
    subject, fine = drawn(vase.val().toNURBS()), np.linspace(0, 10, 200)
    right = np.column_stack([3 + np.sin(fine * 0.8), fine])
    assert_shows(
        subject["f"], 10, [path(*right, *(right[::-1] * (-1, 1)), right[0])], middle=(0, 5)
    )


def helical(cq, section, pitch, height):
    return section(cq.Workplane("XZ").center(4, 0)).sweep(
        cq.Wire.makeHelix(pitch, height, 4), isFrenet=True
    )


def test_a_spring_from_its_end_is_a_ring(cq):
    subject = drawn(helical(cq, lambda plane: plane.circle(0.5), 2.5, 7.5))
    ring = [arc(0, 0, 4.5), arc(0, 0, 3.5), path((3.5, 0), (4.5, 0))]
    assert_shows(subject["t"], 9, ring, reach=0.6)
    assert_rays_agree(subject)


def test_a_thread_agrees_with_both_judges(cq):
    from spare3d.drawing.exact import exact_pieces

    tooth = [(-0.3, -0.7), (0.8, -0.1), (0.8, 0.1), (-0.3, 0.7)]
    ridge = helical(cq, lambda plane: plane.polyline(tooth).close(), 2, 4)
    subject, shape = through_step(
        cq.Workplane().workplane(offset=-2).circle(4).extrude(8).union(ridge)
    )
    assert subject.solid.shells == 1
    assert_rays_agree(subject)
    exact = Drawing.of(exact_pieces(shape().wrapped, VIEWS["2"], subject.frame, 0.05))
    assert agreement(subject[2], exact).both > 0.97


@pytest.mark.parametrize(
    ("scale", "shift"),
    [(0.01, 0), (5000, 0), (1, 1e6), (25.4, -300)],
    ids=["0.1 mm", "50 m", "far", "inches"],
)
def test_size_and_place_change_no_drawing(cq, scale, shift):
    part = (
        cq.Workplane()
        .box(10, 6, 4)
        .edges("|Z and >X")
        .fillet(2)
        .faces(">Z")
        .workplane()
        .center(-2, 1)
        .hole(2)
    )
    usual, other = drawn(part), drawn(part.val().scale(scale).translate((shift, 2 * shift, shift)))
    for view in PAPER_VIEWS:
        assert_alike(usual[view], other[view])


def test_a_shell_that_closes_is_a_solid(cq):
    assert_shows(drawn(cq.Workplane().box(10, 6, 4).shells())["f"], 10, [rectangle(-5, -2, 5, 2)])


def test_loose_faces_that_close_are_a_solid(cq):
    faces = [face.copy() for face in cq.Workplane().box(10, 6, 4).val().Faces()]
    assert_shows(drawn(*faces)["f"], 10, [rectangle(-5, -2, 5, 2)])


def test_a_sealed_void_is_drawn_hidden(cq):
    subject = drawn(cq.Workplane().box(10, 6, 4).cut(cq.Workplane().sphere(1)))
    assert_shows(subject["f"], 10, [rectangle(-5, -2, 5, 2)], [arc(0, 0, 1)])


@pytest.mark.slow
def test_the_exact_engine_agrees_on_random_solids(occt):
    from spare3d.sources.exact import recipe_pieces

    scores = []
    for program, solid in map(sampled, range(8)):
        subject = Subject(solid)
        exact = recipe_pieces(Recipe(program=program), None, PAPER_VIEWS, subject.frame, 0.05)
        for view, pieces in zip(PAPER_VIEWS, exact, strict=True):
            scores.append(agreement(subject[view], Drawing.of(pieces)).both)
    assert np.mean(scores) >= 0.995


def test_a_step_made_of_two_fillets_draws_the_line_where_it_stands_upright(cq):
    bend = 0.5**0.5
    side = cq.Workplane("XZ").moveTo(-5, 0).lineTo(5, 0).lineTo(5, 1).lineTo(2, 1)
    side = side.threePointArc((2 - bend, 2 - bend), (1, 2)).threePointArc((bend, 2 + bend), (0, 3))
    subject = drawn(side.lineTo(-5, 3).close().extrude(3, both=True))
    assert_shows(subject["t"], 10, [rectangle(-5, -3, 5, 3), path((1, -3), (1, 3))])


def test_a_mouldings_parting_line_is_its_visible_outline(cq):
    half = (
        cq.Workplane().sketch().rect(10, 6).vertices().fillet(2).finalize().extrude(0.6, taper=1.5)
    )
    top = half.faces(">Z").edges().fillet(0.3)
    drawing = drawn(top.union(top.mirror("XY")))["t"]
    assert np.linalg.norm(drawing.hidden[:, :2] - drawing.hidden[:, 2:], axis=1).sum() < 100
    assert len(drawing.visible) > 12


@pytest.mark.slow
def test_every_real_parts_outline_is_closed(corpus):
    from benchmarks.common import step_specimens

    library = Library(corpus / "abc.7z", 200)
    for name, recipe, _ in step_specimens(library)[0]:
        assert outline_is_closed(Subject(library.solid(recipe))), name
