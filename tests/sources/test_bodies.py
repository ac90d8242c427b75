"""A file's solid is all of its visible bodies, or the file is skipped."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spare3d.errors import Rejected
from spare3d.primitives.manifolds import to_manifold
from spare3d.step.text import Entities

CUBE, BALL = 1000, 4 / 3 * np.pi * 27


@pytest.fixture(scope="module")
def cq(occt):
    import cadquery

    return cadquery


def step_of(*shapes):
    import cadquery as cq

    from spare3d.step.brep import step_bytes

    return step_bytes(cq.Compound.makeCompound([each.val() for each in shapes]))


def volume(content):
    from spare3d.step.tessellation import tessellate

    mesh, facts = tessellate(content, 0.001, 10**6)
    return pytest.approx(to_manifold(mesh).volume() / facts["scale"] ** 3, rel=0.01)


def appended(content, *entities):
    head, _, tail = content.rpartition(b"ENDSEC;")
    return head + "\n".join(entities).encode() + b"\nENDSEC;" + tail


def first(content, kind):
    return min(Entities(content).of_kind(kind))


@pytest.fixture(scope="module")
def pair(cq):
    """A cube, and apart from it a ball."""
    return step_of(cq.Workplane().box(10, 10, 10), cq.Workplane().sphere(3).translate((20, 0, 0)))


DAMAGE = {
    "a face is missing": (rb"(CLOSED_SHELL\('',\()#\d+,", rb"\1"),
    "a face is unknown": (rb"(CLOSED_SHELL\('',\()#\d+,", rb"\1#99999,"),
    "a vertex is gone": (rb"#\d+ = VERTEX_POINT[^;]*;", b""),
    "the shell is gone": (rb"#\d+ = CLOSED_SHELL[^;]*;", b""),
    "the solid is gone": (rb"#\d+ = MANIFOLD_SOLID_BREP[^;]*;", b""),
}


@pytest.mark.parametrize("with_a_sheet", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_what_is_left_beside_a_broken_body_is_not_the_files_solid(cq, damage, with_a_sheet):
    cube, ball = cq.Workplane().box(10, 10, 10), cq.Workplane().sphere(3).translate((20, 0, 0))
    content = step_of(cube, ball, *[cq.Workplane(obj=cq.Face.makePlane(5, 5))] * with_a_sheet)
    assert volume(content) == CUBE + BALL
    with pytest.raises(Rejected, match=r"a body is damaged|surface does not close"):
        volume(re.sub(*DAMAGE[damage], content, count=1))


def test_a_body_whose_faces_share_no_edge_is_mended(pair):
    entities = Entities(pair)
    number, use = next(iter(entities.of_kind("ORIENTED_EDGE").items()))
    edge = entities[use.references[0]]
    own = entities.add("EDGE_CURVE", *(f"#{n}" for n in edge.references), ".T.")
    entities.replace(number, "ORIENTED_EDGE", "*", "*", f"#{own}", ".T." if use.flag else ".F.")
    assert volume(entities.text()) == CUBE + BALL


MARKS = {
    "style": ["#9001=STYLED_ITEM('a; #1',(#9003),#{solid});"],
    "overriding style": ["#9001=OVER_RIDING_STYLED_ITEM('',(#9003),#{solid},#9004);"],
    "layer": ["#9001 = PRESENTATION_LAYER_ASSIGNMENT('it''s','', /* #2 */\r\n(#{solid}));"],
    "layer of styles": [
        "#9001=PRESENTATION_LAYER_ASSIGNMENT('','',(#9002));",
        "#9002=STYLED_ITEM('',(#9003),#{solid});",
    ],
}
STYLE = "#9003=PRESENTATION_STYLE_ASSIGNMENT((NULL_STYLE(.NULL.)));"


@pytest.mark.parametrize("mark", MARKS)
def test_a_body_that_is_marked_invisible_is_left_out(pair, mark):
    solid = first(pair, "MANIFOLD_SOLID_BREP")
    styled = [line.format(solid=solid) for line in MARKS[mark]]
    styled += [STYLE, f"#9004=STYLED_ITEM('',(#9003),#{solid});"]
    assert volume(appended(pair, *styled, "/* #9000=INVISIBILITY((#9001)); */")) == CUBE + BALL
    assert volume(appended(pair, *styled, "#9000=INVISIBILITY((#9001));")) == BALL


def test_one_invisible_placement_leaves_the_others(cq):
    from spare3d.step.brep import step_bytes

    cube = cq.Solid.makeBox(10, 10, 10)
    content = step_bytes(cq.Compound.makeCompound([cube.moved(x=20 * i + 1) for i in range(3)]))
    solid, entities = first(content, "MANIFOLD_SOLID_BREP"), Entities(content)
    relation, shape = entities[first(content, "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION")].references
    context = entities[first(content, "ADVANCED_BREP_SHAPE_REPRESENTATION")].references[-1]
    common = "#9000=INVISIBILITY((#9001));", STYLE, f"#9004=STYLED_ITEM('',(#9003),#{solid});"
    by_style = (
        f"#9001=OVER_RIDING_STYLED_ITEM('',(#9005),#{solid},#9004);",
        "#9005=PRESENTATION_STYLE_BY_CONTEXT((NULL_STYLE(.NULL.)),#9006);",
        f"#9006=SHAPE_REPRESENTATION('',(#{first(content, 'AXIS2_PLACEMENT_3D')}),#{context});",
        f"#9007=SHAPE_DEFINITION_REPRESENTATION(#{shape},#9006);",
    )
    kind = "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM"
    by_path = (f"#9001={kind}('',(#9003),#{solid},#9004,(#{relation}));",)
    for marks in (by_style, by_path):
        assert volume(appended(content, *common, *marks)) == 2 * CUBE


def test_a_file_with_nothing_visible_says_so(cq):
    content = step_of(cq.Workplane().box(1, 2, 3))
    mark = f"#9000=INVISIBILITY((#{first(content, 'ADVANCED_BREP_SHAPE_REPRESENTATION')}));"
    with pytest.raises(Rejected, match="only invisible bodies"):
        volume(appended(content, mark))


def test_a_tessellation_beside_the_exact_body_is_ignored(cq, tmp_path):
    from OCP.Interface import Interface_Static
    from OCP.STEPControl import STEPControl_Writer

    from spare3d.step.reading import read_bodies, transferred

    block = cq.Workplane().box(10, 10, 10)
    block.val().mesh(0.1)
    STEPControl_Writer()
    schema = Interface_Static.CVal_s("write.step.schema")
    try:
        Interface_Static.SetCVal_s("write.step.schema", "AP242DIS")
        Interface_Static.SetIVal_s("write.step.tessellated", 1)
        content = step_of(block)
    finally:
        Interface_Static.SetCVal_s("write.step.schema", schema)
        Interface_Static.SetIVal_s("write.step.tessellated", 2)
    # With no link to the exact faces, as some exporters write it.
    content = re.sub(rb"(TESSELLATED_SOLID\('',\([^)]*\),\s*)#\d+", rb"\1$", content)
    assert b"TESSELLATED_SOLID" in content
    assert len(cq.Shape.cast(transferred(content, True, None, True).OneShape()).Solids()) == 2
    assert len(read_bodies(content)) == 1
    assert volume(content) == CUBE


def test_bodies_that_occt_fuses_to_nothing_are_joined_as_meshes(cq, monkeypatch):
    from spare3d.step import tessellation

    monkeypatch.setattr(tessellation, "fused", lambda bodies: bodies[:1])
    cubes = [cq.Workplane().box(10, 10, 10).translate((x, 0, 0)) for x in (0, 5)]
    assert volume(step_of(*cubes)) == 1.5 * CUBE


@pytest.mark.parametrize("rising", [1, -1])
@pytest.mark.parametrize("reach", [14, 6], ids=["apple", "lemon"])
def test_a_revolved_arc_is_only_the_surface_that_was_meant(cq, reach, rising):
    arc = cq.Workplane("XZ").moveTo(0, -9 * rising).threePointArc((reach, 0), (0, 9 * rising))
    spindle = arc.close().revolve(360, (0, 0), (0, 1))
    notch = cq.Workplane().box(2, 2, 2).translate((0, reach, 0))
    void = cq.Workplane().box(30, 30, 20).cut(spindle)
    bore = cq.Workplane().box(2, 20, 2).translate((0, 13, 0))
    for shape in (spindle, spindle.cut(notch), void, void.cut(bore)):
        assert volume(step_of(shape)) == shape.val().Volume()


@pytest.mark.parametrize(("outer", "expected"), [("T", 9128), ("F", 1233)])
def test_a_degenerate_torus_is_the_part_that_it_selects(cq, outer, expected):
    arc = cq.Workplane("XZ").moveTo(0, -9.165).threePointArc((14, 0), (0, 9.165))
    entities = Entities(content := step_of(arc.close().revolve(360, (0, 0), (0, 1))))
    attributes = f"#{first(content, 'AXIS2_PLACEMENT_3D')}", "4.", "10.", f".{outer}."
    entities.replace(
        first(content, "SURFACE_OF_REVOLUTION"), "DEGENERATE_TOROIDAL_SURFACE", *attributes
    )
    assert volume(entities.text()) == expected


NOISE = st.text("#=;()/*' \n12A", max_size=12)


@given(st.lists(st.tuples(NOISE, NOISE, st.lists(st.integers(1, 99), max_size=3)), max_size=6))
def test_strings_and_comments_hide_no_entity_and_make_none(rows):
    def line(number, name, comment, references):
        name, comment = name.replace("'", "''"), comment.replace("*/", "")
        listed = ",".join(f"#{n}" for n in references)
        return f"/* {comment.replace('*/', '')} */#{number} =THING ('{name}',({listed}));\n"

    text = "".join(line(number, *row) for number, row in enumerate(rows, 1)).encode()
    entities = Entities(text)
    assert [each.references for each in entities.of_kind("THING").values()] == [r[2] for r in rows]
    assert entities.text() == text


@pytest.mark.slow
def test_the_real_assemblies_that_broke_the_reader_are_drawn(corpus, tmp_path):
    from spare3d.sources.containers import all_entries
    from spare3d.sources.library import Library

    listed = [
        e for e in all_entries(corpus / "parts.7z") if re.search("no_sign|motorPlate", e.name)
    ]
    models = Library(corpus / "parts.7z", 200, tmp_path).read(listed)
    assert sorted((model.skipped, model.bodies) for model in models) == [("", 1), ("", 4)]
