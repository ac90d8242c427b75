"""Every task through everything that takes one: ours, the manual's example, and two odd ones."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import spare3d
from spare3d import Choice, Spare3dError
from spare3d.answers import Worded
from spare3d.outputs.exports import FORMATS
from spare3d.tasks import TASKS, tasks_named
from spare3d.viewer.app import inspector, quiz_site
from spare3d.viewer.notes import Notes
from spare3d.viewer.study import Study
from tests import support
from tests.challenge.conftest import run_starter
from tests.challenge.forms import true_submission
from tests.outputs.exports.test_prompted_formats import READERS
from tests.test_docs import examples
from tests.viewer.test_quiz import enrolled, take

CHOICES = [
    *(name for name, task in TASKS.items() if isinstance(task.statement.answer, Choice)),
    "six-options",
]
NAMES = [*TASKS, "depth", "six-options", "left-view"]
SMALL = {"points": 100, "split": "2:1:1"}
each_task = pytest.mark.parametrize("name", NAMES)


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    folder = tmp_path_factory.mktemp("code")
    (folder / "depth.py").write_text(examples("tasks.md")[0][1])
    shutil.copy(Path(__file__).with_name("trials.py"), folder)
    return ["all", folder / "depth.py", folder / "trials.py"]


@pytest.fixture(scope="module")
def tasks(code):
    return {task.statement.name: task for task in tasks_named(code)}


@pytest.fixture(scope="module")
def every(code, tmp_path_factory):
    folder = tmp_path_factory.mktemp("every") / "release"
    return spare3d.build(folder, tasks=code, questions=24, jobs=1, **SMALL)


def truth_of(question):
    true = question.truth[question.statement.answer.column]
    return true.pixels() if hasattr(true, "pixels") else true


def test_the_release_holds_every_task_and_verifies(every, code):
    assert every.tasks == NAMES
    assert spare3d.verify(every, deep=True, tasks=code, jobs=1) == []


@pytest.mark.slow
def test_several_workers_give_the_same_bytes(every, code, tmp_path):
    words = ["--questions=24", "--points=100", "--split=2:1:1", "--jobs=2"]
    result = support.run("build", tmp_path / "out", *words, *(f"--tasks={each}" for each in code))
    assert result.returncode == 0, result.stderr
    assert support.contents(tmp_path / "out") == support.contents(every.path)


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["paper", "hard"])
def test_step_files_give_every_task_too(step_folder, code, tmp_path, profile):
    request = {"tasks": code, "solids": step_folder, "jobs": 2}
    release = spare3d.build(tmp_path / "out", questions=10, points=100, profile=profile, **request)
    assert release.tasks == NAMES
    assert spare3d.verify(release, deep=True, **request) == []


def test_only_what_makes_questions_needs_the_code_of_an_own_task(every):
    assert spare3d.verify(every, jobs=1) == []
    with pytest.raises(Spare3dError, match=r"depth.*--tasks"):
        spare3d.verify(every, deep=True, jobs=1)


@pytest.mark.parametrize("name", CHOICES)
def test_every_option_is_the_answer_equally_often(every, name):
    count = every.statement(name).answer.count
    answers = Counter(question.answer for question in every.questions(name, "train"))
    assert answers == dict.fromkeys(range(count), 12 // count)


@each_task
def test_the_stream_is_laid_out_as_the_release_and_rewards_its_truth(every, tasks, name):
    kind = every.statement(name).answer
    for form in ("arrays", "prompt", "composite") if isinstance(kind, Worded) else ("arrays",):
        stored = spare3d.dataset(every, name, form=form)[0]
        fresh = spare3d.stream(tasks[name], form=form, release=every)[0]
        assert stored.keys() ^ fresh.keys() == {"id", "index"}
        assert spare3d.reward(fresh, fresh[kind.column]) == 1
        if form == "prompt":
            assert fresh["prompt"].count("<image>") == len(fresh["images"])
            assert not re.search(r"\{\w+\}", fresh["prompt"])


def test_no_task_gets_anothers_prompt(every):
    prompts = {
        name: spare3d.dataset(every, name, form="prompt")[0]["prompt"]
        for name in [*CHOICES, "depth"]
    }
    assert len(set(prompts.values())) == len(prompts)
    assert "E or F" in prompts["six-options"]
    assert "right view" not in prompts["six-options"]


@each_task
def test_the_truth_scores_perfectly_and_a_neighbours_does_not(every, name):
    questions, metric = every.questions(name, "test"), every.statement(name).answer.ranked_by[0]
    ids, truths = [each.id for each in questions], list(map(truth_of, questions))
    right, shifted = (
        spare3d.score(every, dict(zip(ids, each, strict=True)))[name][metric]
        for each in (truths, truths[1:] + truths[:1])
    )
    assert shifted < right == 1


@pytest.mark.slow
def test_the_audit_covers_each_task_that_is_answered_in_words(every):
    found = spare3d.audit(every, jobs=1)["tasks"]
    assert set(found) == {*CHOICES, "depth"}
    assert found["six-options"]["chance"] == pytest.approx(1 / 6, abs=1e-3)
    assert all(found[name]["probes"] and found[name]["rules_floor"] for name in CHOICES)


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_holds_every_task_that_suits_it(every, tmp_path, format):
    out = spare3d.export(every, tmp_path / "out", format, split="test", jobs=1)
    suited = [
        name for name in NAMES if isinstance(every.statement(name).answer, FORMATS[format].holds)
    ]
    paths = " ".join(support.contents(out)).replace("_", "-")
    for name in NAMES:
        assert (name in paths) == (name in suited), name
    for name in suited if format in READERS else ():
        rows = READERS[format](out, name, "test")
        for (id, _, _, images, answer), question in zip(
            rows, every.styled(size=448).questions(name, "test"), strict=True
        ):
            given = [question.png(each) for each in question.names if each in question.given]
            assert (id, images) == (question.id, given)
            if isinstance(true := question.answer, str):
                assert true in answer
            else:
                assert answer == ("ABCDEF"[true] if name in CHOICES else f"{true:g}")


@pytest.mark.slow
def test_mlcroissant_reads_every_task(every, tmp_path):
    support.require_library("mlcroissant", "mlcroissant (make test-slow installs it)")
    import mlcroissant

    out = spare3d.export(every, tmp_path / "out", "croissant", split="test")
    dataset = mlcroissant.Dataset(out / "croissant.json")
    for name in NAMES:
        for record in dataset.records(name):
            question = every[record[f"{name}/id"].decode()]
            if (answer := record.get(f"{name}/answer")) is not None:
                assert (answer.decode() if isinstance(answer, bytes) else answer) == question.answer
            for drawing in question.names:
                assert np.array_equal(record[f"{name}/{drawing}"], question.pixels(drawing))


@each_task
def test_a_sheet_shows_it(every, tmp_path, name):
    spare3d.sheet(every, tmp_path / "sheet.svg", tasks=[name], count=1, witnesses=True)
    text = " ".join(ElementTree.parse(tmp_path / "sheet.svg").getroot().itertext())
    assert every.statement(name).digits(0)[:-2] in text


def test_an_exam_holds_every_choice_task(every, cairo, tmp_path):
    spare3d.sheet(every, tmp_path / "exam.pdf", test=True, count=len(CHOICES))
    assert (tmp_path / "exam.pdf").read_bytes().startswith(b"%PDF")


@each_task
def test_the_viewer_shows_it(every, tmp_path, name):
    client = inspector(every, Notes(every, tmp_path / "notes"), every.library()).test_client()
    question = every.questions(name)[0]
    home = f"/questions/{question.id}"
    parts = [
        "",
        "/question.svg",
        "/thumbnail.svg",
        "/lines.svg?azimuth=9&elevation=9",
        "/witnesses",
        "/recipe.json",
    ]
    for page in ["/", "/charts", f"/questions?task={name}", *(home + part for part in parts)]:
        assert client.get(page).status_code == 200, page
    assert question.heading in client.get(home).text


def test_the_quiz_asks_every_choice_task(every, tmp_path):
    notes = Notes(every, tmp_path / "notes")
    quiz = quiz_site(Study(every, notes, practice=1, questions=1)).test_client()
    assert "Thank you" in take(quiz, enrolled(quiz), 2 * len(CHOICES))[-1]
    assert list(spare3d.quiz_report(every, notes.path)["tasks"]) == CHOICES


def test_a_challenge_has_a_track_for_each(tasks, tmp_path):
    made = tmp_path / "made"
    named = [task for task in tasks.values() if task.statement.number > 5]
    spare3d.make_challenge(made, tracks=named, questions=8, jobs=1, **SMALL)
    run_starter(made, tmp_path / "started")
    for name in NAMES[5:]:
        [truth] = (made / "private" / name).glob("final*")
        metric = tasks[name].statement.answer.ranked_by[0]
        assert spare3d.score_submission(truth, true_submission(truth, tmp_path))[metric] == 1
        [started] = (tmp_path / "started" / name).glob("final.*")
        assert spare3d.score_submission(truth, started)["missing"] == 0
    assert json.loads((made / "public/challenge.json").read_text())["settings"]["profile"] == "hard"


@pytest.mark.baselines
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("name", CHOICES)
def test_a_network_trains_on_each_choice_task(every, tasks, tmp_path, name, stream):
    support.require_library("timm", "the train extra")
    quick = {"model": "resnet10t", "size": 32, "batch": 4, "steps": 2, "jobs": 1}
    spare3d.train(every, tasks[name] if stream else name, out=tmp_path, stream=stream, **quick)
    assert spare3d.score(every, tmp_path / "predictions.csv")[name]["missing"] == 0
