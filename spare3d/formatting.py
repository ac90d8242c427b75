"""Values as text for messages, in the notation of the command line and the docs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_NAME_LIST_SETTINGS = ("solids", "tasks", "hold_out")  # other lists are ranges or ratios


def format_values(values: Iterable[object]) -> str:
    """Return `values` with commas between them, or "none" if there are none."""
    return ", ".join(map(str, values)) or "none"


def format_shape(shape: Sequence[int]) -> str:
    """Return an array's `shape` as "200 × 200 × 3"."""
    return " × ".join(map(str, shape)) or "scalar"


def format_setting(name: str, value: object) -> str:
    """Return the JSON `value` of the setting `name` as it is typed on the command line."""
    if value is None or value == []:
        return "unset"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return ("," if name in _NAME_LIST_SETTINGS else ":").join(map(str, value))
    return str(value)


def describe_changes(stored: Mapping[str, Any], requested: Mapping[str, Any]) -> list[str]:
    """Return a phrase such as "split 8:1:1, not 0:0:1" for each requested setting that differs."""
    return [
        f"{name} {format_setting(name, stored.get(name))}, not {format_setting(name, value)}"
        for name, value in requested.items()
        if stored.get(name) != value
    ]
