import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spare3d.drawing.compare import difference
from spare3d.drawing.picture import StoredPicture
from spare3d.drawing.svg import svg
from spare3d.drawing.views import PAPER_VIEWS, VIEWS
from spare3d.outputs.figures.cloud import cloud_figure
from spare3d.outputs.figures.figure import RIGHT, Figure, text
from spare3d.outputs.figures.layout import given_tiles, option_tiles, question_figure
from spare3d.outputs.figures.poses import angles, orbit, pose_words, poses_figure
from spare3d.tasks import PAPER_TASKS
from spare3d.tasks.counterexamples import draw_witness_views

TASKS = [task.statement.name for task in PAPER_TASKS]
CHOICE_TASKS = TASKS[:3]


def elements(markup, tag):
    return list(ElementTree.fromstring(markup).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def lines(item, name):
    return elements(item.svg(name), "path")[1].get("d")


@pytest.mark.parametrize("task", TASKS)
def test_a_question_shows_all_its_drawings_in_a_notebook(release, task):
    item = release.questions(task)[0]
    shown = [path.get("d") for path in elements(item._repr_svg_(), "path")]
    assert all(lines(item, name) in shown for name in item.names)


def test_top_is_over_front_and_right_is_beside_it(release):
    item = release.questions()[0]
    top, _, front, right = given_tiles(item)
    for panel, name in ((top, "top"), (front, "front"), (right, "right")):
        assert panel.label == name.title()
        assert lines(item, name) in panel.figure.markup


@pytest.mark.parametrize("task", CHOICE_TASKS)
def test_an_open_question_looks_the_same_whatever_its_answer(release, task):
    item = release.questions(task)[0]
    other = replace(item, truth=item.truth | {"answer": (item.answer + 1) % 4, "witnesses": []})
    assert question_figure(item, answer=False) == question_figure(other, answer=False)
    assert question_figure(item) != question_figure(other)


def test_the_right_option_is_the_green_one(release):
    for item in release.questions("three-view-to-isometric", "test"):
        frames = [r for r in elements(item._repr_svg_(), "rect") if r.get("fill") == "none"]
        assert [frame.get("stroke") for frame in frames].index(RIGHT) == 4 + item.answer


def test_an_open_drawing_task_leaves_out_its_target(release):
    item = release.questions("isometric-generation")[0]
    assert lines(item, "isometric") not in question_figure(item, answer=False).markup


@pytest.mark.parametrize("task", CHOICE_TASKS)
def test_each_witness_is_marked_once(release, task):
    for item in release.questions(task)[:10]:
        panels = given_tiles(item, True) + option_tiles(item, True)
        assert sum(panel.figure.markup.count('class="witness"') for panel in panels) == 3


@pytest.mark.parametrize("task", CHOICE_TASKS)
def test_a_witness_is_shown_with_the_two_drawings_that_it_measured(release, task):
    for item in release.questions(task)[:12]:
        for witness in item.witnesses:
            true, implied = draw_witness_views(item, witness, release.library())
            length, hidden, in_true = difference(true.trace, implied.trace)
            assert (length, hidden) == (witness.length, witness.hidden)
            assert in_true == (witness.drawn_in == "answer")


def test_only_the_lines_of_a_stored_svg_are_shown(release):
    item = release.questions()[0]
    stored = svg(item.drawing("top"), 200).replace("</svg>", "<script>x()</script></svg>")
    assert (
        "script"
        not in replace(item, given=item.given | {"top": StoredPicture(b"", stored)})._repr_svg_()
    )


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1))
def test_words_stay_text(words):
    assert elements(Figure(9, 9, text(words, 0, 0, 9)).svg(), "text")[0].text == words


@pytest.mark.parametrize("name", PAPER_VIEWS)
def test_each_standard_view_is_on_the_orbit(name):
    assert orbit(*angles(VIEWS[name])).axes == pytest.approx(VIEWS[name].axes, abs=1e-12)


def test_poses_are_pictured_where_the_conventions_put_them():
    labels = elements(poses_figure().svg(), "text")
    x, y = ({label.text: float(label.get(axis)) for label in labels} for axis in "xy")
    assert all(y[str(pose)] < y[str(pose + 4)] for pose in (1, 2, 3, 4))
    assert x["1"] < x["4"] < x["F"] < x["R"] < x["2"] < x["3"]
    assert [pose_words(2), pose_words(8)] == ["above, front right", "below, back left"]


@given(st.integers(1, 300), st.floats(-180, 180), st.floats(-90, 90))
def test_a_cloud_shows_every_point(count, azimuth, elevation):
    points = np.random.default_rng(count).uniform(-0.5, 0.5, (count, 3))
    assert cloud_figure(points, orbit(azimuth, elevation)).markup.count("M") == count


def test_a_cloud_lies_where_the_drawing_does():
    markup = cloud_figure(np.array([[0.425, 0, 0.17]]), VIEWS["f"]).markup
    assert re.findall(r"M([\d. ]+)h", markup) == ["150.0 80.0"]
