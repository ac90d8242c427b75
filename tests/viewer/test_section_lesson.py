import numpy as np
import pytest

from spare3d.drawing.matching import unmatched
from spare3d.drawing.polylines import UNIT
from spare3d.viewer.app import quiz_site
from spare3d.viewer.board import board
from spare3d.viewer.look import Look
from spare3d.viewer.notes import Notes
from spare3d.viewer.section_lesson import draw_section_steps, has_slanted_plane
from spare3d.viewer.study import Study
from tests.viewer.test_quiz import enrolled, take


@pytest.fixture
def section_notes(section_release, tmp_path):
    return Notes(section_release, tmp_path / "sections.sqlite")


def test_a_slanted_plane_is_recognized_from_the_drawings(section_release):
    for question in section_release.questions():
        assert has_slanted_plane(question) == (question.given["plane"] == "slanted")


def test_the_example_is_a_straight_cut_even_if_a_slanted_one_is_simpler(
    section_release, section_notes
):
    train_questions = section_release.questions("section", "train")
    for practice_count in range(len(train_questions)):
        study = Study(section_release, section_notes, practice_count, 1)
        practiced = {step.id for step in study.steps(study.enrol("Ada", False))}
        planes = {q.given["plane"] for q in train_questions if q.digits not in practiced}
        expected = "square" if "square" in planes else "slanted"
        assert study.example("section").given["plane"] == expected


@pytest.mark.parametrize("style", ["paper", "drafting"])
def test_a_section_quiz_explains_the_cut_and_shows_no_poses(section_release, section_notes, style):
    client = quiz_site(Study(section_release, section_notes, 1, 1, Look(style))).test_client()
    url = enrolled(client)
    pages = [client.get("/").text, *take(client, url, 2)]
    assert "sliced the solid in two" in pages[1] and "Cut open" in pages[1]
    assert not any("pose" in page.lower() or "chain line" in page for page in pages)


def test_other_tasks_keep_the_poses_and_get_no_section_lesson(quiz, release):
    assert "Eight poses" in quiz.get("/").text
    assert "Cut open" not in quiz.get(enrolled(quiz)).text
    assert board(release["10000000"], Look()).givens[1].label == "Pose 2"


def test_the_hatched_face_of_the_opened_solid_lies_on_its_visible_edges():
    _, cut_open, section = draw_section_steps()
    assert len(cut_open.cut) == len(section.cut) == 10
    stray = unmatched(cut_open.cut / UNIT, cut_open.visible / UNIT, 0.5)
    assert np.size(stray) == 0
