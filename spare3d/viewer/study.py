"""Who is asked what, and what they answered. All of it is in the notes, and none in memory."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import cast

import numpy as np

from spare3d.answers import Choice
from spare3d.errors import Spare3dError
from spare3d.outputs.release import Release
from spare3d.outputs.release.rows import GROUP_ROWS
from spare3d.tasks.question import Question
from spare3d.viewer.index import Filter, Index
from spare3d.viewer.look import SHARP, Look
from spare3d.viewer.notes import Notes, set_conditions
from spare3d.viewer.section_lesson import has_slanted_plane

PRACTICE, QUESTIONS = 2, 10  # of each task
MOST_QUESTIONS, LONGEST_NAME = 1000, 100


@dataclass(frozen=True)
class Turn:
    """One question for one participant."""

    participant: int
    name: str
    joined: str  # when the participant enrolled, in ISO 8601 and UTC
    position: int
    id: str
    task: str
    practice: bool
    shown: float | None
    choice: int | None
    style: str | None
    size: int | None

    @property
    def look(self) -> Look:
        """The one that its participant began in, however the server was started since."""
        return Look(self.style, self.size)


class Study:
    def __init__(
        self,
        release: Release,
        notes: Notes,
        practice: int = PRACTICE,
        questions: int = QUESTIONS,
        look: Look = SHARP,
    ) -> None:
        if not (0 <= practice <= MOST_QUESTIONS and 1 <= questions <= MOST_QUESTIONS):
            raise Spare3dError(
                f"a quiz takes 1 to {MOST_QUESTIONS} questions a task,"
                f" and 0 to {MOST_QUESTIONS} for practice"
            )
        self.release, self._notes, self._index = release, notes, Index(release, notes)
        self.look = Look.of(release, *look)
        self.tasks = [
            task
            for task in release.tasks
            if isinstance(release.statement(task).answer, Choice)
            and release.questions(task, "test")
        ]
        if not self.tasks:
            raise Spare3dError(f"{release.path} has no choice questions in its test split")
        self.practice = min(practice, len(release.questions(self.tasks[0], "train")))
        self.questions = min(questions, len(release.questions(self.tasks[0], "test")))
        self.example = cache(self._example)

    @cached_property
    def has_poses(self) -> bool:
        """Whether any task of the quiz has a drawing from one of the eight poses."""
        questions = (self.release.questions(task, "test")[0] for task in self.tasks)
        return any(view.isdecimal() for q in questions for view in q.views().values())

    def _example(self, task: str) -> Question | None:
        """Return a simple question of `task` from `train` that nobody practises on.

        Where there is a choice, it has a hidden line, and any cutting plane is not slanted.
        """
        practised = self._dealt(task, "train", self.practice, 0)
        some = self.release.questions(task, "train")[: 2 * GROUP_ROWS]
        return min((q for q in some if q.digits not in practised), key=_intricacy, default=None)

    def enrol(self, name: str, trained: bool, ticket: str = "") -> str:
        """Fix a new participant's questions, and return the token that stands for them.

        `ticket` is a form's secret. Sent again with the same name, it enrols nobody new, and
        updates `trained`.
        """
        token = derive_token(name, ticket or secrets.token_hex())
        with self._notes.transaction() as db:
            added = db.execute(
                "INSERT OR IGNORE INTO participants (token, name, trained) VALUES (?, ?, ?)",
                [token, name, trained],
            )
            if not (added.rowcount and (number := added.lastrowid)):
                db.execute("UPDATE participants SET trained = ? WHERE token = ?", [trained, token])
                return token
            set_conditions(db, number, **self.look._asdict())
            db.executemany(
                "INSERT INTO steps (participant, position, id, task, practice) VALUES (?,?,?,?,?)",
                [(number, i, *step) for i, step in enumerate(self._plan(number - 1))],
            )
        return token

    def _plan(self, number: int) -> Iterator[tuple[str, str, bool]]:
        """All practise on the same questions. The test's are dealt out, and its tasks rotate."""
        for task in self.tasks:
            yield from ((each, task, True) for each in self._dealt(task, "train", self.practice, 0))
        first = number % len(self.tasks)
        for task in self.tasks[first:] + self.tasks[:first]:
            dealt = self._dealt(task, "test", self.questions, number)
            yield from ((each, task, False) for each in dealt)

    def _dealt(self, task: str, split: str, count: int, number: int) -> list[str]:
        """The next of one shuffled deck, so that none is asked again before all have been."""
        deck = np.random.default_rng(0).permutation(self._index.ids(Filter(task, split)))
        return [str(deck[(number * count + i) % len(deck)]) for i in range(count)]

    def steps(self, token: str) -> list[Turn]:
        """Empty for a token that is nobody's."""
        rows = self._notes.query(
            f"SELECT {', '.join(field.name for field in fields(Turn))} FROM steps"
            " JOIN participants USING (participant) LEFT JOIN conditions USING (participant)"
            " WHERE token = ? ORDER BY position",
            token,
        )
        return [Turn(*row) for row in rows]

    def choices(self, step: Turn) -> range:
        return range(cast(Choice, self.release.statement(step.task).answer).count)

    def show(self, step: Turn) -> float:
        """Start its clock, unless it runs already. Returns the seconds on it."""
        now = time.time()
        self._update(step, "shown = ?", "shown IS NULL", now)
        return now - (step.shown or now)

    def respond(self, step: Turn, choice: int) -> None:
        """Only the first response counts, and only to a question that was shown."""
        question = self.release[step.id]
        self._update(
            step,
            "choice = ?, answer = ?, difficulty = ?, seconds = max(? - shown, 0)",
            "choice IS NULL AND shown IS NOT NULL",
            *(choice, question.answer, question.difficulty, time.time()),
        )

    def _update(self, step: Turn, change: str, condition: str, *values: object) -> None:
        self._notes.query(
            f"UPDATE steps SET {change} WHERE {condition} AND participant = ? AND position = ?",
            *(*values, step.participant, step.position),
        )


def derive_token(name: str, ticket: str) -> str:
    """Return the token of the participant who submits `name` in the form that holds `ticket`."""
    return hashlib.sha256(f"{ticket} {name_key(name)}".encode()).hexdigest()[:32]


def name_key(name: str) -> str:
    """The same for a name however it is typed."""
    return " ".join(name.casefold().split())


def _intricacy(question: Question) -> tuple[bool, bool, float]:
    drawings = [question.drawing(name) for name in question.names]
    lines = np.concatenate([layer for each in drawings for layer in (each.visible, each.hidden)])
    ink = float(np.hypot(*(lines[:, :2] - lines[:, 2:]).T).sum())
    complexity = ink * len(lines) ** 0.5 * (1 + (question.difficulty or 0))
    return has_slanted_plane(question), not len(drawings[0].hidden), complexity
