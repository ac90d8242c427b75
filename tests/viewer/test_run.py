import json
import re

import numpy as np
import pytest

import spare3d
from spare3d.viewer.app import inspector
from spare3d.viewer.notes import Notes
from spare3d.viewer.run import Run
from tests.viewer.test_pages import listed


@pytest.fixture
def shown(release, notes):
    def client(predictions):
        run = Run("tiny", spare3d.results(release, predictions))
        return inspector(release, notes, release.library(), run=run).test_client()

    return client


def card(client, question):
    page = client.get(f"/questions/{question.id}").text
    return re.search(r'<section class="card replies".*?</section>', page, re.S)[0]


def test_each_reply_is_filed_and_shown_as_it_was_read(shown, release):
    right, wrong, unclear, missing = release.questions("three-view-to-isometric", "test")
    letter = "ABCD"[wrong.answer - 1]
    client = shown(
        {right.id: "ABCD"[right.answer], wrong.id: f"<i>\nAnswer: {letter}", unclear.id: "Hm\ud83d"}
    )
    for only, wanted in (
        ("right", [right]),
        ("wrong", [wrong, unclear]),
        ("unclear", [unclear]),
        ("missing", [missing]),
    ):
        assert listed(client.get(f"/questions?only={only}")) == [each.digits for each in wanted]
    assert f"It chose <b>{letter}</b>" in card(client, wrong)
    assert "&lt;i&gt;\nAnswer" in card(client, wrong) and "were right" in card(client, wrong)
    assert "No one answer" in card(client, unclear) and "no reply" in card(client, missing)
    assert "card replies" not in client.get("/questions/10000000").text


def test_numbers_and_turned_options_are_read_as_the_scorer_reads_them(shown, release, tmp_path):
    first, second, *_ = release.questions("isometric-to-pose", "test")
    (tmp_path / "run.csv").write_text(f"id,answer\n{first.id},2\n{second.id}-r1,0\n")
    client = shown(tmp_path / "run.csv")
    assert "It chose <b>C</b>" in card(client, first)  # place 2, and not pose 2
    assert "It chose <b>B</b>" in card(client, second)


def test_with_rotations_the_counts_are_those_of_score(shown, release):
    def format_reply(question, rotation, outcome):
        offset = {"right": 0, "wrong": 1}.get(outcome)
        return "Hm" if offset is None else "ABCD"[(question.answer - rotation + offset) % 4]

    task = "three-view-to-isometric"
    questions = release.questions(task, "test")
    outcomes = [
        ["right"] * 4,
        ["wrong", "unclear", "unclear", "right"],
        ["wrong", "missing", "right", "right"],
        ["unclear", "missing", "missing", "right"],
    ]
    replies = {
        f"{question.id}-r{rotation}": format_reply(question, rotation, outcome)
        for question, row in zip(questions, outcomes, strict=True)
        for rotation, outcome in enumerate(row)
        if outcome != "missing"
    }
    client, metrics = shown(replies), spare3d.score(release, replies)[task]
    pattern = r"(\w+) <b>(\d+)</b> \((\d+) question"
    counts = {name: (int(a), int(b)) for name, a, b in re.findall(pattern, client.get("/").text)}
    assert counts == {
        "right": (16 * metrics["accuracy"], 4 * metrics["circular_accuracy"]),
        "wrong": (5, 3),
        "unclear": (metrics["unclear"], len(metrics["unclear_ids"])),
        "missing": (metrics["missing"], 2),
    }
    expected = {"right": [0], "wrong": [1, 2, 3], "unclear": [1, 3], "missing": [2, 3]}
    for outcome, indices in expected.items():
        response = client.get(f"/questions?only={outcome}")
        assert listed(response) == [questions[index].digits for index in indices]
        assert response.text.count(f'class="chip {outcome}"') == len(indices)


def test_a_drawing_and_a_cloud_are_shown_as_pictures(shown, release, tmp_path):
    drawn, cloud = (release.questions(task, "test")[0] for task in release.tasks[3:])
    (run := tmp_path / "run").mkdir()
    (run / f"{drawn.id}.png").write_bytes(drawn.png("isometric"))
    np.save(run / f"{cloud.id}.npy", cloud.points[:7])
    client = shown(run)
    assert "<image " in card(client, drawn) and "Its 7 points" in card(client, cloud)
    assert listed(client.get("/questions?only=wrong")) == [cloud.digits]


def test_a_solid_is_drawn_over_the_views_with_its_wrong_lines_marked(tmp_path):
    release = spare3d.build(
        tmp_path / "solids", tasks="solid-generation", questions=3, split="0:0:1", jobs=1
    )
    solved, boxed, invalid = release.questions()
    box = {"kind": "box", "size": [boxed.given[side] for side in ("width", "depth", "height")]}
    replies = {solved.id: solved.answer, boxed.id: json.dumps({"base": box}), invalid.id: "None."}
    run, notes = Run("tiny", spare3d.results(release, replies)), Notes(release, tmp_path / "notes")
    client = inspector(release, notes, release.library(), run=run).test_client()

    def overlay(question):
        page = client.get(f"/questions/{question.id}").text.partition('card overlaid">')[2]
        return set(re.findall(r'<path d="M[^>]* stroke="(black|blue|red)"', page)), page

    colours, page = overlay(solved)
    assert colours == {"black"} and "all three views match" in page
    colours, page = overlay(boxed)
    assert "blue" in colours and "it lacks a" in page
    assert not overlay(invalid)[1] and "It is invalid" in card(client, invalid)
    assert listed(client.get("/questions?only=wrong")) == [boxed.digits, invalid.digits]
