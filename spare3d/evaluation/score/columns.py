"""Which column of a table holds the predictions. Grading the truth would score 100%."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spare3d.answers.reading import LETTERS, read_choice, read_number
from spare3d.answers.truncation import FINISH_REASON_KEYS, TRUNCATION_FLAG_KEYS
from spare3d.answers.worded import as_number
from spare3d.errors import Spare3dError, listing, unknown

ID_NAMES = ("id", "question_id")
# A harness writes the truth under "answer", beside its own "prediction".
DOCUMENTED = ("prediction", "response")
MOST_LOOKED_AT = 1000  # cells of a column
_PREDICTED = re.compile(
    r"pred|answer|respon|repl(y|ies)|output|guess|completion|generat|choice\b|chosen|hypoth"
)
# What our exports and runs put beside the answers.
_BESIDE = re.compile(
    r"|(question_)?id|rotation|(g_)?index|unnamed.*|poses?|[a-h]|options|tolerance|difficulty"
    r"|question|prompt|seed|epoch|step|run|" + "|".join(FINISH_REASON_KEYS + TRUNCATION_FLAG_KEYS)
)
_ANY_OPTION = [f"Pose {number}" for number in range(1, len(LETTERS) + 1)]


def spelt(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


class Wanted(NamedTuple):
    column: str | None = None  # if the user has named it
    numbers: bool = False  # whether any number could be an answer

    def among(self, table: Mapping[str, Sequence[Any]], place: str) -> str:
        """`table` holds each column's cells, under its name as `spelt`."""
        if self.column:
            if spelt(self.column) not in table:
                raise Spare3dError(f"{place}: {unknown('column', self.column, table)}")
            return spelt(self.column)
        for name in DOCUMENTED:
            if name in table:
                return name
        found = [
            name
            for name, cells in table.items()
            if _PREDICTED.search(name)
            or (not _BESIDE.fullmatch(name) and self._could_answer(cells[:MOST_LOOKED_AT]))
        ]
        if len(found) == 1 and _PREDICTED.search(found[0]):
            return found[0]
        doubt = (
            f"{listing(repr(name[:40]) for name in found[:8])} could hold"
            if found
            else "no column holds"
        )
        raise Spare3dError(
            f"{place}: {doubt} the predictions;"
            " call their column 'prediction', or name it with --column"
        )

    def _could_answer(self, cells: Sequence[Any]) -> bool:
        given = [cell for cell in cells if cell not in (None, "")]
        numbers = [as_number(cell) for cell in given]
        if given and None not in numbers:
            return self.numbers or all(number in range(len(LETTERS) + 1) for number in numbers)
        return any(
            isinstance(cell, dict)
            or (isinstance(cell, list) and any(isinstance(e, dict) for e in cell))
            or read_choice(str(cell).strip("[]"), _ANY_OPTION) is not None
            or (self.numbers and read_number(str(cell)) is not None)
            for cell in given
        )
