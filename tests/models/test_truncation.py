"""Replies that were cut off, or that have no text, earn nothing and stop no other's grading."""

import csv
import json

import pytest

import spare3d
from spare3d import Spare3dError

CHOICE, SOLID = "isometric-to-pose", "solid-generation"
TRUNCATION_FIELDS = [
    {"finish_reason": "length"},
    {"stop": "max_tokens"},
    {"Stop Reason": "model_length"},
    {"finishReason": "FinishReason.MAX_TOKENS"},
    {"done_reason": "length"},
    {"truncated": True},
    {"truncated": 1},
]


def get_samples(release, task):
    return spare3d.dataset(release, task, "test", form="prompt")


def get_rewards(release, path):
    results = spare3d.results(release, path)
    return [result.measures.get("accuracy", result.measures.get("reward")) for result in results]


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
@pytest.mark.parametrize("fields", TRUNCATION_FIELDS)
def test_a_row_that_reports_truncation_is_wrong(solid_release, tmp_path, suffix, fields):
    rows = [
        {"id": each["id"], "answer": each["answer"]} for each in get_samples(solid_release, CHOICE)
    ]
    rows[0] |= fields
    path = write_rows(tmp_path / f"p{suffix}", rows)
    assert get_rewards(solid_release, path) == [0, 1, 1, 1]
    assert spare3d.results(solid_release, path)[0].reply == rows[0]["answer"]


@pytest.mark.parametrize("task", [CHOICE, SOLID])
def test_only_a_finish_reason_of_truncation_voids_a_reply(solid_release, tmp_path, task):
    reasons = ["length", "stop", None, {"type": "length"}]
    rows = [
        {"id": sample["id"], "answer": sample["answer"], "finish_reason": reason}
        for sample, reason in zip(get_samples(solid_release, task), reasons, strict=True)
    ]
    assert get_rewards(solid_release, write_rows(tmp_path / "p.jsonl", rows)) == [0, 1, 1, 0]


def test_a_truncated_digit_is_not_an_index(solid_release, tmp_path):
    questions = solid_release.questions(CHOICE, "test")
    rows = [{"id": question.id, "answer": str(question.answer)} for question in questions]
    rows[0]["finish_reason"] = "length"
    assert get_rewards(solid_release, write_rows(tmp_path / "p.jsonl", rows)) == [0, 1, 1, 1]
    message = {"content": rows[0]["answer"], "stop_reason": "max_tokens"}
    assert spare3d.reward(spare3d.dataset(solid_release, CHOICE, "test")[0], message) == 0


def build_empty_replies(text):
    """Structures in which `text` is reasoning, or was cut off, or is absent."""
    message = {"role": "assistant", "content": text}
    return [
        {"role": "assistant"},
        [{"role": "assistant", "content": None}],
        [{"role": "assistant", "content": []}],
        [{"role": "assistant", "reasoning_content": text}],
        [message, {"role": "user", "content": "Sure?"}, {"role": "assistant", "tool_calls": []}],
        [{"type": "thinking", "thinking": text}],
        [{"type": "text"}],
        [{"type": "reasoning", "content": [{"type": "reasoning_text", "text": text}]}],
        [{"role": "model", "parts": [{"text": text, "thought": True}]}],
        [message | {"stop_reason": "max_tokens"}],
        [{"choices": [{"message": message, "finish_reason": "length"}]}],
        [{}],
        [],
    ]


@pytest.mark.parametrize("task", [CHOICE, SOLID])
def test_a_message_without_an_answer_is_wrong_and_aborts_nothing(solid_release, tmp_path, task):
    first, second = get_samples(solid_release, task)[:2]
    for reply in build_empty_replies(first["answer"]):
        assert spare3d.reward(first, reply) == 0, reply
        rows = [{"id": first["id"], "response": reply}]
        rows.append({"id": second["id"], "response": second["answer"]})
        assert get_rewards(solid_release, write_rows(tmp_path / "p.jsonl", rows)) == [0, 1, 0, 0], (
            reply
        )


def test_the_text_of_each_apis_message_is_read(solid_release):
    sample = get_samples(solid_release, CHOICE)[0]
    text, reasoning = sample["answer"], {"type": "reasoning_text", "text": "A or B"}
    message = {"role": "assistant", "content": text}
    for reply in (
        {"choices": [{"message": message, "finish_reason": "stop"}]},
        {"role": "model", "parts": [{"text": "A or B", "thought": True}, {"text": text}]},
        [{"type": "reasoning", "content": [reasoning]}, message | {"type": "message"}],
        [reasoning, {"type": "output_text", "text": text}],
    ):
        assert spare3d.reward(sample, reply) == 1, reply
    with pytest.raises(Spare3dError, match="no message with the role assistant"):
        spare3d.reward(sample, [{"role": "user", "content": text}])
