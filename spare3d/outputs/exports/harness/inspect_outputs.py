"""Telling a model's reply from a server's error in Inspect's `ModelOutput`."""

from typing import Any


def is_server_error(output: Any) -> bool:
    """Whether `output` holds the text of an HTTP error, which Inspect gives as a completion.

    It does so for a prompt that is too long or is blocked. Such an output has no token usage.
    """
    if not output.choices or output.usage is not None:
        return False
    return output.stop_reason in ("model_length", "content_filter")


def has_reply(output: Any) -> bool:
    """Whether `output` holds text that the model wrote."""
    return bool(output.choices) and not is_server_error(output)
