"""Overall dimensions on sheets: their values, and where their text goes."""

import json
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spare3d
from spare3d.drawing.draw import Subject
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.views import fineness
from spare3d.outputs.figures.canvas import Canvas
from spare3d.outputs.figures.composite import _sheet
from spare3d.outputs.figures.projection import PROJECTIONS, THIRD_ANGLE, Arrangement
from spare3d.outputs.prompts import Manner, prompt_of
from spare3d.outputs.samples import Presenter
from spare3d.sources.extents import Extent
from tests.support import program_step

PIN = {
    "kind": "revolve",
    "profile": [
        [0, 0],
        {"at": [4, 0], "chamfer": 0.5},
        {"at": [4, 49.7], "chamfer": 0.5},
        [0, 49.7],
    ],
}
TAPER = {  # a rounded tip: its half depth is 10 - (1 / sin(45°) - 1) × 7.38
    "kind": "extrude",
    "height": 36,
    "profile": [[-10, 0], [10, 0], {"at": [0, 10], "round": 7.38}],
}
ROD = {"kind": "cylinder", "radius": 9.525 / 2, "height": 3660, "axis": "x"}
SHEET_CASES = [
    (PIN, ["Ø8", "Ø8", "49.7"]),
    (TAPER, ["20", "6.9431", "36"]),
    (ROD, ["3660", "Ø9.525", "Ø9.525"]),
    ({"kind": "box", "size": [6000, 50, 25.4]}, ["6000", "50", "25.4"]),
    ({"kind": "box", "size": [20, 20, 3000], "angle": 45}, ["28.284", "28.284", "3000"]),
    ({"kind": "sphere", "radius": 241.3}, ["Ø482.6"] * 3),
    ({"kind": "torus", "radius": 30, "tube_radius": 3.175}, ["Ø66.35", "Ø66.35", "6.35"]),
]


def get_sheet_labels(solid):
    return re.findall(r">([^<]+)</text>", spare3d.draw_sheet(solid).svg())[:3]


def get_question_labels(question):
    canvas = _sheet(question, prompt_of(question, Manner()).drawings, THIRD_ANGLE)
    return [words.words for words in canvas.lettering if re.fullmatch(r"[\d.-]+", words.words)]


def assert_label_is_true(label, length):
    """A range contains `length`, and a number is `length` rounded to its last digit."""
    if "-" in label:
        low, high = map(float, label.split("-"))
        assert low <= round(length, 9) <= high
    else:
        assert abs(float(label) - length) <= 0.5001 * 10 ** -len(label.partition(".")[2])


@pytest.mark.parametrize(("base", "expected"), SHEET_CASES)
def test_a_sheet_of_a_program_has_exact_dimensions(base, expected):
    assert get_sheet_labels({"base": base}) == expected


@pytest.mark.slow
def test_a_sheet_of_a_step_file_has_exact_dimensions(occt, tmp_path):
    for base, expected in SHEET_CASES:
        (path := tmp_path / "part.step").write_bytes(program_step(spare3d.Program.of(base=base)))
        assert get_sheet_labels(path) == expected


def test_a_sheet_of_a_cadquery_shape_has_exact_dimensions(occt):
    import cadquery as cq

    pin = cq.Workplane().circle(4).extrude(49.7).edges().chamfer(0.5)
    assert get_sheet_labels(pin) == ["Ø8", "Ø8", "49.7"]


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (13.88724, 13.88724, "13.887"),
        (111.125, 111.125, "111.125"),
        (25.39999999, 25.39999999, "25.4"),
        (123456.789123, 123456.789123, "123457"),
        (0.000123456, 0.000123456, "0.00012346"),
        (25.39, 25.42, "25.4"),
        (19.994, 20.003, "20"),
        (25.43, 25.47, "25.43-25.47"),
        (8.3, 10.7, "8-11"),
        (-0.01, 0.04, "0-0.04"),
    ],
)
def test_a_length_is_rounded_by_its_size_and_to_its_known_digits(low, high, expected):
    assert Extent(low, high).format_label() == expected


@given(st.floats(1e-3, 1e5), st.floats(1e-7, 0.5), st.floats(0, 1))
def test_a_label_is_true_of_every_length_in_its_range(low, relative_width, fraction):
    width = low * relative_width
    assert_label_is_true(Extent(low, low + width).format_label(), low + fraction * width)


def test_questions_on_a_program_have_exact_dimensions(monkeypatch):
    monkeypatch.setattr(
        Presenter, "__call__", lambda self, question, projection: {"question": question}
    )
    wheel = {"base": {"kind": "cylinder", "radius": 241.3, "height": 333.375, "axis": "y"}}
    for task in ("three-view-to-isometric", "missing-view"):
        question = spare3d.ask(wheel, task)[0]["question"]
        assert sorted(get_question_labels(question)) == ["333.375", "482.6", "482.6"]


@pytest.mark.slow
def test_questions_on_step_files_print_only_known_digits(step_release, step_folder):
    from spare3d.sources.exact import recipe_shape

    exact_count = label_count = 0
    for task in ("three-view-to-isometric", "pose-to-isometric"):
        for question in step_release.questions(task)[:5]:
            recipe = question.recipe
            content = (step_folder / recipe.file.name).read_bytes()
            box = recipe_shape(recipe, content, question.option).BoundingBox()
            lengths = np.array([box.xlen, box.ylen, box.zlen]) / recipe.file.scale
            stored = json.loads(question.truth["recipe"])
            del stored["file"]["bounds"]  # as in releases that were built without them
            older = replace(question, truth={**question.truth, "recipe": json.dumps(stored)})
            for label, length in zip(get_question_labels(older), lengths, strict=True):
                assert_label_is_true(label, length)
            for label, length in zip(get_question_labels(question), lengths, strict=True):
                assert_label_is_true(label, length)
                exact_count += label == Extent(length, length).format_label()
                label_count += 1
    assert exact_count >= 0.8 * label_count


SIDES = st.sampled_from([0.5, 2, 5, 12, 30, 100])
LABELS = st.sampled_from(["8", "Ø48.3", "Ø111.125", "123.45-123.55"])


@settings(max_examples=60)
@given(st.tuples(SIDES, SIDES), st.integers(0, 2), st.tuples(LABELS, LABELS, LABELS))
def test_no_line_or_text_crosses_a_dimensions_text(sides, long_axis, labels):
    box = {"kind": "box", "size": np.insert(np.array(sides, float), long_axis, 100).tolist()}
    subject = Subject(spare3d.Program.of(base=box).solid(fineness(200)))
    for projection, names in product(PROJECTIONS.values(), ("ftr", "ft", "fr", "tr")):
        canvas = Canvas(400, 374)
        arranged = Arrangement(projection, (0, 0, 400, 374), {v: subject[v] for v in names})
        arranged.draw(canvas, arranged.fullest, labels)
        ends = np.concatenate([stroke.segments for stroke in canvas.strokes]) / UNIT
        lows, highs = np.minimum(ends[:, :2], ends[:, 2:]), np.maximum(ends[:, :2], ends[:, 2:])
        assert (lows > 0).all() and (highs < (400, 374)).all()
        for words in canvas.lettering[-3:]:
            half_size = np.array([3.0 * len(words.words), 3.5])[:: 1 if words.upright else -1]
            center = np.array([words.x, words.y])
            low, high = center - half_size, center + half_size
            assert (low > 0).all() and (high < (400, 374)).all()
            assert not ((lows < high) & (highs > low)).all(axis=1).any()
            lows, highs = np.vstack([lows, low]), np.vstack([highs, high])
