import csv
import io
import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import spare3d
from spare3d import Spare3dError
from spare3d.cli.score import command
from spare3d.evaluation.score.runs import named

POSE, TO_ISO, DRAWING = "isometric-to-pose", "pose-to-isometric", "isometric-generation"


def replies(release, right, task=POSE, count=None):
    """To the 32 training questions, of which those at the places `right` are right."""
    questions = release.questions(task, "train")[:count]
    return {q.id: "ABCD"[(q.answer + (i not in right)) % 4] for i, q in enumerate(questions)}


def saved(path, answers):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(answers))
    return path


def printed(release, *words):
    result = CliRunner().invoke(command, [str(release.path), *map(str, words), "--split=train"])
    assert result.exit_code == 0, result.exception
    return result.stdout


@pytest.fixture
def runs(release, tmp_path):
    return [
        saved(tmp_path / name / "predictions.json", replies(release, right))
        for name, right in (("before", range(12)), ("after", range(2, 24)))
    ]


def test_later_runs_are_paired_with_the_first(release, runs):
    scores = json.loads(printed(release, *runs, "--json"))
    assert scores["before"] == json.loads(printed(release, runs[0], "--json"))
    paired = scores["after"][POSE]["paired"]
    assert (paired["with"], paired["questions"]) == ("before", 32)
    assert paired["accuracy"]["difference"] == 10 / 32
    assert paired["accuracy"]["p"] == pytest.approx(stats.binomtest(12, 14).pvalue)
    assert 0 < paired["accuracy"]["interval"][0] < 10 / 32 < paired["accuracy"]["interval"][1]


def test_every_format_holds_the_same_table(release, runs):
    text, marked = (printed(release, *runs, "--format", each) for each in ("text", "Markdown"))
    assert text.splitlines()[4].split()[:5] == [POSE, "accuracy", "after", "32", "68.8%"]
    assert text.splitlines()[4].split()[-5::4] == ["+31.2%", "0.013"]
    assert marked.splitlines()[5].replace("|", " ").split() == text.splitlines()[4].split()
    before, after = csv.DictReader(io.StringIO(printed(release, *runs, "--format=csv")))
    assert [float(after[key]) for key in ("mean", "floor", "difference")] == [22 / 32, 0.5, 10 / 32]
    assert (before["run"], before["p"], after["paired_with"]) == ("before", "", "before")


def test_a_partial_run_shows_and_is_paired_on_what_it_answered(release, runs, tmp_path):
    partial = saved(tmp_path / "partial.json", replies(release, range(32), count=14))
    metrics = spare3d.compare(release, [runs[0], partial], split="train")["partial"][POSE]
    assert (metrics["accuracy"], metrics["missing"]) == (14 / 32, 18)
    assert (metrics["answered"]["questions"], metrics["answered"]["accuracy"]) == (14, 1)
    assert metrics["paired"]["accuracy"]["difference"] == 2 / 14
    assert "on the 14 questions that both answered" in printed(release, runs[0], partial)
    line = printed(release, partial).splitlines()[4]
    assert line.split()[:4] == ["answered", "accuracy", "14", "100.0%"]


def test_runs_with_no_question_or_task_in_common_are_still_shown(release, runs, tmp_path):
    first, second = (
        saved(tmp_path / f"{q.digits}.json", {q.id: "A"})
        for q in release.questions(TO_ISO, "train")[:2]
    )
    shown = printed(release, runs[0], first, second)
    assert f"over {first.stem}, on the 0 questions" in shown
    assert sum(line.startswith(f"{TO_ISO} ") for line in shown.splitlines()) == 2


def test_rotations_count_as_one_question_in_the_test(release):
    questions = release.questions(POSE, "train")[:6]
    turned = {f"{q.id}-r{r}": "ABCD"[(q.answer - r) % 4] for q in questions for r in range(4)}
    runs = {"plain": replies(release, (), count=6), "turned": turned}
    paired = spare3d.compare(release, runs, split="train")["turned"][POSE]["paired"]
    assert (paired["questions"], paired["accuracy"]["p"]) == (6, pytest.approx(2 / 2**6))


@pytest.mark.parametrize("task", [POSE, TO_ISO])
def test_both_pose_tasks_are_broken_down_by_the_true_pose(release, task):
    questions = release.questions(task, "train")
    poses = [q.recipe.option_poses[q.answer] for q in questions]
    answers = replies(release, [i for i, pose in enumerate(poses) if pose == 5], task)
    found = spare3d.score(release, answers, split="train")[task]["by_pose"]
    assert {pose: (each["questions"], each["accuracy"]) for pose, each in found.items()} == {
        str(pose): (poses.count(pose), pose == 5) for pose in poses
    }


def test_by_chooses_the_breakdowns(release, runs):
    def parts(*words):
        return {r["part"] for r in csv.DictReader(io.StringIO(printed(*words, "--format=csv")))}

    assert parts(release, *runs) == parts(release, runs[0], "--by=task") == {""}
    assert parts(release, *runs, "--by=Pose") == {"", "pose 1", "pose 2", "pose 5", "pose 6"}
    assert parts(release, runs[0]) > {"pose 1", "3 primitives"}
    refused = CliRunner().invoke(
        command, [str(release.path), str(runs[0]), "--by=poses", "--split=train"]
    )
    assert "did you mean 'pose'" in str(refused.exception)


def test_drawings_have_intervals_a_floor_and_a_test(release):
    questions = release.questions(DRAWING, "test")
    true = {q.id: q.pixels("isometric") for q in questions}
    next_ones = dict(zip(true, list(true.values())[1:], strict=False))
    scores = spare3d.compare(release, {"next": next_ones, "true": true})
    ours, theirs = scores["true"][DRAWING], scores["next"][DRAWING]["answered"]
    assert ours["floor"]["visible_f1"] == pytest.approx(theirs["visible_f1"])
    assert 0 <= theirs["visible_f1_interval"][0] < theirs["visible_f1"] < 0.5
    each = [r.measures["visible_f1"] for r in spare3d.results(release, next_ones) if r.prediction]
    expected = stats.ttest_rel(np.ones(3), each).pvalue
    assert ours["paired"]["visible_f1"]["p"] == pytest.approx(expected)


def test_each_questions_result_holds_its_reply_as_written(release, tmp_path):
    first, second, third = release.questions(POSE, "train")[:3]
    hostile = '=HYPERLINK("x") | <b>\n\x1b[2J' + 999 * "." + "end"
    run = saved(
        tmp_path / "a.json", {first.id: f"Answer: {'ABCD'[first.answer]}", second.id: hostile}
    )
    rows = json.loads(printed(release, run, "--each", "--json"))
    assert [(row["id"], row["status"], row["accuracy"]) for row in rows[:3]] == [
        (first.id, "answered", 1), (second.id, "unclear", 0), (third.id, "missing", 0)
    ]  # fmt: skip
    assert (len(rows), rows[1]["reply"], rows[1]["truth"]) == (32, hostile, "ABCD"[second.answer])
    cells = list(csv.DictReader(io.StringIO(printed(release, run, "--each", "--format=csv"))))
    assert cells[1]["reply"].startswith("'=HYPERLINK")
    marked = printed(release, run, "--each", "--format=markdown")
    assert len(marked.splitlines()) == 34
    assert re.search(r"\\\| \\<b\\> \?\\\[2J\.+…\.{47}end ", marked)


def test_a_runs_folder_gives_its_replies_and_its_drawings(release, runs):
    drawn = release.questions(DRAWING, "train")[0]
    (runs[0].parent / f"{drawn.id}.png").write_bytes(drawn.png("isometric"))
    (runs[0].parent / "predictions.py").write_text("print()")
    assert list(spare3d.score(release, runs[0].parent, split="train")) == [POSE, DRAWING]


def test_a_fault_names_its_run(release, runs):
    saved(runs[1], {"junk": "A"})
    with pytest.raises(Spare3dError, match=r"in the run after: predictions\.json.*unknown id"):
        spare3d.compare(release, [run.parent for run in runs], split="train")


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["a/x.csv", "a/y.csv"], ["x", "y"]),
        (["a/x.csv", "b/x.csv"], ["a/x", "b/x"]),
        (["a/x.csv", "a/x.json"], ["x.csv", "x.json"]),
        (["a/predictions.csv", "b/y.csv"], ["a", "y"]),
    ],
)
def test_runs_are_named_as_briefly_as_sets_them_apart(tmp_path, paths, names):
    files = [saved(tmp_path / path, {}) for path in paths]
    assert list(named(files)) == names
    with pytest.raises(Spare3dError, match="named twice"):
        named([*files, files[0]])
