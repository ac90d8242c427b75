"""How people did in the quiz: accuracy and time, with intervals, beside the paper's figures."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from os import PathLike
from statistics import median
from typing import Any

from spare3d.answers import Choice
from spare3d.drawing.styles import PAPER as PAPER_STYLE
from spare3d.errors import Spare3dError
from spare3d.evaluation.clustering import SOLID_ID_COLUMNS, get_solid_id
from spare3d.evaluation.intervals import compute_median_interval, compute_proportion_interval
from spare3d.outputs.release import Release, as_release
from spare3d.tables import Row, markdown_table
from spare3d.viewer.index import band_of
from spare3d.viewer.notes import Notes

# People's accuracy on ABC in the paper: the mean of the untrained, and the best of the trained.
PAPER = {
    "three-view-to-isometric": {"untrained": 0.805, "trained": 0.94},
    "isometric-to-pose": {"untrained": 0.602, "trained": 0.91},
    "pose-to-isometric": {"untrained": 0.586, "trained": 0.65},
}
BANDS = 5
Responses = Sequence[sqlite3.Row]


def quiz_report(
    release: Release | str | PathLike[str],
    notes: str | PathLike[str] | None = None,
    exclude: Collection[int] = (),
) -> dict[str, Any]:
    """Accuracy and median time, each with a 95% interval, by task, difficulty and participant.

    It leaves out the participants numbered in `exclude`, and those that the notes exclude.
    """
    release = as_release(release)
    return results(release, Notes(release, notes, create=False), exclude)


def results(release: Release, notes: Notes, exclude: Collection[int] = ()) -> dict[str, Any]:
    responses = notes.rows("responses")  # first, so that each one's participant is listed
    people = {row["participant"]: row for row in notes.rows("participants")}
    for number in set(exclude) - set(people):
        raise Spare3dError(f"there is no participant {number} to exclude; the report numbers them")
    excluded = {number for number, row in people.items() if row["excluded"] or number in exclude}
    tested = [r for r in responses if not (r["practice"] or r["participant"] in excluded)]
    solid_ids = _read_solid_ids(release, tested)
    by_task = _grouped(tested, lambda row: row["task"])
    by_person = _grouped(tested, lambda row: row["participant"])
    tasks = {
        task: _task(task, by_task[task], solid_ids) | {"chance": each.answer.chance}
        for task, each in release.statements.items()
        if task in by_task and isinstance(each.answer, Choice)
    }
    chances = {found["chance"] for found in tasks.values()}
    return {
        "chance": chances.pop() if len(chances) == 1 else None,
        "tasks": tasks,
        "participants": [
            _person(people[n]) | _summary(own, solid_ids) for n, own in by_person.items()
        ],
        "practising": [_person(people[n]) for n in sorted(set(people) - {*by_person, *excluded})],
        "excluded": [_person(people[number]) for number in sorted(excluded)],
        "enrolled": {
            str(number): {name: row[name] for name in ("joined", "style", "size")}
            for number, row in people.items()
        },
    }


def _read_solid_ids(release: Release, responses: Responses) -> dict[str, str]:
    """Return the solid id of each question in `responses`, under the id's digits."""
    answered_digits = {row["id"] for row in responses}
    return {
        question.digits: get_solid_id(question)
        for task in {row["task"] for row in responses}
        for question in release.questions(task, "test").select(SOLID_ID_COLUMNS)
        if question.digits in answered_digits
    }


def _person(row: sqlite3.Row) -> dict[str, Any]:
    own = {name: row[name] for name in ("participant", "name", "asked")}
    return own | {"group": _group(row), "responses": row["answered"]}


def everyone(report: dict[str, Any]) -> list[dict[str, Any]]:
    """All who enrolled, in that order, with when they did and how far they are in words."""

    def state(person: dict[str, Any]) -> str:
        left = person["asked"] - person["responses"]
        return f"{left} still to answer" if left else "finished"

    people = [person | {"state": state(person)} for person in report["participants"]]
    people += [person | {"state": "no timed response yet"} for person in report["practising"]]
    people += [person | {"state": "excluded"} for person in report["excluded"]]
    for person in people:
        joined, style, size = report["enrolled"][str(person["participant"])].values()
        person["joined"] = joined[:16].replace("T", " ")
        person["drawings"] = (style or PAPER_STYLE.name) + (f" at {size} px" if size else "")
    return sorted(people, key=lambda person: person["participant"])


def _group(row: sqlite3.Row) -> str:
    return "trained" if row["trained"] else "untrained"


def _task(task: str, responses: Responses, solid_ids: Mapping[str, str]) -> dict[str, Any]:
    groups = _grouped(responses, _group)
    bands = _grouped(responses, lambda row: int(band_of(row["difficulty"], BANDS)))
    return {
        "all": _summary(responses, solid_ids),
        "groups": {
            name: _summary(groups[name], solid_ids) for name in sorted(groups, reverse=True)
        },
        "difficulty": {
            f"{band / BANDS:.1f} to {(band + 1) / BANDS:.1f}": _summary(bands[band], solid_ids)
            for band in sorted(bands)
        },
        "paper": PAPER.get(task),
    }


def _grouped(
    responses: Iterable[sqlite3.Row], key: Callable[[sqlite3.Row], Any]
) -> dict[Any, Responses]:
    groups = defaultdict(list)
    for row in responses:
        groups[key(row)].append(row)
    return dict(groups)


def _summary(responses: Responses, solid_ids: Mapping[str, str]) -> dict[str, Any]:
    """Time is a median, which a break taken in mid-question hardly moves."""
    outcomes = [row["correct"] for row in responses]
    seconds = [row["seconds"] for row in responses]
    clusterings = [[solid_ids[row["id"]] for row in responses]]
    participants = [row["participant"] for row in responses]
    if len(set(participants)) > 1:  # otherwise the intervals describe that one participant
        clusterings.append(participants)
    seconds_interval = compute_median_interval(seconds, *clusterings)
    return {
        "responses": len(responses),
        "accuracy": sum(outcomes) / len(responses),
        "interval": list(compute_proportion_interval(outcomes, *clusterings)),
        "seconds": median(seconds),
        "seconds_interval": list(seconds_interval) if seconds_interval else None,
    }


def table(report: dict[str, Any]) -> str:
    """In Markdown: the tasks, and then the participants."""
    tasks = []
    for task, found in report["tasks"].items():
        paper = "{untrained:.1%} untrained, at best {trained:.0%} trained"
        paper = paper.format(**found["paper"]) if found["paper"] else ""
        bands = {f"difficulty {band}": row for band, row in found["difficulty"].items()}
        for name, row in ({"all": found["all"]} | found["groups"] | bands).items():
            beside = {"the paper, on ABC": paper * (name == "all")}
            tasks.append({"task": task, "responses of": name} | _figures(row) | beside)
    about = "participant", "name", "group", "drawings", "joined", "state"
    people = [{name: row[name] for name in about} | _figures(row) for row in everyone(report)]
    nobody = "Nobody who is counted has answered a timed question yet."
    parts = markdown_table(tasks) if tasks else nobody, markdown_table(people) if people else ""
    return "\n\n".join(filter(None, parts))


def _figures(row: dict[str, Any]) -> Row:
    if "accuracy" not in row:
        return {"n": row["responses"]}
    seconds = f"{row['seconds']:.1f}"
    if row["seconds_interval"]:
        seconds += " ({:.1f} to {:.1f})".format(*row["seconds_interval"])
    accuracy = "{:.1%} ({:.1%} to {:.1%})".format(row["accuracy"], *row["interval"])
    return {"n": row["responses"], "accuracy (95%)": accuracy, "median seconds (95%)": seconds}
