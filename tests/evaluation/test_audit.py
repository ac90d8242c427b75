"""The audit must catch a planted leak of each kind, and cry wolf at none."""

import json
import shutil

import numpy as np
import pytest

import spare3d
from spare3d.drawing.drawing import Drawing
from spare3d.errors import Spare3dError
from spare3d.evaluation.audit import audit, ceiling, measure
from spare3d.evaluation.audit.features import Features, read_features
from spare3d.evaluation.audit.probes import PROBES
from tests.evaluation.planting import copy, planted, put
from tests.support import run

pytestmark = pytest.mark.slow

THREE, TO_ISO = "three-view-to-isometric", "pose-to-isometric"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit") / "release"
    return spare3d.build(folder, questions=120, tasks=[THREE, TO_ISO], profile="hard", jobs=1)


def accuracy(release, task, name):
    seen = Features.joined(map(read_features, release.questions(task).files))
    return measure(next(probe for probe in PROBES if probe.name == name), seen)["accuracy"]


def strokes(count, dx=150, dy=0):
    return Drawing.of(
        np.array([(20, 20 + 4 * i, 0, 20 + dx, 20 + 4 * i + dy, 0, 0) for i in range(count)], float)
    )


def answer(row):
    return f"option_{row['answer']}"


def others_alike(row):
    distractors = [f"option_{i}" for i in range(4) if i != row["answer"]]
    for name in distractors[1:]:
        copy(row, distractors[0], row, name)


def answer_in_the_middle(row):
    for rank, i in enumerate(i for i in range(4) if i != row["answer"]):
        line = np.array([(20, 30 + 60 * rank, 0, 180, 30 + 60 * rank, 0, 0)], float)
        put(row, f"option_{i}", Drawing.of(line))
    put(row, answer(row), strokes(1, dx=3))


def counted_in_the_front_view(row):
    """Nothing tells the options apart but how they compare with the front view."""
    many = int(row["id"][:8]) % 2
    put(row, "front", strokes(30 if many else 2))
    for i, count in enumerate(
        np.roll([3, 10, 17, 24] if not many else [24, 17, 10, 3], row["answer"])
    ):
        put(row, f"option_{i}", strokes(count))


LEAKS = {
    "answer position": lambda row: row.update(answer=2),
    "what is asked": lambda row: row.update(answer=row["pose"] % 4),
    "id": lambda row: row.update(answer=int(row["id"][:8]) % 4),
    "file sizes": lambda row: row.update(
        {f"{answer(row)}_svg": row[f"{answer(row)}_svg"] + " " * 9}
    ),
    "ink grid": lambda row: put(row, answer(row), strokes(3)),
    "odd one out": others_alike,
    "most typical": answer_in_the_middle,
    "bags of strokes": counted_in_the_front_view,
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_planted_leak_is_caught(clean, tmp_path, name):
    task = TO_ISO if name == "what is asked" else THREE
    leaky = planted(clean, tmp_path / "copy", task, lambda rows: [LEAKS[name](row) for row in rows])
    assert accuracy(leaky, task, name) > 0.9
    assert accuracy(clean, task, name) < 0.5
    if name == "bags of strokes":
        assert accuracy(leaky, task, "ink grid") < 0.7


def test_the_command_prints_json_and_saves_the_table_in_the_card(release, tmp_path):
    folder = shutil.copytree(release.path, tmp_path / "copy")
    result = json.loads(run("audit", folder, "--json", "--save").stdout)
    assert spare3d.Release(folder).audit == result
    for task in result["tasks"].values():
        assert {probe["kind"] for probe in task["probes"]} == {"prior", "blind", "local"}
        assert all(p["interval"][0] <= p["accuracy"] <= p["interval"][1] for p in task["probes"])
    assert "| blind: odd one out" in (folder / "README.md").read_text()
    assert spare3d.verify(folder, jobs=1) == []


def test_a_release_too_small_to_audit_is_refused(tmp_path):
    with pytest.raises(Spare3dError, match="5 families"):
        audit(spare3d.build(tmp_path / "out", questions=3, tasks=THREE, jobs=1))


@pytest.mark.parametrize(("profile", "low", "high"), [("paper", 0.4, 0.52), ("hard", 0.2, 0.3)])
def test_the_side_shortcut_is_found_on_paper_and_closed_on_hard(tmp_path, profile, low, high):
    tasks = ["isometric-to-pose", TO_ISO]
    release = spare3d.build(tmp_path / "out", questions=1000, tasks=tasks, profile=profile, jobs=1)
    for task in tasks:
        assert low < accuracy(release, task, "above or below") < high


def test_the_pictures_alone_hold_the_answer_and_another_solids_views_do_not(clean, tmp_path):
    def with_the_next_views(rows):
        for row, source in zip(rows, [dict(each) for each in rows[1:] + rows[:1]], strict=True):
            for name in ("front", "top", "right"):
                copy(source, name, row, name)

    for task in clean.tasks:
        assert ceiling(clean.questions(task, "test"))["accuracy"] == 1
    mixed = planted(clean, tmp_path / "copy", THREE, with_the_next_views)
    assert ceiling(mixed.questions(THREE))["accuracy"] < 0.4
