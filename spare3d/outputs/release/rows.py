"""A question as a row of a Parquet file."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from spare3d.drawing.picture import StoredPicture
from spare3d.drawing.styles import PAPER, Style
from spare3d.outputs.figures.layout import question_figure
from spare3d.tasks.question import Question
from spare3d.tasks.statement import Statement

Row = dict[str, Any]
GROUP_ROWS = 25  # what a reader must load to get one question
STATEMENT = b"spare3d"  # in a file's metadata, so that it can be graded away from its release

_IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
_FACTS = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "text": pa.string(),
    "integers": pa.list_(pa.int64()),
    "texts": pa.list_(pa.string()),
}


def schema(statement: Statement) -> pa.Schema:
    drawings = statement.drawings
    # `datasets` takes the columns that this names as images, and infers the rest.
    features = {"info": {"features": {name: {"_type": "Image"} for name in drawings}}}
    return pa.schema(
        [
            ("id", pa.string()),
            *((name, _IMAGE) for name in drawings),
            *((name, _FACTS[kind]) for name, kind in statement.facts.items()),
            *((name, kind) for name, kind in statement.answer.columns.items() if kind),
            ("family", pa.string()),
            ("source", pa.string()),
            ("primitives", pa.int64()),
            ("frame", pa.struct([("centre", pa.list_(pa.float64())), ("side", pa.float64())])),
            ("recipe", pa.string()),
            *((f"{name}_svg", pa.string()) for name in drawings),
        ],
        metadata={"huggingface": json.dumps(features), STATEMENT: json.dumps(statement.to_json())},
    )


def row_of(question: Question) -> Row:
    row: Row = {"id": question.id, **question.given, **question.truth}
    for name in question.names:
        row[name] = {"bytes": question.png(name), "path": None}
        row[f"{name}_svg"] = question.svg(name)
    return row


def question_in(row: Row, statement: Statement, split: str, style: Style = PAPER) -> Question:
    values = dict(row)
    for name in statement.drawings:
        image, text = values.pop(name, None), values.pop(f"{name}_svg", None)
        if image or text:
            values[name] = StoredPicture(image["bytes"] if image else b"", text or "", style)
    names = (*statement.given_drawings, *statement.facts)
    given = {name: values.pop(name) for name in names if name in values}
    return Question(statement, given, values, values.pop("id", ""), split, _shown)


def _shown(question: Question) -> str:
    return question_figure(question).svg()


def _column(values: list[Any], field: pa.Field) -> pa.Array:
    if field.name != "points":
        return pa.array(values, field.type)
    points = pa.FixedSizeListArray.from_arrays(np.concatenate(values).ravel(), 3)
    return pa.ListArray.from_arrays(np.cumsum([0, *map(len, values)], dtype=np.int32), points)


def rows_in(batch: pa.RecordBatch | pa.Table) -> list[Row]:
    """Rows as `row_of` makes them, with points as (N, 3) arrays."""
    if "points" not in batch.schema.names:
        return list(batch.to_pylist())
    clouds = [cloud.values.flatten().to_numpy().reshape(-1, 3) for cloud in batch["points"]]
    rows = batch.drop_columns("points").to_pylist() or [{} for _ in clouds]
    return [row | {"points": cloud} for row, cloud in zip(rows, clouds, strict=True)]


def read_rows(path: Path, columns: Iterable[str] | None = None) -> Iterator[Row]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            yield from rows_in(
                file.read_row_group(group, columns and list(columns), use_threads=False)
            )


class RowWriter:
    """Adds rows to one file, holding no more than a row group."""

    def __init__(self, writer: pq.ParquetWriter) -> None:
        self._writer, self._schema = writer, writer.schema
        self._rows: list[Mapping[str, Any]] = []

    def add(self, row: Mapping[str, Any]) -> None:
        self._rows.append(row)
        if len(self._rows) == GROUP_ROWS:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            columns = [_column([row.get(f.name) for row in self._rows], f) for f in self._schema]
            self._writer.write_batch(pa.record_batch(columns, schema=self._schema))
            self._rows = []


@contextmanager
def writing_rows(path: Path, statement: Statement) -> Iterator[RowWriter]:
    columns = schema(statement)
    text = {name: "zstd" for name in columns.names if name.endswith(("_svg", "recipe"))}
    coordinates = ["points.list.element.list.element"]
    options = {"compression": text, "use_dictionary": coordinates, "write_statistics": False}
    with pq.ParquetWriter(path, columns, **options) as file:
        writer = RowWriter(file)
        yield writer
        writer.flush()
