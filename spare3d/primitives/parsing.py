"""From a program's text, as people and models write it, to the data that `Program` validates."""

import re
from typing import Any

import pyjson5

MAX_NESTING_DEPTH = 32
MAX_NAME_LENGTH = 80
# Keys that describe and do not shape. Any other unknown key may be a misspelling, so it fails.
ANNOTATION_KEYS = frozenset(
    {"name", "id", "label", "title", "comment", "comments", "_comment", "//", "description"}
    | {"note", "notes", "remark", "remarks", "$schema"}
)
UNIT_KEYS = frozenset({"unit", "units"})
MILLIMETER_NAMES = ("mm", "millimeter", "millimeters", "millimetre", "millimetres")
_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")  # No-break and typographic spaces.
# A minus sign, a zero-width space, and the opening of a comment as Python writes it.
_REPLACEMENTS = {"\u2212": "-", "\u200b": "", " #": " //", "\n#": "\n//", "\t#": "\t//"}


def decode_program(text: str) -> Any:
    """Decode JSON5, which allows comments, trailing commas, single quotes and any space.

    No word of a program depends on its letter case.

    Raises:
        ValueError: `text` is not JSON5.
    """
    text = text.lower()
    try:
        return pyjson5.decode(text, MAX_NESTING_DEPTH)
    except pyjson5.Json5DecoderException:
        for old, new in _REPLACEMENTS.items():
            text = text.replace(old, new)
    try:
        return pyjson5.decode(text, MAX_NESTING_DEPTH)
    except pyjson5.Json5DecoderException as error:
        raise ValueError(_describe_syntax_error(error, text)) from None


def _describe_syntax_error(error: pyjson5.Json5DecoderException, text: str) -> str:
    """The library counts characters from 1, and gives the position only in its message."""
    match = re.search(r"near (\d+)", str(error.message))
    if not text.strip():
        return "the text is empty"
    if not match:
        return str(error.message).lower()
    lines = text[: int(match[1])].split("\n")
    problem = "an unclosed value" if isinstance(error, pyjson5.Json5EOF) else "unexpected text"
    return f"{problem} at line {len(lines)} column {len(lines[-1])}"


def normalize_keys(value: Any) -> Any:
    """Return `value` without annotations or nulls, and with `centre` for `center`, at any depth.

    A shape keeps its `name`, if that is short text.

    Raises:
        ValueError: A unit other than the millimeter is named.
    """
    if isinstance(value, list):
        return [normalize_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    normalized = {}
    for key, item in value.items():
        if item is None:
            continue
        if key in UNIT_KEYS and str(item).lower() not in MILLIMETER_NAMES:
            raise ValueError(f"{key}: lengths must be in mm, not {str(item)[:20]!r}")
        if key == "name" and "kind" in value and _is_short_text(item):
            normalized[key] = _SPACE.sub(" ", item)
        elif key not in ANNOTATION_KEYS | UNIT_KEYS:
            normalized["centre" if key == "center" else key] = normalize_keys(item)
    return normalized


def _is_short_text(name: object) -> bool:
    return isinstance(name, str) and len(name) <= MAX_NAME_LENGTH
