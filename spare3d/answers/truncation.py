"""Replies that a server or trainer reports as cut off. Exports carry a copy of this module."""

from collections.abc import Mapping
from typing import Any

# As OpenAI, Anthropic, Gemini, Ollama and `spare3d run` name the field, in lower case.
FINISH_REASON_KEYS = ("finish_reason", "stop_reason", "finishreason", "done_reason", "stop")
TRUNCATION_FLAG_KEYS = ("truncated", "is_truncated")
_TRUNCATING_REASONS = {
    *("length", "max_tokens", "max_output_tokens", "max_completion_tokens", "max_new_tokens"),
    *("model_length", "model_context_window_exceeded", "content_filter", "abort", "aborted"),
}


class TruncatedReply(str):
    """The text of a reply that was cut off. It can be displayed, but it holds no answer."""

    def __str__(self) -> "TruncatedReply":
        """`str(reply)` keeps the type, so that a conversion cannot make the reply gradable."""
        return self


def is_truncated(record: Mapping[str, Any]) -> bool:
    """Whether a field of `record` (a message, or a row of predictions) reports a cut-off reply."""
    for key, value in record.items():
        field_name = str(key).lower()
        if field_name in FINISH_REASON_KEYS and _normalize_reason(value) in _TRUNCATING_REASONS:
            return True
        if field_name in TRUNCATION_FLAG_KEYS and str(value).strip().lower() in ("true", "1"):
            return True
    return record.get("status") == "incomplete"  # OpenAI's Responses API


def _normalize_reason(reason: object) -> str:
    """SGLang gives `{"type": "length"}`, and an enum prints as `FinishReason.MAX_TOKENS`."""
    name = reason.get("type") if isinstance(reason, Mapping) else reason
    return str(name).strip().lower().rpartition(".")[2]
