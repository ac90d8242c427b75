"""What every question must pass. No gate knows which candidate is the true one.

`size` is that of the images. With None a question is judged as format 1 was, which let evidence
lie anywhere.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations, permutations
from typing import Any, NamedTuple

from spare3d.answers.choice import Witness
from spare3d.arrays import Bits
from spare3d.drawing.compare import (
    ANY_CLUTTER,
    LEAST_DIFFERENCE,
    Difference,
    densest_box,
    difference,
    stands_clear,
)
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.legibility import illegibility, most_clutter
from spare3d.drawing.runs import plainest_line
from spare3d.drawing.views import PAGE
from spare3d.errors import Rejected
from spare3d.tasks.difficulty import USUAL_LURE, difficulty, format_1_difficulty


class Evidence(NamedTuple):
    """The view in which two solids differ most, of those in which that can be seen."""

    view: str
    truth: Drawing
    other: Drawing
    difference: Difference
    views: tuple[str, ...]  # all the given ones in which they differ


def require_legible(drawings: Iterable[Drawing], size: int | None = PAGE) -> None:
    for drawing in drawings:
        if fault := illegibility(drawing, size or PAGE):
            raise Rejected(f"a drawing is {fault}")


def require_distinct(pairs: Iterable[tuple[Drawing, Drawing]], size: int | None = PAGE) -> None:
    for first, second in pairs:
        found = difference(first.trace, second.trace)
        if found.length < LEAST_DIFFERENCE:
            raise Rejected("two options look alike")
        if not stands_clear(*_has_and_lacks(first, second, found), _clutter(size)):
            raise Rejected("two options differ only amid clutter")


def _clutter(size: int | None) -> int:
    return most_clutter(size) if size else ANY_CLUTTER


def _has_and_lacks(first: Drawing, second: Drawing, found: Difference) -> tuple[Bits, Bits]:
    return (first.trace, second.trace) if found.in_first else (second.trace, first.trace)


def contradiction(
    truth: Mapping[str, Drawing], other: Mapping[str, Drawing], size: int | None = PAGE
) -> Evidence:
    found = {view: difference(truth[view].trace, other[view].trace) for view in truth}
    views = tuple(view for view in found if found[view].length >= LEAST_DIFFERENCE)
    if not views:
        raise Rejected("the given views fit two options")
    for view in sorted(views, key=lambda view: -found[view].length):
        if stands_clear(*_has_and_lacks(truth[view], other[view], found[view]), _clutter(size)):
            return Evidence(view, truth[view], other[view], found[view], views)
    raise Rejected("the evidence lies amid clutter")


def proof(
    options: list[Drawing],
    against: Callable[[int, int], Evidence],
    answer: int,
    size: int | None = PAGE,
    usual_lure: float = USUAL_LURE,
) -> dict[str, Any]:
    """A choice's truth, once any option is shown to make a fair answer.

    `against(i, j)` is what contradicts option j were option i the true one.
    """
    require_legible(options, size)
    require_distinct(combinations(options, 2), size)
    places = range(len(options))
    evidence = {pair: against(*pair) for pair in permutations(places, 2)}
    hardness = difficulty(options, evidence, usual_lure) if size else format_1_difficulty(evidence)
    own = {j: evidence[answer, j] for j in places if j != answer}
    return {
        "answer": answer,
        "difficulty": round(hardness, 3),
        "witnesses": [_witness(*each, size) for each in own.items()],
        "settled_by": sorted(set.intersection(*(set(each.views) for each in own.values()))),
    }


def _witness(option: int, evidence: Evidence, size: int | None) -> dict[str, Any]:
    length, hidden, in_truth = evidence.difference
    traces = _has_and_lacks(evidence.truth, evidence.other, evidence.difference)
    box = densest_box(*traces, _clutter(size))
    drawn_in = "answer" if in_truth else "distractor"
    told: tuple[Any, ...] = option, evidence.view, list(box), length, hidden, drawn_in
    if size:
        has, lacks = (evidence.truth, evidence.other)[:: 1 if in_truth else -1]
        told += plainest_line(has, lacks, box)
    return dict(zip(Witness._fields, told, strict=False))
