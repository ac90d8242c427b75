"""The rows of a file of answers: CSV, JSON or JSON Lines, as programs and spreadsheets save it."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from spare3d.answers.messages import get_message_body, mark_truncated
from spare3d.answers.truncation import is_truncated
from spare3d.errors import Spare3dError
from spare3d.evaluation.score.columns import DOCUMENTED, ID_NAMES, Wanted, spelt

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50
_SPACE = re.compile(r"\s*")


class AnswerRow(NamedTuple):
    place: str  # for messages
    id: object
    answer: object
    rotation: object = None


class _Object(list[tuple[str, Any]]):
    """A JSON object as its pairs, since a dict would hide a repeated id."""


Cells = list[tuple[str, Any]]  # one record, under its headings as `spelt`


def answer_rows(content: bytes, name: str, wanted: Wanted) -> list[AnswerRow]:
    """The content tells the format. `name` is for messages."""
    if content.startswith(b"PK\x03\x04"):
        raise Spare3dError(f"{name} is a workbook or an archive; save the answers as CSV or JSON")
    text = content.decode(json.detect_encoding(content), errors="replace")
    is_json = text.lstrip().startswith(("{", "["))
    records = list(_json_rows(text, name) if is_json else _csv_rows(text, name))
    table = defaultdict(list)
    for _, cells in records:
        for heading, cell in cells:
            table[heading].append(cell)
    column = wanted.among(table, name) if records else ""
    return [_answer_row(place, cells, column) for place, cells in records]


def _answer_row(place: str, cells: Cells, column: str) -> AnswerRow:
    record, headings = dict(cells), [heading for heading, _ in cells]
    id_name = next(name for name in ID_NAMES if name in record)
    for name in (id_name, column, "rotation"):
        if headings.count(name) > 1:
            raise Spare3dError(f"{place}: {name!r} is there twice")
    answer = record.get(column)
    if is_truncated(record):
        answer = mark_truncated(get_message_body([{"content": answer}], place))
    elif column not in record and "role" not in record:  # a message need not have content
        raise Spare3dError(f"{place}: it has no {column}")
    return AnswerRow(place, record[id_name], answer, record.get("rotation"))


def _header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    """The header's line, from 0, with its separator and its cells."""
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if len(cells) > 1 and not set(ID_NAMES).isdisjoint(map(spelt, cells)):
                return number, separator, cells
    raise Spare3dError(
        f"{name} has no header with the columns id and answer, and does not start as JSON does"
    )


def _csv_rows(text: str, name: str) -> Iterator[tuple[str, Cells]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # reasoning can be long
    lines = io.StringIO(text, newline=None).readlines()
    start, separator, headings = _header(lines, name)
    names = list(map(spelt, headings))
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    place = f"{name}, line {start + 2}"
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(headings) :]):
                raise Spare3dError(f"{place}: more cells than the header has; quote the answer")
            if any(cell.strip() for cell in cells) and cells != headings:
                cells += [""] * len(headings)
                yield place, list(zip(names, cells, strict=False))
            place = f"{name}, line {start + 2 + reader.line_num}"
    except csv.Error as error:
        raise Spare3dError(f"{place}: a quote is out of place ({error})") from None


def _json_rows(text: str, name: str) -> Iterator[tuple[str, Cells]]:
    """One document, or one after another."""
    decoder, end, line = json.JSONDecoder(object_pairs_hook=_Object, strict=False), 0, 1
    start = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        try:
            value, end = decoder.raw_decode(text, start)
            alone = line == 1 and not text[end : end + 100].strip()
            yield from _rows_in(value, name if alone else f"{name}, line {line}")
        except (ValueError, RecursionError) as error:
            raise Spare3dError(f"{name} is not valid JSON: {error}") from None


def _rows_in(value: Any, place: str) -> Iterator[tuple[str, Cells]]:
    """A record, a list of them, or a mapping from ids; any of these under a name."""
    if isinstance(value, _Object):
        names = [spelt(key) for key, _ in value]
        if not set(ID_NAMES).isdisjoint(names):
            yield place, [(spelt(key), _plain(inner)) for key, inner in value]
        elif not {"answer", *DOCUMENTED}.isdisjoint(names):
            raise Spare3dError(f"{place}: it has no id")
        else:
            for number, (key, inner) in enumerate(value, start=1):
                if isinstance(inner, list) and not key[:1].isdigit():
                    yield from _rows_in(inner, f"{place}, {key[:40]!r}")
                else:
                    yield f"{place}, entry {number}", [("id", key), ("answer", _plain(inner))]
    elif isinstance(value, list):
        for number, inner in enumerate(value, start=1):
            yield from _rows_in(inner, f"{place}, entry {number}")
    else:
        raise Spare3dError(f"{place}: it is not an object with id and answer")


def _plain(value: Any) -> Any:
    if isinstance(value, _Object):
        return {key: _plain(inner) for key, inner in value}
    return list(map(_plain, value)) if isinstance(value, list) else value
