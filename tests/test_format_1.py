"""What version 0.1.0 stored opens whole.

The archive holds what commit 0ae9080 wrote: a release from CSG with its audit and its notes, one
from the STEP files in `parts`, a challenge with its starter's submissions, and in `expected.json`
what that commit said of them. It is never to be made again.
"""

import json
import tarfile
from pathlib import Path

import pytest

import spare3d
from spare3d.outputs.exports import FORMATS
from spare3d.viewer.app import inspector, quiz_site
from spare3d.viewer.notes import Notes
from spare3d.viewer.study import Study


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def expected(stored):
    return json.loads((stored / "expected.json").read_text())


def test_a_release_from_csg_verifies_deeply(stored):
    assert spare3d.verify(stored / "csg", deep=True, jobs=1) == []


def test_a_release_from_step_files_verifies_deeply(occt, stored, tmp_path):
    found = spare3d.verify(stored / "step", deep=True, solids=stored / "parts", cache=tmp_path)
    assert found == []


def test_its_ids_answers_and_prompts_are_unchanged(stored, expected):
    release = spare3d.Release(stored / "csg")
    answers = {each.id: each.answer for each in release.questions() if each.answer is not None}
    assert answers == expected["answers"]
    for task, prompt in expected["prompts"].items():
        assert spare3d.dataset(release, task, "test", form="prompt")[0]["prompt"] == prompt


def test_its_truth_scores_perfectly(stored, expected):
    release = spare3d.Release(stored / "csg")
    drawn, clouds = (release.questions(task, "test") for task in release.tasks[3:])
    truth = expected["answers"] | {each.id: each.pixels("isometric") for each in drawn}
    scores = spare3d.score(release, truth | {each.id: each.points for each in clouds})
    names = ["accuracy"] * 3 + ["visible_f1", "f_score"]
    assert [each[name] for each, name in zip(scores.values(), names, strict=True)] == [1] * 5


@pytest.mark.parametrize("format", FORMATS)
def test_it_exports_in_every_format(stored, tmp_path, format):
    out = spare3d.export(stored / "csg", tmp_path / "out", format, jobs=1)
    assert any(path.stat().st_size > 1000 for path in out.rglob("*.*"))


def test_it_is_served_with_its_flags_and_an_unfinished_quiz(stored, expected):
    release = spare3d.Release(stored / "csg")
    notes = Notes(release, stored / "notes.sqlite")
    client = inspector(release, notes, release.library()).test_client()
    pages = [f"/questions/{n}0000001{part}" for n in range(1, 6) for part in ("", "/witnesses")]
    for page in ("/", "/charts", "/questions", "/report", *pages):
        assert client.get(page).status_code == 200, page
    assert "blind floor" in client.get("/").text
    assert "look again" in client.get("/questions/20000001").text
    report = spare3d.quiz_report(release, notes.path)
    assert report["participants"] == expected["report"]["participants"]
    for task, found in expected["report"]["tasks"].items():
        assert report["tasks"][task].items() >= found.items()
    quiz = quiz_site(Study(release, notes)).test_client()
    assert "Question 6 of 6" in quiz.get(f"/quiz/{expected['token']}").text


def test_a_challenge_scores_its_submissions_as_it_did(h5py, stored, expected, tmp_path):
    assert len(expected["scores"]) == 8
    for name, metrics in expected["scores"].items():
        [submission] = (stored / "submissions").glob(f"{name.partition('.')[0]}.*")
        found = spare3d.score_submission(stored / "challenge/private" / name, submission)
        assert found.items() >= metrics.items(), name
    spare3d.show_challenge(stored / "challenge", tmp_path / "sheet.svg", phase="final")
    assert "shape 0" in (tmp_path / "sheet.svg").read_text()


def test_the_stream_keeps_clear_of_the_files_that_it_holds_out(occt, stored):
    request = {"solids": stored / "parts", "all_in": "train", "jobs": 1}
    assert spare3d.stream("isometric-generation", **request)[0]["front"].any()
    with pytest.raises(spare3d.Spare3dError, match="no training solid: 6 held out"):
        spare3d.stream("isometric-generation", release=stored / "step", **request)
