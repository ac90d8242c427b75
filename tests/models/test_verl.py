"""The exported reward manager, over a fake of the verl class that it extends."""

import asyncio
import runpy
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import spare3d

MAX_RESPONSE_LENGTH = 3
PAD, EOS, THINK, END_THINK, ANSWER, WORD = range(6)
TOKEN_TEXTS = ["<pad>", "<eos>", "[THINK]", "[/THINK]", "Answer: B", "\nDone."]


def decode_tokens(token_ids):
    return "".join(TOKEN_TEXTS[token_id] for token_id in token_ids)


@dataclass
class FakeDataProto:
    """One padded sequence. Indexing and slicing both give the sequence itself."""

    batch: dict
    non_tensor_batch: dict

    def __getitem__(self, _):
        return self


class FakeNaiveRewardManager:
    tokenizer = SimpleNamespace(eos_token_id=EOS, decode=decode_tokens)
    config = SimpleNamespace(
        actor_rollout_ref=SimpleNamespace(
            rollout=SimpleNamespace(response_length=MAX_RESPONSE_LENGTH)
        )
    )

    def __init__(self, compute_score):
        self.compute_score = compute_score

    async def run_single(self, data):
        reply = decode_tokens(token for token in data.batch["responses"] if token >= ANSWER)
        return self.compute_score("spare3d", reply, "B", data.non_tensor_batch["extra_info"][0])


@pytest.fixture(scope="module")
def manager(release, tmp_path_factory):
    directory = tmp_path_factory.mktemp("verl") / "export"
    spare3d.export(release, directory, "verl", task="isometric-to-pose", split="test", jobs=1)
    naive = SimpleNamespace(NaiveRewardManager=FakeNaiveRewardManager)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "verl.experimental.reward_loop.reward_manager.naive", naive)
        manager_class = runpy.run_path(str(directory / "reward_manager.py"))["Spare3dRewardManager"]
    return manager_class(runpy.run_path(str(directory / "reward.py"))["compute_score"])


@pytest.mark.parametrize(
    ("prompt_ids", "reply_ids", "expected"),
    [
        ([WORD], [ANSWER, EOS], 1),
        ([WORD], [ANSWER, WORD, EOS], 1),
        ([WORD], [ANSWER, WORD, WORD], 0),
        ([WORD], [THINK, ANSWER, EOS], 0),
        ([WORD, THINK], [ANSWER, EOS], 0),
        ([WORD, THINK], [END_THINK, ANSWER, EOS], 1),
    ],
)
def test_only_a_finished_reply_earns_a_reward(manager, prompt_ids, reply_ids, expected):
    prompts = np.array([PAD, *prompt_ids])
    responses = np.pad(reply_ids, (0, MAX_RESPONSE_LENGTH - len(reply_ids)))
    attention_mask = (np.concatenate([prompts, responses]) != PAD).astype(int)
    batch = {"prompts": prompts, "responses": responses, "attention_mask": attention_mask}
    shared_info = {}
    result = asyncio.run(manager.run_single(FakeDataProto(batch, {"extra_info": [shared_info]})))
    assert result == {"score": expected, "acc": expected} and shared_info == {}
