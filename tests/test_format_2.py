"""What version 0.2.0 stored opens whole.

The archive holds what commit 7d497b6 wrote: a release of every task from `csg` and `csg:parts`,
one from the STEP files in `parts`, and in `answers.json` the first one's answers. It is never to
be made again.
"""

import json
import tarfile
from pathlib import Path

import pytest

import spare3d

TASK = "solid-generation"


@pytest.fixture(scope="module")
def stored_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("format-2")
    with tarfile.open(Path(__file__).with_name("format2.tar.xz")) as archive:
        archive.extractall(directory, filter="data")
    return directory


def test_a_release_from_csg_verifies_deeply(stored_directory):
    assert spare3d.Release(stored_directory / "csg").format == 2
    assert spare3d.verify(stored_directory / "csg", deep=True, jobs=1) == []


@pytest.mark.slow
def test_a_release_from_step_files_verifies_deeply(occt, stored_directory, tmp_path):
    release, solids = stored_directory / "step", stored_directory / "parts"
    assert spare3d.verify(release, deep=True, solids=solids, cache=tmp_path, jobs=1) == []


def test_its_answers_are_unchanged_and_score_perfectly(stored_directory):
    release = spare3d.Release(stored_directory / "csg")
    expected = json.loads((stored_directory / "answers.json").read_text())
    assert {q.id: q.answer for q in release.questions() if q.answer is not None} == expected
    scores = spare3d.score(release, expected)
    assert scores.pop(TASK)["solved"] == 1
    assert [metrics["accuracy"] for metrics in scores.values()] == [1] * 5


def test_its_solid_questions_reject_a_wrong_size(stored_directory):
    for sample in spare3d.dataset(stored_directory / "csg", TASK, "test", form="prompt"):
        assert spare3d.reward(sample, sample["answer"]) == 1
        box = {"kind": "box", "size": [sample["width"] + 1, sample["depth"], sample["height"]]}
        assert "Its overall size is" in spare3d.feedback(sample, {"base": box}).text
