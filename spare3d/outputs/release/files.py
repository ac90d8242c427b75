"""A release's Parquet files, and runs of the questions in them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import overload

import pyarrow as pa
import pyarrow.parquet as pq

from spare3d.drawing.styles import Style
from spare3d.errors import Spare3dError
from spare3d.files import checksum
from spare3d.outputs.release.rows import GROUP_ROWS, Row, question_in, read_rows, rows_in
from spare3d.tasks.question import Question
from spare3d.tasks.statement import Statement


@dataclass(frozen=True, eq=False)
class ShardFile:
    """One Parquet file. Its questions are read only once it has matched its checksum."""

    root: Path
    statement: Statement
    style: Style  # as it is stored
    task: str
    split: str
    name: str  # from the root
    rows: int
    sha256: str
    restyled: tuple[Style, int] | None = None  # the style and size of its questions, if others

    @property
    def path(self) -> Path:
        return self.root / self.name

    def is_whole(self) -> bool:
        if not self.path.is_file():
            return False
        state = self.path.stat()
        return _checksum(self.path, state.st_size, state.st_ctime_ns) == self.sha256

    @contextmanager
    def reading(self, checked: bool = True) -> Iterator[Path]:
        try:
            if checked and not self.is_whole():
                raise OSError
            yield self.path
        except (OSError, pa.ArrowException, IndexError):
            state = "damaged, or is not this release's; move it away, and"
            raise Spare3dError(
                f"{self.path} is {state if self.path.exists() else 'missing;'}"
                " the same build command will restore it"
            ) from None

    def questions(
        self, columns: Iterable[str] | None = None, checked: bool = True
    ) -> Iterator[Question]:
        """With `columns`, only what is in those can be asked of a question."""
        if columns and self.restyled:
            drawings = self.statement.drawings
            columns = dict.fromkeys(f"{n}_svg" if n in drawings else n for n in columns)
        with self.reading(checked) as path:
            yield from map(self._question, read_rows(path, columns))

    def question(self, index: int) -> Question:
        with self.reading():
            row = _row_group(self, index // GROUP_ROWS)[index % GROUP_ROWS]
        return self._question(row)

    def _question(self, row: Row) -> Question:
        stored = question_in(row, self.statement, self.split, self.style)
        return stored.styled(*self.restyled) if self.restyled else stored


@lru_cache(maxsize=2**16)
def _checksum(path: Path, *state: int) -> str:
    return checksum(path)


@lru_cache(maxsize=8)
def _row_group(file: ShardFile, group: int) -> list[Row]:
    with pq.ParquetFile(file.path) as opened:
        return rows_in(opened.read_row_group(group, use_threads=False))


class Questions(Sequence[Question]):
    """Some of a release's questions, in the order of their ids."""

    def __init__(self, files: list[ShardFile]) -> None:
        self.files = files
        self._starts = list(accumulate((file.rows for file in files), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> Question: ...
    @overload
    def __getitem__(self, index: slice) -> list[Question]: ...
    def __getitem__(self, index: int | slice) -> Question | list[Question]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        index = range(len(self))[index]
        file = bisect_right(self._starts, index) - 1
        return self.files[file].question(index - self._starts[file])

    def __iter__(self) -> Iterator[Question]:
        return self.select(None)

    def select(self, columns: Sequence[str] | None) -> Iterator[Question]:
        """Each question with only these columns read, which is far quicker."""
        for file in self.files:
            yield from file.questions(columns)
