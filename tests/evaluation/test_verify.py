import json
import shutil

import numpy as np
import pytest

import spare3d
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from tests.evaluation.planting import copy, planted, put
from tests.support import assert_refused, run

THREE, TO_POSE, TO_ISO = "three-view-to-isometric", "isometric-to-pose", "pose-to-isometric"
DRAWN, CLOUD = "isometric-generation", "point-cloud-generation"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small") / "release"
    return spare3d.build(folder, questions=8, split="1:0:1", points=200, jobs=1)


def strokes(*segments):
    return Drawing.of(
        np.array([(a, b, 0, c, d, 0, 0) for a, b, c, d in segments], float).reshape(-1, 7)
    )


def swap_answer_with_a_distractor(rows):
    row = rows[0]
    right, wrong, before = f"option_{row['answer']}", f"option_{(row['answer'] + 1) % 4}", dict(row)
    copy(before, right, row, wrong)
    copy(before, wrong, row, right)


def relabel(rows):
    """Another answer, with witnesses to suit."""
    row, witness = rows[0], rows[0]["witnesses"][0]
    row["answer"], witness["option"] = witness["option"], row["answer"]


STORED = [
    (THREE, lambda rows: put(rows[0], "top", strokes()), "top is blank"),
    (
        TO_POSE,
        lambda rows: put(rows[0], "isometric", strokes((99, 99, 105, 105))),
        "isometric is a dot",
    ),
    (
        DRAWN,
        lambda rows: put(rows[0], "isometric", strokes(*((50, y, 150, y) for y in range(50, 150)))),
        "a blot",
    ),
    (
        THREE,
        lambda rows: copy(rows[0], "option_0", rows[0], "option_3"),
        "option_0 and option_3 do not differ",
    ),
    (THREE, lambda rows: rows[0].update(front=rows[0]["top"]), "front's PNG does not match"),
    (THREE, lambda rows: rows[0].update(front={"bytes": b"junk", "path": None}), "cannot be read"),
    (
        THREE,
        lambda rows: rows[0].update(option_1_svg=rows[0]["option_1_svg"] + " "),
        "differ in size",
    ),
    (THREE, lambda rows: rows[0].update(answer=4), "its answer is 4"),
    (THREE, lambda rows: rows[0].update(answer=(rows[0]["answer"] + 1) % 4), "witnesses"),
    (THREE, lambda rows: rows[0]["witnesses"][0].update(length=19), "under 20 px"),
    (THREE, lambda rows: rows[0].update(difficulty=1.5), "out of range"),
    (TO_POSE, lambda rows: rows[0].update(poses=[1, 2, 3, 4]), "its poses are"),
    (TO_ISO, lambda rows: rows[0].update(pose=rows[0]["pose"] % 8 + 1), "asked pose"),
    (TO_POSE, lambda rows: rows[0].update(family="csg-1"), "belongs in train"),
    (TO_POSE, lambda rows: copy(rows[1], "front", rows[0], "right"), "shares a drawing"),
    (CLOUD, lambda rows: rows[0].update(points=rows[0]["points"] * 1.2), "outside"),
    (CLOUD, lambda rows: rows[0].update(points=rows[0]["points"][1:]), "not 200 finite points"),
    (CLOUD, lambda rows: copy(rows[1], "front", rows[0], "front"), "does not have the inputs"),
    (THREE, lambda rows: rows[1].update(id=rows[0]["id"]), "stands in the place"),
]
DEEP = [
    (THREE, swap_answer_with_a_distractor, "options that fit"),
    (TO_ISO, swap_answer_with_a_distractor, "options that fit"),
    (TO_POSE, relabel, "options that fit"),
    (THREE, lambda rows: rows[0]["witnesses"][0].update(box=[0, 0, 5, 5]), "another witnesses"),
    (TO_ISO, lambda rows: rows[0].update(difficulty=0.999), "another difficulty"),
    (
        DRAWN,
        lambda rows: rows[0].update({k: rows[1][k] for k in ("recipe", "primitives")}),
        "another front",
    ),
    (CLOUD, lambda rows: rows[0].update(points=rows[0]["points"] * 0.5), "another points"),
]


@pytest.mark.parametrize(
    ("task", "change", "fault"), STORED + DEEP, ids=[each[2] for each in STORED + DEEP]
)
def test_a_planted_fault_is_found_and_its_question_named(small, tmp_path, task, change, fault):
    tampered = planted(small, tmp_path / "copy", task, change, "test")
    found = map(str, spare3d.verify(tampered, deep=(task, change, fault) in DEEP, jobs=1))
    assert any(fault in line and small.questions(task, "test")[0].id in line for line in found)


@pytest.mark.parametrize(
    ("change", "fault"),
    [(relabel, "answers are not balanced"), (list.pop, "has 3 questions, not 4")],
)
def test_a_fault_of_a_whole_split_is_named(small, tmp_path, change, fault):
    found = spare3d.verify(planted(small, tmp_path / "copy", THREE, change, "test"), jobs=1)
    assert any(place == f"{THREE} test" and fault in text for place, text in found)


def test_a_sound_release_passes_by_a_relative_path(small, monkeypatch):
    monkeypatch.chdir(small.path.parent)
    assert spare3d.verify(small.path.name, jobs=1) == []


def test_one_solid_in_two_splits_is_found(small, tmp_path):
    recipe = small.questions(DRAWN, "train")[0].truth["recipe"]
    tampered = planted(
        small, tmp_path / "copy", DRAWN, lambda rows: rows[0].update(recipe=recipe), "test"
    )
    assert any("has the solid of" in fault for _, fault in spare3d.verify(tampered, jobs=1))


def test_changed_missing_and_foreign_files_fail_the_command(small, tmp_path):
    copied = spare3d.Release(shutil.copytree(small.path, tmp_path / "copy"))
    first, second, third = (file.path for file in copied.files[:3])
    shutil.copy(first, first.with_name("train-00009.parquet"))
    content = bytearray(first.read_bytes())
    content[500] ^= 1
    first.write_bytes(content)
    second.unlink()
    third.write_bytes(b"junk")
    result = run("verify", copied.path)
    assert_refused(result, "fails")
    for fault in (
        "does not match its checksum",
        "is missing",
        "is not listed",
        "cannot be read",
        "question 10000000",
    ):
        assert fault in result.stdout


def test_rays_find_an_engine_that_swaps_visible_and_hidden_lines(tmp_path, monkeypatch):
    def swapped(*arguments, real=Subject.pieces):
        pieces = real(*arguments)
        pieces[:, 6] = 1 - pieces[:, 6]
        return pieces

    monkeypatch.setattr(Subject, "pieces", swapped)
    release = spare3d.build(tmp_path, questions=5, tasks=[TO_POSE, DRAWN], jobs=1)
    assert spare3d.verify(release, jobs=1) == []
    found = spare3d.verify(release, deep=True, jobs=1)
    assert len(found) == len(release.files) and all("rays confirm only" in f for _, f in found)


def with_file(recipe, **changes):
    stored = json.loads(recipe)
    return json.dumps(stored | {"file": stored["file"] | changes})


@pytest.mark.parametrize(
    ("task", "split", "changes", "fault"),
    [
        (TO_POSE, "train", {"name": "renamed.step"}, "has the solid of"),
        (TO_POSE, "train", {"sha256": "0" * 64}, "has a near copy of the solid of"),
        (DRAWN, "test", {}, "shows the solid that"),
        (DRAWN, "validation", {"sha256": "0" * 64}, "shows the solid that"),
    ],
)
def test_a_planted_leak_of_a_step_solid_is_found(
    step_release, tmp_path, task, split, changes, fault
):
    recipe = with_file(step_release.questions(task, split)[0].truth["recipe"], **changes)
    tampered = planted(
        step_release, tmp_path / "copy", THREE, lambda rows: rows[0].update(recipe=recipe), "test"
    )
    changed = step_release.questions(THREE, "test")[0].id  # a leak names both of its questions
    found = map(str, spare3d.verify(tampered, jobs=1))
    assert any(changed in text and fault in text for text in found)


def test_a_test_solid_of_a_training_family_is_found(step_release, tmp_path):
    trained = step_release.questions(TO_POSE, "train")[0].truth
    change = {name: trained[name] for name in ("recipe", "family")}
    tampered = planted(
        step_release, tmp_path / "copy", THREE, lambda r: r[0].update(change), "test"
    )
    assert any("belongs in train" in fault for _, fault in spare3d.verify(tampered, jobs=1))


def test_the_builds_cache_serves_its_release_without_the_files(step_release):
    step_release.prepared_library(solids=None, cache=None)
    question = step_release.questions("isometric-generation")[0]
    drawing = question.subject(step_release.library())["f"]
    assert not drawing.differs(question.drawing("front"))
