"""The rows and the reward that TRL is given. These need neither TRL nor a model."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import spare3d
from spare3d import Spare3dError
from spare3d.outputs.messages import true_reply, truth_of

POSE, SOLID = "isometric-to-pose", "solid-generation"


def test_each_tasks_true_reply_earns_the_whole_reward(release):
    stored = spare3d.dataset(release, POSE, "test", form="prompt")
    parts = stored, spare3d.stream(SOLID, form="composite")[:2]
    taught, asked = (spare3d.trl_dataset(*parts, sft=sft)[:] for sft in (True, False))
    assert asked["task"] == [POSE] * 4 + [SOLID] * 2 and asked["prompt"] == taught["prompt"]
    content = asked["prompt"][0][0]["content"]
    assert "".join(part.get("text", "<image>") for part in content) == stored[0]["prompt"]
    assert np.array_equal(asked["images"][0], stored[0]["images"])
    assert taught["completion"][0][0]["content"][0]["text"].startswith(stored[0]["reason"])

    logged, replies = {}, taught["completion"]
    assert spare3d.trl_reward(completions=replies, prompts=[], **asked) == [1] * 6
    replies[0], replies[4] = "I cannot tell.", replies[5]
    rewards = spare3d.trl_reward(completions=replies, log_metric=logged.__setitem__, **asked)
    assert rewards[0] == 0 and rewards[4] < 1 and logged == {"solved": 4 / 6}


class FakeTrainer:
    """What `trl_reward` uses of a `GRPOTrainer`. A token is a string, and "[...]" is special."""

    def __init__(self, generation_prompt):
        self.eos_token_ids, self.chat_template_kwargs = ["[EOS]"], {}
        self.processing_class = SimpleNamespace(
            decode="".join, apply_chat_template=lambda *_, **__: generation_prompt
        )

    def log_metric(self, name, value):
        pass

    def compute_reward(self, sample, tokens):
        content = "".join(token for token in tokens if not token.startswith("["))
        [reward] = spare3d.trl_reward(
            prompts=[[{"role": "user", "content": "Which?"}]],
            completions=[[{"role": "assistant", "content": content}]],
            completion_ids=[tokens],
            truth=[json.dumps(truth_of(sample))],
            log_metric=self.log_metric,
        )
        return reward


@pytest.mark.parametrize("task", [POSE, SOLID])
def test_only_a_finished_reply_earns_a_reward(solid_release, task):
    sample = spare3d.dataset(solid_release, task, "test", form="prompt")[0]
    reply = true_reply(sample["answer"], sample)
    plain, thinking = FakeTrainer("assistant\n"), FakeTrainer("assistant\n<think>\n")
    assert plain.compute_reward(sample, [reply, "[EOS]"]) == 1
    assert plain.compute_reward(sample, [reply]) == 0
    assert plain.compute_reward(sample, ["[THINK]", reply, "[/THINK]", "[EOS]"]) == 0
    assert plain.compute_reward(sample, ["[THINK]", "Hm", "[/THINK]", reply, "[EOS]"]) == 1
    assert thinking.compute_reward(sample, [reply, "[EOS]"]) == 0
    assert thinking.compute_reward(sample, ["Hm</think>", reply, "[EOS]"]) == 1

    truths = [json.dumps(truth_of(sample))] * 2
    completions = [reply, f"Hm</think>{reply}"]
    assert spare3d.trl_reward(completions, truths, prompts=["<think>\n"] * 2) == [0, 1]
    completions = [[{"role": "assistant", "reasoning_content": reply}], reply]
    assert spare3d.trl_reward(completions, truths) == [0, 1]


def test_every_rank_gets_the_same_rows_of_a_stream(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        rows = spare3d.trl_dataset(spare3d.stream(POSE, form="prompt"))
        assert len(rows) == 10**6
        assert [json.loads(truth)["index"] for truth in rows[:3]["truth"]] == [0, 1, 2]


@pytest.mark.slow
def test_sft_never_teaches_an_empty_program(step_folder):
    request = {"form": "prompt", "jobs": 1}
    mixed = spare3d.stream(SOLID, solids=["csg", step_folder], **request)[:4]
    assert "" in [each["answer"] for each in mixed]
    taught = spare3d.trl_dataset(mixed, sft=True)[:]["completion"]
    assert all("base" in each[0]["content"][0]["text"] for each in taught)
    with pytest.raises(Spare3dError, match="no program"):
        spare3d.trl_dataset(spare3d.stream(SOLID, solids=step_folder, **request), sft=True)


def test_what_is_no_prompt_is_refused_at_once(release):
    with pytest.raises(Spare3dError, match='form="prompt"'):
        spare3d.trl_dataset(spare3d.dataset(release, POSE))
    with pytest.raises(Spare3dError, match="what dataset, stream or ask gives"):
        spare3d.trl_dataset(release)


def test_a_script_is_taught_but_never_rewarded():
    scripts = spare3d.stream(SOLID, form="prompt", cadquery=True)
    assert "cq.Workplane" in str(spare3d.trl_dataset(scripts, sft=True)[0]["completion"])
    with pytest.raises(Spare3dError, match="no reward"):
        spare3d.trl_dataset(scripts)
