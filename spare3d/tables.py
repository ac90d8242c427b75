"""Rows as text, Markdown or CSV. What a cell holds stays text in each, whoever wrote it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from tabulate import tabulate

Row = dict[str, Any]  # by heading; one that a row lacks is empty there
WIDEST = 100  # characters of a cell in text or Markdown; a longer one keeps its two ends
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_FIGURE = re.compile(r"(?:[-+<]?[\d.]+%?(?: to [-+]?[\d.]+%?)?)?")


def text_table(rows: Sequence[Row]) -> str:
    return _aligned(_cells(rows), "plain")


def markdown_table(rows: Sequence[Row]) -> str:
    def cell(text: str) -> str:
        return text if _FIGURE.fullmatch(text) else re.sub("^  ", "&emsp;", markdown(text))

    return _aligned([list(map(cell, line)) for line in _cells(rows)], "pipe")


def csv_table(rows: Sequence[Row]) -> str:
    written = io.StringIO()
    csv.writer(written).writerows(map(inert, _lines(rows)))
    return written.getvalue()


def inert(row: Iterable[Any]) -> list[Any]:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return [
        f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
        for cell in row
    ]


def printable(text: str) -> str:
    """It can neither add a row nor steer the terminal."""
    return "".join(each if each.isprintable() else "?" for each in re.sub(r"\s", " ", text))


def markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _lines(rows: Sequence[Row]) -> list[list[Any]]:
    """The headings first. One that only some rows have comes after the same one as in them."""
    headings: list[str] = []
    for own in dict.fromkeys(map(tuple, rows)):
        for before, heading in zip((None, *own), own, strict=False):
            if heading not in headings:
                headings.insert(headings.index(before) + 1 if before else 0, heading)
    return [headings, *([row.get(heading) for heading in headings] for row in rows)]


def _cells(rows: Sequence[Row]) -> list[list[str]]:
    def cell(value: Any) -> str:
        text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
        half = WIDEST // 2
        return printable(text if len(text) <= WIDEST else f"{text[:half]}…{text[-half:]}")

    return [list(map(cell, line)) for line in _lines(rows)]


def _aligned(lines: list[list[str]], form: str) -> str:
    headings, *body = lines
    figures = (all(map(_FIGURE.fullmatch, column)) for column in zip(*body, strict=True))
    return tabulate(
        body,
        headings,
        form,
        disable_numparse=True,
        colalign=["right" if each else "left" for each in figures],
        preserve_whitespace=True,
    )
