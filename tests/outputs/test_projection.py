"""Sheets: of a question, and of a user's own solid."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spare3d
from spare3d.drawing.draw import Subject
from spare3d.drawing.views import fineness
from spare3d.outputs.figures.canvas import Canvas, box_around
from spare3d.outputs.figures.centres import round_axes
from spare3d.outputs.figures.composite import _sheet, composite
from spare3d.outputs.figures.projection import FIRST_ANGLE, PROJECTIONS, THIRD_ANGLE
from spare3d.outputs.own_sheet import round_scale
from spare3d.outputs.prompts import Manner, prompt_of
from spare3d.sources.containers import all_entries
from spare3d.sources.library import Library
from tests.support import assert_refused, program_step, run

HOLE = {"kind": "cylinder", "radius": 6, "height": 40, "centre": [20, 5, 0]}
PLATE = {
    "base": {"kind": "box", "size": [80, 50, 12.5]},
    "steps": [{"op": "difference", "primitive": HOLE}],
}
projections = pytest.mark.parametrize("projection", PROJECTIONS.values(), ids=PROJECTIONS)


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    folder, solids = tmp_path_factory.mktemp("sheets") / "r", ["csg", "csg:parts"]
    built = spare3d.build(folder, solids=solids, tasks="all", questions=10, points=9, jobs=1)
    return [q for q in built.styled("drafting") if hasattr(q.statement.answer, "request")]


def boxes(svg, name):
    """In mm on the paper."""
    paths = re.findall(rf'class="{name}" d="([^"]*)"', svg)
    points = [np.array(re.findall(r"[\d.]+", each), float).reshape(-1, 2) / 2 for each in paths]
    return [np.array([each.min(axis=0), each.max(axis=0)]) for each in points]


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]


@projections
def test_views_are_in_line_on_the_right_sides_and_true_to_the_stated_scale(projection):
    svg = spare3d.draw_sheet(PLATE, projection.name).svg()
    _, front, top, right = boxes(svg, "visible")
    np.testing.assert_allclose([top[:, 0], right[:, 1]], [front[:, 0], front[:, 1]], atol=0.02)
    is_third = projection is THIRD_ANGLE
    assert (top[1, 1] < front[0, 1]) == (right[0, 0] > front[1, 0]) == is_third
    assert (top[0, 1] > front[1, 1]) == (right[1, 0] < front[0, 0]) != is_third
    drawn, real = map(float, next(t for t in texts(svg) if t and ":" in t).split(":"))
    np.testing.assert_allclose(np.ptp(top, axis=0) * real / drawn, (80, 50), atol=0.03)
    assert texts(svg)[1:4] == ["80", "50", "12.5"]
    hole = boxes(svg, "centres")[1].mean(axis=0) - top.mean(axis=0)
    np.testing.assert_allclose(hole * real / drawn, (20, -5), atol=0.05)


def test_the_symbol_has_its_circles_beside_the_narrow_end_only_in_third_angle():
    for projection in (THIRD_ANGLE, FIRST_ANGLE):
        projection.symbol(canvas := Canvas(100, 100), 50, 50)
        cone, circle = (stroke.segments[:, :2] for stroke in canvas.strokes[:2])
        narrow, _, wide, _ = cone[np.argsort(np.abs(cone[:, 1] - 5000), kind="stable"), 0]
        middle = circle[:, 0].mean()
        assert (abs(narrow - middle) < abs(wide - middle)) == (projection is THIRD_ANGLE)


def test_a_step_file_is_dimensioned_in_its_own_millimetres(occt, tmp_path):
    rod = spare3d.Program.of(base={"kind": "cylinder", "radius": 279.4, "height": 31.8})
    (path := tmp_path / "disc.step").write_bytes(program_step(rod))
    found = texts(spare3d.draw_sheet(path).svg())
    assert found[1:4] == ["Ø558.8", "Ø558.8", "31.8"] and "disc" in found


def test_a_fillet_has_no_axis_and_the_end_of_a_slot_has():
    def axes(*corners):
        base = {"kind": "extrude", "height": 9, "profile": corners}
        return round_axes(Subject(spare3d.Program.of(base=base).solid(fineness(1024))))

    assert not axes([0, 0], [80, 0], {"at": [80, 40], "round": 9}, [0, 40])
    [axis] = axes([0, 0], {"centre": [60, 20], "radius": 20}, [0, 40])
    assert axis.along == 2 and np.ptp(axis.box, axis=0) == pytest.approx([58.8, 58.8, 13.2], 0.01)


def test_a_free_form_face_has_no_axis_but_that_of_its_round_rim(occt, tmp_path):
    import cadquery as cq

    plane = cq.Workplane().rect(50, 30).workplane(offset=18).ellipse(10, 16).workplane(offset=18)
    cq.exporters.export(plane.center(10, 0).circle(15).loft(), str(tmp_path / "loft.step"))
    library = Library(tmp_path / "loft.step", 1024)
    [model] = library.read(all_entries(library.root))
    assert len(round_axes(Subject(library.solid(model.recipe)))) == 1


@given(st.floats(1e-5, 1e5))
def test_a_round_scale_fits_and_nearly_fills(most):
    drawn, real = round_scale(most)
    assert 1 in (drawn, real) and 0.749 * most <= drawn / real <= most * (1 + 1e-12)


@projections
def test_a_questions_drawings_keep_apart_and_on_the_page(questions, projection):
    for question in questions:
        canvas = _sheet(question, prompt_of(question, Manner()).drawings, projection)
        drawn = [box_around([s.segments]) for s in canvas.strokes if s.name in ("visible", "ends")]
        solids = [box_around([s.segments]) for s in canvas.strokes if s.name == "visible"]
        marks = [
            box_around([s.segments]) for s in canvas.strokes if s.name in ("arrows", "dimension")
        ]
        corners = np.vstack(drawn + marks)
        assert (corners > 0).all() and (corners < (canvas.width, canvas.height - 26)).all()
        for i, one in enumerate(solids):
            assert all(((one[0] > o[1]) | (one[1] < o[0])).any() for o in solids[:i])
        assert (np.ptp(corners, axis=0) / (canvas.width, canvas.height - 26)).max() > 0.78


@projections
def test_no_option_is_told_by_its_crop_or_scale(questions, projection):
    """Under any order of the options, each lies in its cell as it would in any other."""
    for question in [q for q in questions if q.statement.options][::4]:
        seen = []
        for rotation in range(4):
            shown = prompt_of(question, Manner(), rotation).drawings
            strokes = _sheet(question, shown, projection).strokes
            lines, cells = (
                [s.segments for s in strokes if s.name == n] for n in ("visible", "cell")
            )
            place = [each.name for each in shown[-4:]].index("option_0")
            seen.append(np.vstack([lines[place] - np.tile(cells[place][0, :2], 2), *lines[4:]]))
        assert np.ptp(seen, axis=0).max() <= 1


def test_a_sheet_shows_nothing_of_what_is_true_or_withheld(questions):
    question, other = questions[:2]
    shown = prompt_of(question, Manner()).drawings
    guessed = replace(question, truth={**question.truth, "answer": (question.answer + 1) % 4})
    assert np.array_equal(*(composite(q, shown, THIRD_ANGLE) for q in (question, guessed)))
    blind = prompt_of(question, Manner(True, True, projection=THIRD_ANGLE))
    swapped = replace(question, given={**question.given, "front": other.given["front"]})
    assert np.array_equal(*(composite(q, blind.drawings, THIRD_ANGLE) for q in (question, swapped)))
    assert "projection" not in blind.text


def test_a_sheet_has_the_size_that_its_prompt_states(questions):
    for question in (q for q in questions if "width" in q.given):
        canvas = _sheet(question, prompt_of(question, Manner()).drawings, THIRD_ANGLE)
        assert [float(each.words) for each in canvas.lettering[:3]] == [*question.facts.values()][
            :3
        ]


def test_a_foil_has_its_thickness_and_a_wire_is_refused():
    foil = spare3d.draw_sheet({"base": {"kind": "box", "size": [1000, 600, 0.03]}})
    assert texts(foil.svg())[1:4] == ["1000", "600", "0.03"]
    with pytest.raises(spare3d.Spare3dError, match="too small to show"):
        spare3d.draw_sheet({"base": {"kind": "box", "size": [1000, 0.03, 0.03]}})


def test_a_title_stays_text():
    assert "<b>&amp; x" in texts(spare3d.draw_sheet(PLATE, title="<b>&amp;\x00\nx").svg())


@pytest.mark.slow
def test_draw_writes_a_sheet_in_three_forms(cairo, tmp_path):
    (path := tmp_path / "plate.json").write_text(spare3d.Program.of(**PLATE).model_dump_json())
    out = tmp_path / "out"
    assert run("draw", path, out, "--projection", "First angle").returncode == 0
    assert sorted(each.name for each in out.iterdir()) == ["sheet.pdf", "sheet.png", "sheet.svg"]
    assert {"plate", "First-angle"} <= {*texts((out / "sheet.svg").read_text())}
    assert (out / "sheet.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(spare3d.Spare3dError, match="--force"):
        spare3d.draw_files(path, out, sheet=True)
    spare3d.draw_files(path, out, force=True)
    assert (out / "sheet.pdf").exists()
    assert_refused(run("draw", path, tmp_path / "b", "--sheet", "--views", "f"), "its own views")
