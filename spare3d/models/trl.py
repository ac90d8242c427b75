"""Samples as a dataset for TRL's trainers, and the reward in the form that GRPO calls."""

import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import accumulate
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image

from spare3d.answers import SolidAnswer
from spare3d.answers.delimiters import restore_delimiters
from spare3d.answers.truncation import TruncatedReply
from spare3d.answers.worded import as_reply
from spare3d.errors import Spare3dError, missing_extra
from spare3d.evaluation.score.reward import reward
from spare3d.generator.stream import share
from spare3d.outputs.messages import NO_REWARD, content_of, true_reply, truth_of
from spare3d.outputs.samples import Sample, Samples

MOST_ROWS = 10**6  # of an endless stream, since a trainer shuffles the numbers of all its rows
MOST_PASSED = 100  # samples in a row with no reply to learn


def trl_dataset(*samples: Samples, sft: bool = False) -> Any:
    """A `datasets.Dataset` of `dataset`'s, `stream`'s or `ask`'s prompts, each made when read.

    With `sft` each has its true reply as `completion`, and else what `trl_reward` needs.
    """
    if not find_spec("datasets"):
        raise missing_extra("training with TRL", "trl")
    from datasets import Dataset

    if not samples or not all(isinstance(each, Samples) and each for each in samples):
        raise Spare3dError("trl_dataset takes what dataset, stream or ask gives, and none empty")
    parts = [_for_every_rank(each) for each in samples]
    rows = _Rows(parts, list(accumulate(map(len, parts), initial=0)), sft)
    rows({"prompt": rows.starts[:-1]})  # so that a fault shows now, and not in the first step
    # The trainers drop the columns that they do not know, so the row's number goes by this name.
    return Dataset.from_dict({"prompt": np.arange(rows.starts[-1])}).with_transform(rows)


def trl_reward(
    completions: Sequence[Any],
    truth: Sequence[str],
    log_metric: Callable[[str, float], None] | None = None,
    *,
    prompts: Sequence[Any] = (),
    completion_ids: Sequence[Sequence[int]] = (),
    **_: object,
) -> list[float]:
    """`reward` for each completion, and 0 for one that was cut off or is still reasoning.

    The trainer also logs the share that is right, as `solved`.
    """
    # TRL passes neither a finish reason nor its tokenizer, but `log_metric` is a bound method.
    trainer = getattr(log_metric, "__self__", None)
    replies = list(completions)
    if completion_ids and hasattr(trainer, "eos_token_ids"):
        rollouts = zip(prompts, completions, completion_ids, strict=True)
        replies = [_decode_rollout(trainer, *rollout) for rollout in rollouts]
    elif prompts:
        replies = [_continue_prompt(*pair) for pair in zip(prompts, completions, strict=True)]
    samples = map(json.loads, truth)
    rewards = [reward(sample, reply) for sample, reply in zip(samples, replies, strict=True)]
    if log_metric:
        log_metric("solved", fmean(each == 1 for each in rewards))
    return rewards


def _decode_rollout(trainer: Any, prompt: Any, completion: Any, token_ids: Sequence[int]) -> str:
    """The text of `completion`, with what its `token_ids` and the chat template show of it."""
    reply = str(as_reply(completion, "the completion") or "")
    if not token_ids or token_ids[-1] not in trainer.eos_token_ids:
        return TruncatedReply(reply)
    processor = trainer.processing_class
    if not isinstance(prompt, str):
        prompt = processor.apply_chat_template(
            prompt, add_generation_prompt=True, tokenize=False, **trainer.chat_template_kwargs
        )
    return restore_delimiters(reply, processor.decode(token_ids[:-1]), prompt)


def _continue_prompt(prompt: Any, completion: Any) -> Any:
    """`completion` after any thinking delimiter that ends `prompt`, if both are text."""
    if isinstance(prompt, str) and isinstance(completion, str):
        return restore_delimiters(completion, completion, prompt)
    return completion


def _for_every_rank(samples: Samples) -> Samples:
    """A stream gives each rank its own share, but TRL shares out one dataset by itself.

    In GRPO a group would otherwise hold different questions, and compare their rewards.
    """
    if "index" not in samples[0]:
        return samples
    indices = samples.indices if len(samples) < 2**40 else samples.indices[:MOST_ROWS]
    if indices.step == share(None, None).step:
        start = indices.start - indices.start % indices.step
        indices = range(start, start + len(indices))
    return replace(samples, indices=indices)


@dataclass(frozen=True)
class _Rows:
    parts: list[Samples]
    starts: list[int]
    sft: bool

    def __call__(self, batch: dict[str, list[int]]) -> dict[str, list[Any]]:
        rows = [self._row(number) for number in batch["prompt"]]
        return {name: [row[name] for row in rows] for name in rows[0]}

    def _row(self, number: int) -> dict[str, Any]:
        part = bisect_right(self.starts, number) - 1
        sample = self._sample(self.parts[part], number - self.starts[part])
        content = content_of(sample["prompt"], ({"type": "image"} for _ in sample["images"]))
        row = {
            "prompt": [{"role": "user", "content": content}],
            "images": [Image.fromarray(each) for each in sample["images"]],
        }
        if not self.sft:
            if sample["prompt"].endswith(SolidAnswer(cadquery=True).request):
                raise Spare3dError(NO_REWARD)
            return row | {"task": sample["task"], "truth": json.dumps(truth_of(sample))}
        said = [{"type": "text", "text": true_reply(sample["answer"], sample)}]
        return row | {"completion": [{"role": "assistant", "content": said}]}

    def _sample(self, samples: Samples, index: int) -> Sample:
        """In SFT, a STEP solid gives way to the next, since it has no program to learn."""
        for step in range(MOST_PASSED):
            if "prompt" not in (sample := samples[(index + step) % len(samples)]):
                raise Spare3dError('TRL takes samples of form="prompt" or form="composite"')
            if sample["answer"] or not self.sft:
                return sample
        raise Spare3dError("STEP solids have no program for SFT to learn; train on them with GRPO")
