"""The questions that `results` returns are complete."""

import numpy as np
import pytest

import spare3d
from spare3d.evaluation.score.table import result_row
from spare3d.outputs.release.files import ShardFile
from spare3d.tasks import PAPER_TASKS

TASK_NAMES = [task.statement.name for task in PAPER_TASKS]
ATTRIBUTES = (
    *("id", "digits", "task", "split", "family", "names", "style", "size", "answer", "difficulty"),
    *("witnesses", "pose", "poses", "source", "primitives", "frame", "recipe"),
)


def get_results(release, task):
    question = release.questions(task, "train")[0]
    predictions = {
        "isometric-generation": np.full((200, 200, 3), 255, np.uint8),
        "point-cloud-generation": np.zeros((1, 3)),
    }
    return spare3d.results(release, {question.id: predictions.get(task, "A")}, split="train")


@pytest.mark.parametrize("task", TASK_NAMES)
def test_every_documented_attribute_equals_the_stored_one(release, task):
    results = get_results(release, task)
    for result in (results[0], results[26], results[-1]):  # in three row groups of two files
        actual, expected = result.question, release[result.question.id]
        for attribute in ATTRIBUTES:
            assert getattr(actual, attribute) == getattr(expected, attribute), attribute
        assert (list(actual.given), list(actual.truth)) == (
            list(expected.given),
            list(expected.truth),
        )
        assert np.array_equal(actual.points, expected.points)
        for name in expected.names:
            assert (actual.png(name), actual.svg(name)) == (expected.png(name), expected.svg(name))
            assert np.array_equal(actual.pixels(name), expected.pixels(name))
        assert actual.styled("drafting", 256).pixels("front").shape == (256, 256, 3)


@pytest.mark.parametrize("task", TASK_NAMES)
def test_listing_results_reads_no_drawing_or_point_cloud(release, task, monkeypatch):
    results = get_results(release, task)
    monkeypatch.setattr(ShardFile, "question", lambda *_: pytest.fail("read a whole row"))
    assert len([result_row("run", result) for result in results]) == 32


def test_an_integer_reply_is_returned_as_it_was_given(release):
    question = release.questions(TASK_NAMES[0], "test")[0]
    assert spare3d.results(release, {question.id: 2})[0].reply == 2
