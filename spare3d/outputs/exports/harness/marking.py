"""One reply's mark, as `spare3d score` would give it."""

from typing import Any

from spare3d.answers.reading import judge


def mark(reply: str, truth: str, facts: dict[str, Any]) -> float | None:
    """From 0 to 1, and 1 only if it is right. None if the reply holds no clear answer."""
    if facts.get("reference"):
        import spare3d  # only a solid needs it, to be drawn

        return spare3d.reward({**facts, "grading": '{"kind": "solid"}'}, reply)
    right = judge(reply, truth, facts["options"], facts["tolerance"])
    return None if right is None else float(right)
