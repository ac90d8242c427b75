"""A prompt and its true reply, as chats hold them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from spare3d.outputs.prompts import IMAGE

Part = dict[str, Any]
# Such a reward would be 0 for every reply, and training would quietly learn nothing.
NO_REWARD = "a CadQuery script has no reward, since spare3d never runs a model's code; ask for JSON"


def content_of(prompt: str, images: Iterable[Part]) -> list[Part]:
    """The text in pieces, with each image's part where the prompt places it."""
    first, *others = prompt.split(IMAGE)
    content = [{"type": "text", "text": first}]
    for image, text in zip(images, others, strict=True):
        content += [image, {"type": "text", "text": text}]
    return content


def true_reply(answer: str, facts: Mapping[str, Any]) -> str:
    """What a model is tuned to say. A program is a reply as it is, and a STEP solid has none."""
    if facts.get("reference"):
        return answer
    # Among several letters, older versions of VLMEvalKit need these words.
    reasoning = facts["reason"] and f"{facts['reason']}\nSo the answer is {answer}.\n"
    return f"{reasoning}Answer: {answer}"


def truth_of(sample: Mapping[str, Any]) -> dict[str, Any]:
    """All of a sample but its prompt, as JSON holds it. `reward` and `feedback` take it."""
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in sample.items()
        if name not in ("prompt", "images")
    }
