"""The guarantees that hold across questions: counts, balance, repeats and leaks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from spare3d.answers import Choice
from spare3d.arrays import Bits, Vector
from spare3d.formatting import format_values
from spare3d.outputs.release import Release
from spare3d.sources.families import (
    RATIO,
    SPLITS,
    document_of,
    near_copies,
    shape_family,
    shape_split,
    split_counts,
    split_of,
)
from spare3d.tasks.statement import Statement


class Violation(NamedTuple):
    place: str  # a question, a file, or a task's split
    fault: str

    def __str__(self) -> str:
        return f"{self.place}: {self.fault}"


class Summary(NamedTuple):
    """What these checks need from one question."""

    id: str
    task: str
    split: str
    planned: dict[str, Any]  # its answer, and its facts
    family: str
    source: str | None
    solid: str  # its program or its file, hashed
    file: str  # that file's name
    proportions: Vector | None
    inputs: int  # its given drawings together, hashed
    drawings: list[int]

    def at_fault(self, fault: str) -> Violation:
        return Violation(f"question {self.id}", fault)


def violations_across(release: Release, found: dict[str, list[Summary]]) -> Iterator[Violation]:
    leads: dict[int, list[Summary]] = {}  # each question once, where two tasks share one
    for task, rows in found.items():
        statement = release.statement(task)
        yield from _counts(statement, rows, release.settings)
        for mine, theirs in zip(rows, leads.setdefault(statement.lead, rows), strict=False):
            if (mine.inputs, mine.split) != (theirs.inputs, theirs.split):
                yield mine.at_fault(f"does not have the inputs of {theirs.id}")
        yield from _misplaced(release, rows)
        if release.format > 1:
            yield from _mixture(release, task, rows)
    own = [row for rows in leads.values() for row in rows]
    yield from _repeats(own)
    yield from _shared_sources(own, release.settings["uses"])
    if release.format > 1:  # format 1 did not promise these
        yield from _near_copies(release, own)


def _counts(
    statement: Statement, found: list[Summary], settings: dict[str, Any]
) -> Iterator[Violation]:
    for index, row in enumerate(found):
        if row.id.partition("-")[0] != statement.digits(index):
            yield row.at_fault(f"stands in the place of {statement.digits(index)}")
            break
    values: dict[str, Sequence[Any]] = {}
    if isinstance(statement.answer, Choice):
        values["answer"] = range(statement.answer.count)
    values |= {name: each for name, each in statement.strata.items() if name in statement.facts}
    for split, expected in split_counts(settings["questions"], tuple(settings["split"])).items():
        place, rows = f"{statement.name} {split}", [row for row in found if row.split == split]
        if len(rows) != expected:
            yield Violation(place, f"has {len(rows)} questions, not {expected}")
        for names in [*([name] for name in values), *([list(values)] * (len(values) > 1))]:
            tally = Counter(tuple(row.planned[name] for name in names) for row in rows)
            counts = [tally[each] for each in product(*(values[name] for name in names))]
            if max(counts) - min(counts) > 1:
                what = " with ".join(f"{name}s" for name in names)
                yield Violation(place, f"its {what} are not balanced: {format_values(counts)}")


def _misplaced(release: Release, rows: list[Summary]) -> Iterator[Violation]:
    ratio = RATIO if release.format > 1 else tuple(release.settings["split"])
    for row in rows:
        split: str | None = split_of(row.family, ratio)
        if row.file and release.format > 1:
            if not row.proportions or shape_family(row.proportions) != row.family:
                yield row.at_fault("its family is not that of its proportions")
            split = release.settings["all_in"] or (row.proportions and shape_split(row.proportions))
        if split != row.split:
            yield row.at_fault(f"its family belongs in {split or 'no split'}")


def _mixture(release: Release, task: str, rows: list[Summary]) -> Iterator[Violation]:
    for split in SPLITS:
        tally = Counter(row.source for row in rows if row.split == split)
        counts = [tally[source] for source in release.sources]
        if max(counts) - min(counts) > 1 or sum(counts) < tally.total():
            shares = format_values(
                f"{count} from {source or 'no source'}" for source, count in tally.items()
            )
            yield Violation(f"{task} {split}", f"its sources are not in equal shares: {shares}")


def _repeats(rows: list[Summary]) -> Iterator[Violation]:
    digests: Bits = np.fromiter((each for row in rows for each in row.drawings), np.uint64)
    owners = np.repeat(np.arange(len(rows)), [len(row.drawings) for row in rows])
    order = np.argsort(digests, kind="stable")
    repeated = np.flatnonzero(digests[order][1:] == digests[order][:-1])
    for first, later in sorted({(owners[order[i]], owners[order[i + 1]]) for i in repeated}):
        yield rows[later].at_fault(f"shares a drawing with question {rows[first].id}")


def _shared_sources(rows: list[Summary], most_uses: int) -> Iterator[Violation]:
    first: dict[tuple[str, str], Summary] = {}
    uses = Counter[str]()
    for row in rows:
        for what, key in (("solid", row.solid), ("document", document_of(row.file))):
            if key and (earlier := first.setdefault((what, key), row)).split != row.split:
                yield row.at_fault(f"has the {what} of {earlier.id}, in {earlier.split}")
        uses[row.solid] += 1
        if row.file and uses[row.solid] == most_uses + 1:
            yield row.at_fault(f"its solid has served {most_uses} questions already")


def _near_copies(release: Release, rows: list[Summary]) -> Iterator[Violation]:
    by_split = [[row for row in rows if row.split == split] for split in SPLITS]
    for earlier, later in combinations(by_split, 2):
        for row, twin in _twins(later, earlier):
            if row.solid != twin.solid:
                yield row.at_fault(f"has a near copy of the solid of {twin.id}, in {twin.split}")
    held_out = [row for split in by_split[1:] for row in split]
    asking = [row for row in held_out if release.statement(row.task).answer.shows_solid]
    others = [row for row in held_out if not release.statement(row.task).answer.shows_solid]
    for row, twin in _twins(others, asking):
        yield row.at_fault(f"shows the solid that {twin.id} asks for")


def _twins(these: list[Summary], those: list[Summary]) -> Iterator[tuple[Summary, Summary]]:
    """Each of `these` whose solid, or a near copy, is among `those`."""
    same = {row.solid: row for row in those}
    yield from ((row, same[row.solid]) for row in these if row.solid in same)
    mine = [(row, row.proportions) for row in these if row.proportions and row.solid not in same]
    theirs = [(row, row.proportions) for row in those if row.proportions]
    places = near_copies([shape for _, shape in mine], [shape for _, shape in theirs])
    for (row, _), place in zip(mine, places, strict=True):
        if place is not None:
            yield row, theirs[place][0]
