import json
import re
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

import spare3d
from spare3d import Spare3dError
from spare3d.cli.score import command
from spare3d.evaluation.intervals import interval

CHOICES = ["three-view-to-isometric", "isometric-to-pose", "pose-to-isometric"]
DRAWING, CLOUD = "isometric-generation", "point-cloud-generation"


def answers(release, split="test"):
    return {q.id: q.answer for task in CHOICES for q in release.questions(task, split)}


@pytest.fixture(scope="module")
def truth(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("truth")
    for task in CHOICES:
        rows = [f"{q.id},{q.answer}\n" for q in release.questions(task, "test")]
        (folder / f"{task}.csv").write_text("id,answer\n" + "".join(rows))
    for question in release.questions(DRAWING, "test"):
        (folder / f"{question.id}.png").write_bytes(question.png("isometric"))
    np.savez(folder / "clouds.npz", **{q.id: q.points for q in release.questions(CLOUD, "test")})
    return folder


def test_the_truth_scores_perfectly_on_every_task(release, truth):
    scores = json.loads(
        CliRunner().invoke(command, [str(release.path), str(truth), "--json"]).stdout
    )
    assert list(scores) == release.tasks
    assert [scores[task]["accuracy"] for task in CHOICES] == [1, 1, 1]
    assert [scores[DRAWING][key] for key in ("visible_f1", "hidden_f1", "pixel_l2")] == [1, 1, 0]
    assert (scores[CLOUD]["chamfer"], scores[CLOUD]["f_score"]) == (0, 1)
    assert {(each["missing"], each["release"]) for each in scores.values()} == {(0, release.hash)}


def test_random_answers_score_at_chance(release):
    rng, ids = np.random.default_rng(0), list(answers(release, "train"))
    runs = [
        spare3d.score(release, {id: rng.integers(4) for id in ids}, split="train")
        for _ in range(20)
    ]
    for task in CHOICES:
        assert np.mean([run[task]["accuracy"] for run in runs]) == pytest.approx(0.25, abs=0.06)
    assert spare3d.score(release, dict.fromkeys(ids, "A"), split="train")[task]["accuracy"] == 0.25


def test_noise_scores_badly_on_the_generation_tasks(release):
    rng = np.random.default_rng(0)
    noise = {
        q.id: rng.integers(256, size=(200, 200, 3), dtype=np.uint8)
        for q in release.questions(DRAWING, "test")
    }
    noise |= {q.id: rng.random((500, 3)) - 0.5 for q in release.questions(CLOUD, "test")}
    scores = spare3d.score(release, noise)
    assert max(scores[DRAWING]["visible_f1"], scores[DRAWING]["hidden_f1"]) < 0.25
    assert scores[CLOUD]["f_score"] < 0.1 < scores[CLOUD]["chamfer"]


def test_accuracy_is_given_by_difficulty(release):
    questions = list(release.questions(CHOICES[0], "train"))
    middle = np.median([q.difficulty for q in questions])
    guesses = {q.id: (q.answer + (q.difficulty > middle)) % 4 for q in questions}
    bands = spare3d.score(release, guesses, split="train")[CHOICES[0]]["by_difficulty"]
    for number, band in enumerate(["easy", "medium", "hard"]):
        right = [
            q.difficulty <= middle for q in questions if min(int(3 * q.difficulty), 2) == number
        ]
        assert bands.get(band) == (
            {
                "questions": len(right),
                "accuracy": np.mean(right),
                "interval": list(interval(sum(right), len(right))),
            }
            if right
            else None
        )


def test_the_table_shows_the_hash_the_floor_and_what_is_missing(release, tmp_path):
    copy = shutil.copytree(release.path, tmp_path / "release")
    audit = {"release": release.hash, "tasks": {CHOICES[0]: {"blind_floor": 0.47}}}
    (copy / "audit.json").write_text(json.dumps(audit))
    first, second = release.questions(CHOICES[0], "test")[:2]
    (tmp_path / "answer.json").write_text(json.dumps({first.id: first.answer, second.id: "Hmm"}))
    lines = (
        CliRunner().invoke(command, [str(copy), str(tmp_path / "answer.json")]).stdout.splitlines()
    )
    assert release.hash in lines[0]
    assert lines[3].split() == [
        CHOICES[0],
        "accuracy",
        "4",
        "25.0%",
        "4.6%",
        "to",
        "69.9%",
        "25.0%",
        "47.0%",
        "1",
        "2",
    ]
    assert second.id in lines[-1]


def test_only_the_named_task_and_split_are_scored(release):
    scores = spare3d.score(release, answers(release, None), "Isometric_To_Pose", "Validation")
    assert list(scores) == [CHOICES[1]]
    assert (scores[CHOICES[1]]["questions"], scores[CHOICES[1]]["other_splits"]) == (4, 36)


def test_predictions_for_another_split_alone_are_refused(release):
    with pytest.raises(Spare3dError, match=r"in the test split; its first is .* in validation"):
        spare3d.score(release, answers(release, "validation"))


def test_absent_predictions_are_named(release, tmp_path):
    with pytest.raises(Spare3dError, match=r"absent\.npz does not exist"):
        spare3d.score(release, tmp_path / "absent.npz")


def test_the_rules_floor_is_shown_with_no_audit(release):
    scores = spare3d.score(release, answers(release))
    assert release.audit is None
    # A drawing shows whether it is from above or below, which leaves the poses of one side.
    alike = [
        sum((pose > 4) == (q.pose > 4) for pose in q.recipe.option_poses)
        for q in release.questions(CHOICES[2], "test")
    ]
    floors = [scores[task]["blind_floor"] for task in CHOICES]
    assert floors == pytest.approx([0.25, 0.5, np.mean(np.reciprocal(alike, dtype=float))])
    card = (release.path / "README.md").read_text()
    assert re.search(rf"^\| `{CHOICES[1]}` .* 50% +\|$", card, re.M)


def test_a_poses_number_names_its_option_wherever_a_reply_is_read(release):
    questions = release.questions(CHOICES[1], "test")
    samples = spare3d.dataset(release, CHOICES[1], "test", form="prompt")
    for reply in ("Answer: {}", "Answer: Pose {}"):
        replies = {q.id: reply.format(q.poses[q.answer]) for q in questions}
        assert spare3d.score(release, replies)[CHOICES[1]]["accuracy"] == 1
        assert [spare3d.reward(each, replies[each["id"]]) for each in samples] == [1] * 4
    rewarded = [each["answer"] for each in samples if spare3d.reward(each, "Answer: 2")]
    assert rewarded == ["B"]


def test_reward_reads_messages_and_arrays_and_refuses_what_it_cannot_read(release):
    sample = spare3d.dataset(release, CHOICES[0], form="prompt")[0]
    place = "ABCD".index(sample["answer"])
    for option, expected in ((place, 1), ((place + 1) % 4, 0)):
        text = f"Answer: {'ABCD'[option]}"
        asked = {"role": "user", "content": f"Answer: {sample['answer']}"}
        for answer in (
            [asked, {"role": "assistant", "content": text}],
            [{"role": "assistant", "content": [{"type": "text", "text": text}]}],
            [text],
            np.array([option]),
            np.array(text),
        ):
            assert spare3d.reward(sample, answer) == expected
    for answer in (object(), np.zeros(4), ["A", "B"], {"logits": 1}):
        with pytest.raises(Spare3dError):
            spare3d.reward(sample, answer)


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return spare3d.build(
        tmp_path_factory.mktemp("other"), questions=40, tasks=CHOICES[1], seed=1, jobs=1
    )


def test_another_releases_predictions_are_refused_but_typed_digits_are_not(
    release, other, tmp_path
):
    theirs = {q.id: q.answer for q in other.questions(split="test")}
    exported = spare3d.export(other, tmp_path / "chat", "chat", split="test")
    for predictions in (theirs, *exported.rglob("*.jsonl")):
        if not isinstance(predictions, dict):
            predictions = {json.loads(line)["id"]: "A" for line in predictions.open()}
        with pytest.raises(Spare3dError, match="another release"):
            spare3d.score(release, predictions)
    mine = release.questions(CHOICES[1], "test")
    assert spare3d.score(release, {q.digits: q.answer for q in mine})[CHOICES[1]]["accuracy"] == 1
    found = [key in release for key in (mine[0].id, mine[0].digits, int(mine[0].digits))]
    assert found == [True] * 3
    assert not any(key in release for key in (next(iter(theirs)), "90000000", "junk", None))


@pytest.mark.parametrize("foreign", [False, True])
def test_a_damaged_or_foreign_shard_is_neither_scored_nor_exported(
    release, other, tmp_path, foreign
):
    copy = spare3d.Release(shutil.copytree(release.path, tmp_path / "copy"))
    [file], [theirs] = (each.questions(CHOICES[1], "test").files for each in (copy, other))
    content = bytearray((theirs if foreign else file).path.read_bytes())
    content[500] ^= not foreign
    file.path.write_bytes(content)
    with pytest.raises(Spare3dError, match=f"{file.name} is damaged, or is not this"):
        spare3d.score(copy, answers(release))
    for format in ("chat", "croissant", "folders", "webdataset"):
        with pytest.raises(Spare3dError, match=f"{file.name} is damaged, or is not this"):
            spare3d.export(copy, tmp_path / "out", format, split="test", jobs=1)
