"""Finding questions. Only a few small columns are read, a task at a time, when first needed."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from spare3d.answers import Choice
from spare3d.arrays import Bools, Floats, Ints
from spare3d.errors import Spare3dError, unknown
from spare3d.outputs.release import Release
from spare3d.outputs.release.files import ShardFile
from spare3d.tasks import hyphenated
from spare3d.tasks.question import Question
from spare3d.viewer.notes import Notes

ORDERS = ("hardest", "easiest")


@dataclass(frozen=True)
class Filter:
    """`id` and `family` match any part, and difficulty lies from `low` to `high`, both included."""

    task: str | None = None
    split: str | None = None
    low: float | None = None
    high: float | None = None
    family: str | None = None
    id: str | None = None
    only: str | None = None  # one of the index's selections, such as "flagged"
    order: str | None = None  # which come first; by default, the lowest ids

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Filter":
        words: dict[str, Any] = {
            field.name: query.get(field.name, "").strip().lower() or None for field in fields(cls)
        }
        if words["order"] not in (None, *ORDERS):
            raise unknown("order", words["order"], ORDERS)
        words |= {bound: _difficulty(words[bound]) for bound in ("low", "high")}
        words["task"] = words["task"] and hyphenated(words["task"])
        return cls(**words)

    @property
    def query(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def but(self, **changes: Any) -> "Filter":
        return replace(self, **changes)


def _difficulty(typed: str | None) -> float | None:
    if typed is None:
        return None
    try:
        if 0 <= (value := float(typed.replace(",", "."))) <= 1:
            return value
    except ValueError:
        pass
    raise Spare3dError(f"a difficulty is a number from 0 to 1, not {typed!r}")


class Index:
    def __init__(self, release: Release, notes: Notes) -> None:
        self.release = release
        # Each gives the digits of its questions.
        self.selections: dict[str, Callable[[], Iterable[str]]] = {"flagged": notes.remarks}
        self._tables: dict[str, pa.Table] = {}
        self._locks = {task: threading.Lock() for task in release.tasks}

    def places(self, task: str, split: str | None) -> slice:
        """Where a split lies among its task's questions."""
        files, wanted = self.release.questions(task).files, self.release.questions(task, split)
        before = files[: files.index(wanted.files[0])] if wanted.files else []
        start = sum(file.rows for file in before)
        return slice(start, start + len(wanted))

    def column(self, task: str, name: str, split: str | None = None) -> pa.ChunkedArray:
        with self._locks[task]:
            if task not in self._tables:
                files = self.release.questions(task).files
                self._tables[task] = pa.concat_tables(map(_small_columns, files)).combine_chunks()
        return self._tables[task][name][self.places(task, split)]

    def ids(self, wanted: Filter) -> Ints:
        """The digits of the ids that pass, in order. Those with no difficulty sort last."""
        tasks = [wanted.task] if wanted.task else self.release.tasks
        ids = np.concatenate([self._ids(task, wanted.split) for task in tasks])
        passes = np.ones(len(ids), bool)
        if wanted.order or (wanted.low, wanted.high) != (None, None):
            difficulty = np.concatenate([self._difficulties(task, wanted.split) for task in tasks])
        if wanted.low is not None:
            passes &= difficulty >= wanted.low
        if wanted.high is not None:
            passes &= difficulty <= wanted.high
        if wanted.family:
            families = (self.column(task, "family", wanted.split) for task in tasks)
            passes &= np.concatenate([_holds(each, wanted.family) for each in families])
        if wanted.id:
            passes &= _holds(pa.array(ids).cast(pa.string()), wanted.id)
        if wanted.only:
            passes &= np.isin(ids, [int(digits) for digits in self.selections[wanted.only]()])
        if not wanted.order:
            return ids[passes]
        rank = difficulty[passes] * (-1 if wanted.order == "hardest" else 1)
        return np.take(ids[passes], np.argsort(rank, kind="stable"))

    def count_preceding(self, question: Question, ids: Ints, query: Filter) -> int:
        """Return how many of `ids`, the result of `query`, sort before `question`.

        `question` need not be in `ids`: it may have lost its flag since the list was opened.
        """
        question_id = int(question.digits)
        if not query.order:
            return int((ids < question_id).sum())
        task = question.task if question.task == query.task else None
        sorted_ids = ids if question_id in ids else self.ids(Filter(task, order=query.order))
        return int(np.isin(sorted_ids[: np.argmax(sorted_ids == question_id)], ids).sum())

    def _ids(self, task: str, split: str | None) -> Ints:
        places, first = self.places(task, split), int(self.release.statement(task).digits(0))
        return np.arange(places.start, places.stop, dtype=np.int32) + first

    def _difficulties(self, task: str, split: str | None) -> Floats:
        """NaN for a task that has none."""
        if isinstance(self.release.statement(task).answer, Choice):
            return np.asarray(self.column(task, "difficulty", split))
        return np.full(len(self.release.questions(task, split)), np.nan)


def _holds(words: pa.Array | pa.ChunkedArray, part: str) -> Bools:
    return np.asarray(pc.match_substring(words, part), dtype=bool)


def _small_columns(file: ShardFile) -> pa.Table:
    """Unchecked, since that would read the whole release for one chart."""
    with file.reading(checked=False) as path, pq.ParquetFile(path) as opened:
        columns = ["family", "answer", "difficulty", *file.statement.variants[0]]
        return opened.read(columns, use_threads=False)


def band_of(difficulty: Floats | float, bands: int) -> Ints:
    """Which of these equal parts of 0 to 1. It is stored in thousandths, so edges are exact."""
    return np.asarray(np.minimum(np.rint(1000 * difficulty) * bands // 1000, bands - 1), np.int32)
