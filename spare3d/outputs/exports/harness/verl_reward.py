"""The reward for spare3d's questions. Name this file as verl's `custom_reward_function.path`."""

from typing import Any

from spare3d.answers.delimiters import restore_delimiters
from spare3d.answers.truncation import is_truncated
from spare3d.outputs.exports.harness.marking import mark


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Any = None, **_: object
) -> dict[str, float]:
    """`score` is the reward, of which a solid can earn a part. `acc` is 1 only if it is solved.

    `reward_manager.py` adds `truncated`, `raw_reply` and `prompt_suffix` to `extra_info`.
    """
    facts: dict[str, Any] = {"options": [""] * 4, "tolerance": 0} | dict(extra_info or {})
    reply = restore_delimiters(
        solution_str, facts.get("raw_reply", solution_str), facts.get("prompt_suffix", "")
    )
    score = 0.0 if is_truncated(facts) else mark(reply, ground_truth, facts) or 0.0
    return {"score": score, "acc": float(score == 1)}
