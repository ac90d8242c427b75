"""The text of a reply in the structures that chat APIs and trainers return."""

from collections.abc import Mapping, Sequence
from typing import Any

from spare3d.answers.truncation import TruncatedReply, is_truncated
from spare3d.errors import Spare3dError

_ASSISTANT_ROLES = ("assistant", "model")
_TEXT_TYPES = ("message", "text", "output_text", "ai")  # "ai" is LangChain's message
# The field that holds the next level: of a message, Gemini's message, a choice and a response.
_BODY_KEYS = ("content", "parts", "message", "choices", "text")
# A message that was cut off in its reasoning, or that calls a tool, may have only these.
_METADATA_KEYS = (
    *("role", "type", "reasoning", "reasoning_content", "thinking", "tool_calls", "refusal"),
    *("finish_reason", "stop_reason"),
)


def is_message(value: Any) -> bool:
    """Whether `value` is a chat message, one of its parts, or a response that wraps it."""
    if not isinstance(value, Mapping) or "base" in value:  # a CSG program is a mapping too
        return False
    return not value or any(key in value for key in (*_BODY_KEYS, *_METADATA_KEYS))


def get_message_body(messages: Sequence[Mapping[str, Any]], location: str) -> Any:
    """The body of the assistant's last message; or, of one message's parts, the joined text.

    It is None if the assistant wrote no text. `location` names `messages` in an error.
    """
    if not any(map(_has_nested_body, messages)):
        texts = [part.get("text") for part in messages if _is_answer_text(part)]
        body = "\n".join(text for text in texts if isinstance(text, str)) or None
        return mark_truncated(body) if any(map(is_truncated, messages)) else body
    replies = [message for message in messages if _is_from_assistant(message)]
    if not replies:
        raise Spare3dError(f"{location} holds no message with the role assistant")
    last = replies[-1]
    bodies = (last[key] for key in _BODY_KEYS if key in last and _is_answer_text(last))
    body = next(bodies, None)
    if isinstance(body, list) and body and all(map(is_message, body)):
        body = get_message_body(body, location)
    elif isinstance(body, Mapping) and is_message(body):
        body = get_message_body([body], location)
    return mark_truncated(body) if is_truncated(last) else body


def mark_truncated(body: Any) -> TruncatedReply:
    """`body` as a reply that earns nothing. Only text is kept, for display."""
    return TruncatedReply(body if isinstance(body, str) else "")


def _has_nested_body(message: Mapping[str, Any]) -> bool:
    return any(key in message for key in ("role", *_BODY_KEYS) if key != "text")


def _is_from_assistant(message: Mapping[str, Any]) -> bool:
    return (message.get("role") or "assistant") in _ASSISTANT_ROLES


def _is_answer_text(part: Mapping[str, Any]) -> bool:
    """False for reasoning, which Gemini flags as `thought` and other APIs give its own type."""
    return (part.get("type") or "text") in _TEXT_TYPES and not part.get("thought")
