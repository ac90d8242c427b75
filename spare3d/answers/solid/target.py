"""A true program as a model should learn to write it: short, with no digit that is not drawn."""

import json
from contextlib import suppress
from typing import Any

from spare3d.answers.solid.grading import grade_solid
from spare3d.answers.solid.reference import Reference
from spare3d.answers.solid.submission import mesh_program
from spare3d.errors import Rejected, Spare3dError
from spare3d.primitives.measures import AXES
from spare3d.primitives.program import Program
from spare3d.primitives.shapes import Primitive

Written = dict[str, Any]


def target(program: Program, reference: Reference) -> str:
    """Return `program` as text, with the fewest decimal places that still solve the question."""
    exact = _text(program, None)
    for decimal_places in (reference.decimal_places, reference.decimal_places + 1):
        if (rounded := _text(program, decimal_places)) == exact:
            break
        with suppress(Rejected, Spare3dError):
            answer = mesh_program(Program.parse(rounded), max(reference.size))
            if grade_solid(answer.solid, reference).solved:
                return rounded
    return exact


def _text(program: Program, digits: int | None) -> str:
    """One line a shape."""
    steps = [
        step.model_dump(mode="json", exclude_none=True)
        | {"primitive": _shape(step.primitive, digits)}
        for step in program.steps
    ]
    lines = ",".join(f"\n {json.dumps(_whole(step))}" for step in steps)
    return f'{{"base": {json.dumps(_whole(_shape(program.base, digits)))},\n "steps": [{lines}]}}'


def _shape(shape: Primitive, digits: int | None) -> Written:
    written: Written = {"kind": shape.kind} | shape.model_dump(mode="json", exclude_defaults=True)
    if digits is None:
        return written
    spans = {AXES.index(shape.axis): written["height"]} if "height" in written else {}
    if "size" in written and "angle" not in written:
        spans = dict(enumerate(written["size"]))
    short: Written = _rounded(written, digits)
    # Faces are rounded, and not centres and lengths, so that flush ones stay flush.
    for k, span in spans.items():
        low, high = (round(shape.centre[k] + side * span / 2, digits) for side in (-1, 1))
        if "centre" in short:
            short["centre"][k] = round((low + high) / 2, digits + 1)
        if "size" in short:
            short["size"][k] = round(high - low, digits)
        else:
            short["height"] = round(high - low, digits)
    return short


def _rounded(value: Any, digits: int) -> Any:
    return _each_number(value, lambda number: round(number, digits))


def _whole(value: Any) -> Any:
    return _each_number(value, lambda number: int(number) if number.is_integer() else number)


def _each_number(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {key: _each_number(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [_each_number(inner, change) for inner in value]
    return change(value) if isinstance(value, float) else value
