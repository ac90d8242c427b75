"""What people add to a release: flags and quiz responses, in one SQLite file outside it."""

import csv
import io
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike

import platformdirs

from spare3d.errors import Spare3dError
from spare3d.outputs.release import Release
from spare3d.paths import parse_local_path
from spare3d.tables import inert
from spare3d.tasks.question import Question

LONGEST_REMARK = 2000
_OURS = int.from_bytes(b"SP3D")  # SQLite's application id
_NOW = "strftime('%Y-%m-%dT%H:%M:%SZ')"
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {_OURS};
CREATE TABLE IF NOT EXISTS release (hash TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS flags (
    id TEXT PRIMARY KEY, task TEXT NOT NULL, split TEXT NOT NULL, family TEXT NOT NULL,
    remark TEXT NOT NULL, flagged TEXT NOT NULL DEFAULT ({_NOW})
);
CREATE TABLE IF NOT EXISTS participants (
    participant INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    trained INTEGER NOT NULL, joined TEXT NOT NULL DEFAULT ({_NOW})
);
CREATE TABLE IF NOT EXISTS steps (
    participant INTEGER NOT NULL REFERENCES participants, position INTEGER NOT NULL,
    id TEXT NOT NULL, task TEXT NOT NULL, practice INTEGER NOT NULL, shown REAL,
    choice INTEGER, answer INTEGER, difficulty REAL, seconds REAL,
    PRIMARY KEY (participant, position)
);
"""
# Notes of format 1 lack this. Only a write adds it, so that a read-only file still opens.
_CONDITIONS = """conditions (
    participant INTEGER PRIMARY KEY, excluded INTEGER NOT NULL DEFAULT 0, style TEXT, size INTEGER
)"""
_TABLES = {
    "flags": "SELECT * FROM flags ORDER BY id",
    "responses": """
        SELECT participant, name, trained, joined, position, id, task, practice, difficulty,
            choice, answer, choice = answer AS correct, round(seconds, 2) AS seconds,
            coalesce(excluded, 0) AS excluded, style, size
        FROM steps JOIN participants USING (participant) LEFT JOIN conditions USING (participant)
        WHERE choice IS NOT NULL ORDER BY participant, position
    """,
    "participants": """
        SELECT participant, name, trained, joined, coalesce(excluded, 0) AS excluded, style, size,
            sum(NOT practice) AS asked, sum(NOT practice AND choice IS NOT NULL) AS answered
        FROM participants JOIN steps USING (participant) LEFT JOIN conditions USING (participant)
        GROUP BY participant ORDER BY participant
    """,
}


class Notes:
    """By default they are in the user's data folder, so that no name is published by mistake."""

    def __init__(
        self, release: Release, path: str | PathLike[str] | None = None, create: bool = True
    ) -> None:
        default_path = platformdirs.user_data_path("spare3d") / f"{release.hash}.sqlite"
        self.path = parse_local_path(path or default_path, "notes")
        if not (create or self.path.exists()):
            raise Spare3dError(f"{release.path} has no flags or responses: {self.path} is absent")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.transaction() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != _OURS:
                if db.execute("SELECT * FROM sqlite_master").fetchone():
                    raise Spare3dError(f"{self.path} is another program's database")
                db.executescript(_SCHEMA)
                db.execute("INSERT INTO release VALUES (?)", [release.hash])
            (owner,) = db.execute("SELECT hash FROM release").fetchone()
        if owner != release.hash:
            raise Spare3dError(f"{self.path} is about release {owner}, not {release.hash}")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On disk once it ends. Each has its own connection, so any thread may call this."""
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
                db.row_factory = sqlite3.Row
                if not db.execute("PRAGMA table_info(conditions)").fetchall():
                    db.execute(f"CREATE TEMP TABLE {_CONDITIONS}")
                yield db
        except sqlite3.Error as error:
            raise Spare3dError(f"cannot keep notes in {self.path}: {error}") from None

    def query(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self.transaction() as db:
            return db.execute(sql, values).fetchall()

    def flag(self, question: Question, remark: str | None, seen: str = "") -> str | None:
        """None takes the flag away. Returns what is kept: any remark but `seen` stays as it is."""
        with self.transaction() as db:
            db.execute("BEGIN IMMEDIATE")
            row = db.execute("SELECT remark FROM flags WHERE id = ?", [question.digits]).fetchone()
            if row and row["remark"] not in ("", seen):
                return str(row["remark"])
            if remark is None:
                db.execute("DELETE FROM flags WHERE id = ?", [question.digits])
            else:
                db.execute(
                    "REPLACE INTO flags (id, task, split, family, remark) VALUES (?, ?, ?, ?, ?)",
                    (question.digits, question.task, question.split, question.family, remark),
                )
        return remark

    def exclude(self, participant: int, excluded: bool) -> None:
        """From the report's figures. Their responses stay."""
        with self.transaction() as db:
            set_conditions(db, participant, excluded=excluded)

    def remarks(self) -> dict[str, str]:
        """By the flagged question's digits."""
        return {row["id"]: row["remark"] for row in self.rows("flags")}

    def rows(self, table: str) -> list[sqlite3.Row]:
        """The "flags", the "responses" or the "participants"."""
        return self.query(_TABLES[table])

    def csv(self, table: str) -> bytes:
        """With the mark that tells a spreadsheet that it is UTF-8."""
        written = io.StringIO()
        with self.transaction() as db:
            rows, writer = db.execute(_TABLES[table]), csv.writer(written)
            writer.writerow(column[0] for column in rows.description)
            writer.writerows(map(inert, rows))
        return written.getvalue().encode("utf-8-sig")


def set_conditions(db: sqlite3.Connection, participant: int, **values: object) -> None:
    db.execute(f"CREATE TABLE IF NOT EXISTS main.{_CONDITIONS}")
    db.execute("INSERT OR IGNORE INTO main.conditions (participant) VALUES (?)", [participant])
    for name, value in values.items():
        change = f"UPDATE main.conditions SET {name} = ? WHERE participant = ?"
        db.execute(change, [value, participant])
