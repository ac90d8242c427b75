"""Scoring the task tracks: finding a submission's predictions, for the usual graders."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from spare3d.answers import Worded
from spare3d.answers.solid import FILES
from spare3d.challenge import archives
from spare3d.errors import Spare3dError
from spare3d.evaluation.score.grading import grade, graded_columns
from spare3d.evaluation.score.metrics import metrics_of
from spare3d.evaluation.score.predictions import Prediction, read_predictions
from spare3d.outputs.release.rows import STATEMENT, question_in, read_rows
from spare3d.tasks import PAPER_TASKS
from spare3d.tasks.question import Question
from spare3d.tasks.statement import Statement

MB_A_QUESTION = 2  # that a zip of images or clouds may unpack to, beyond the usual limit


@dataclass(frozen=True, eq=False)
class TaskTruth:
    statement: Statement
    questions: list[Question]

    @property
    def ranked_by(self) -> tuple[str, ...]:
        return self.statement.answer.ranked_by

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if stored := (pq.read_schema(path).metadata or {}).get(STATEMENT):
                statement = Statement.of(json.loads(stored))
            else:  # format 1, whose ids start with the number of one of the paper's tasks
                statement = PAPER_TASKS[int(next(read_rows(path, ["id"]))["id"][0]) - 1].statement
            rows = read_rows(path, graded_columns(statement))
            questions = [question_in(row, statement, "test") for row in rows]
            questions[0].truth[statement.answer.key]
        except (OSError, pa.ArrowException) as error:
            raise Spare3dError(f"{path} is damaged: {error}") from None
        except (ValueError, LookupError, TypeError, StopIteration):
            raise Spare3dError(f"{path} does not hold the questions of any task") from None
        return cls(statement, questions)

    def score(self, submission: Path) -> dict[str, Any]:
        with self._predictions(submission) as given:
            if not given:
                raise Spare3dError(f"{submission} holds no prediction")
            return metrics_of(grade(self.statement, self.questions, given))

    @contextmanager
    def _predictions(self, submission: Path) -> Iterator[list[Prediction]]:
        if archives.is_zip(submission):
            with archives.opened(submission) as archive:
                yield self._in_zip(archive, self.statement.answer.suffixes)
            return
        if not submission.is_dir():
            archives.require_small(submission)
        yield read_predictions(submission, [self.statement])

    def _in_zip(self, archive: zipfile.ZipFile, suffixes: tuple[str, ...]) -> list[Prediction]:
        kind, loose = self.statement.answer, tuple(each for each in FILES if each in suffixes)
        has_files = any(name.lower().endswith(loose) for name in archive.namelist())
        if isinstance(kind, Worded) and not has_files:
            found = [archives.only_member(archive, suffixes, "CSV or JSON")]
        else:
            suffixes = loose or suffixes
            most = archives.MOST_MB + MB_A_QUESTION * len(self.questions)
            found = archives.members(archive, suffixes, " or ".join(suffixes), most)
        if packed := [each for each in found if each.filename.lower().endswith(".npz")]:
            if len(found) > 1:
                raise Spare3dError(f"{archive.filename} must hold .npy files, or else one .npz")
            inner = zipfile.ZipFile(io.BytesIO(archives.unpacked(archive, packed[0])))
            inner.filename = f"{archive.filename}: {packed[0].filename!r}"
            return self._in_zip(inner, (".npy",))
        files = (zipfile.Path(archive) / member.filename for member in found)
        return [each for file in files for each in read_predictions(file, [self.statement])]
