"""verl's `naive` reward manager, which also tells `reward.py` how each reply began and ended."""

from typing import Any

import numpy as np
from verl.experimental.reward_loop.reward_manager.naive import NaiveRewardManager

PROMPT_SUFFIX_TOKEN_COUNT = 16  # enough for a thinking delimiter that the chat template opened


class Spare3dRewardManager(NaiveRewardManager):  # type: ignore[misc]
    async def run_single(self, data: Any) -> Any:
        """Score the last sequence of `data`, a `DataProto`, with more fields in `extra_info`."""
        data = data[-1:]
        batch = data[0].batch
        prompt_length = len(batch["prompts"])
        is_valid = batch["attention_mask"] == 1
        prompt_ids = batch["prompts"][is_valid[:prompt_length]].tolist()
        reply_ids = batch["responses"][is_valid[prompt_length:]].tolist()
        has_ended = reply_ids[-1:] == [self.tokenizer.eos_token_id]
        max_length = self.config.actor_rollout_ref.rollout.response_length
        # A copy, since the rollouts of one prompt can share one `extra_info`.
        extra_info = dict(data.non_tensor_batch["extra_info"][0]) | {
            "truncated": len(reply_ids) >= max_length and not has_ended,
            "raw_reply": self.tokenizer.decode(reply_ids[:-1] if has_ended else reply_ids),
            "prompt_suffix": self.tokenizer.decode(prompt_ids[-PROMPT_SUFFIX_TOKEN_COUNT:]),
        }
        data.non_tensor_batch["extra_info"] = np.array([extra_info], dtype=object)
        return await super().run_single(data)
