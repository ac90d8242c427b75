"""Scores as one table: a row for each task, part of it, measure and run."""

from collections.abc import Collection, Iterator, Mapping

from spare3d.answers import Worded
from spare3d.errors import listing, unknown
from spare3d.evaluation.score.grading import Result
from spare3d.evaluation.score.metrics import SHARES, Metrics, asked, interval_key
from spare3d.tables import Row
from spare3d.tasks.statement import Statement

Scores = Mapping[str, Mapping[str, Metrics]]  # by run and task
Part = tuple[tuple[str, str], ...]  # such as (("source", "csg"), ("primitives", "3"))

MOST_NAMED = 5  # ids of unclear answers
BY = "by_"
ALWAYS = ("task", "source", "primitives", "difficulty", "pose")  # that `by` may name
_ANSWERED: Part = (("", "answered"),)
_LABELS = {"source": "{1}", "primitives": "{1} primitives", "difficulty": "{1}", "": "{1}"}


def score_rows(
    scores: Scores, statements: Mapping[str, Statement], by: Collection[str] | None = None
) -> list[Row]:
    """With numbers as they are. `by` names the breakdowns to keep, by default all."""
    rows, known = [], dict.fromkeys(ALWAYS)
    for task, statement in statements.items():
        runs = {run: dict(_parts(own[task])) for run, own in scores.items() if task in own}
        parts = sorted(dict.fromkeys(p for own in runs.values() for p in own), key=_rank)
        known |= dict.fromkeys(name for part in parts for name, _ in part if name)
        for part in parts:
            if by is None or not part or part == _ANSWERED or part[-1][0] in by:
                rows += [
                    _row(task, part, measure, run, own[part])
                    | {"grader_version": scores[run][task]["grader_version"]}
                    for measure in statement.answer.worst
                    for run, own in runs.items()
                    if part in own
                ]
    for name in by or ():
        if name not in known:
            raise unknown("breakdown", name, known)
    return rows


def _rank(part: Part) -> int:
    return bool(part) + (part not in ((), _ANSWERED))


def _parts(metrics: Metrics, part: Part = ()) -> Iterator[tuple[Part, Metrics]]:
    yield part, metrics
    if "answered" in metrics:
        yield _ANSWERED, metrics["answered"]
    for key, groups in metrics.items():
        for value, own in groups.items() if key.startswith(BY) else ():
            yield from _parts(own, (*part, (key.removeprefix(BY), value)))


def _row(task: str, part: Part, measure: str, run: str, metrics: Metrics) -> Row:
    paired = metrics.get("paired", {})
    test = paired.get(measure, {})
    low, high = metrics[interval_key(measure)] or (None, None)
    least, most = test.get("interval") or (None, None)
    floors = {"accuracy": metrics.get("blind_floor"), **metrics.get("floor", {})}
    return {
        "task": task,
        "part": ", ".join(_LABELS.get(name, "{0} {1}").format(name, value) for name, value in part),
        "measure": measure,
        "run": run,
        "questions": metrics["questions"],
        "mean": metrics[measure],
        "low": low,
        "high": high,
        "circular_accuracy": metrics.get("circular_accuracy"),
        "chance": metrics.get("chance"),
        "floor": floors.get(measure),
        "unclear": metrics.get("unclear"),
        "missing": metrics.get("missing"),
        "paired_with": paired.get("with"),
        "pairs": paired.get("questions"),
        "difference": test.get("difference"),
        "difference_low": least,
        "difference_high": most,
        "p": test.get("p"),
    }


def readable(rows: list[Row], statements: Mapping[str, Statement]) -> list[Row]:
    """Rounded, with no column that says nothing. A part shows only the measure that ranks."""
    several = len({row["run"] for row in rows}) > 1
    shown = [
        _readable(row) | {"run": row["run"] if several else ""}
        for row in rows
        if row["part"] in ("", "answered")
        or row["measure"] == statements[row["task"]].answer.ranked_by[0]
    ]
    kept = [name for name in shown[0] if any(row[name] for row in shown)]
    return [{name: row[name] for name in kept} for row in shown]


def _readable(row: Row) -> Row:
    def number(key: str, sign: str = "") -> str:
        form = ".1%" if row["measure"] in SHARES else ".4f"
        return "" if row[key] is None else format(row[key], sign + form)

    def span(low: str, high: str, sign: str = "") -> str:
        return number(low) and f"{number(low, sign)} to {number(high, sign)}"

    def count(key: str) -> str:
        return "" if row[key] is None else str(row[key])

    return {
        "task": f"  {row['part']}" if row["part"] else row["task"],
        "measure": row["measure"],
        "run": "",
        "questions": count("questions"),
        "mean": number("mean"),
        "95% interval": span("low", "high"),
        "all rotations": number("circular_accuracy"),
        "chance": number("chance"),
        "floor": number("floor"),
        "unclear": count("unclear"),
        "missing": count("missing"),
        "both answered": count("pairs") if row["pairs"] != row["questions"] else "",
        "gain": number("difference", "+"),
        "its interval": span("difference_low", "difference_high", "+"),
        "p": "" if row["p"] is None else "<0.001" if row["p"] < 0.001 else f"{row['p']:.3f}",
    }


def format_grader_versions(scores: Scores) -> str:
    """Return "grader version 2", or each version with its tasks if the tasks' versions differ."""
    version_by_task = {
        task: metrics["grader_version"] for run in scores.values() for task, metrics in run.items()
    }
    versions = sorted(set(version_by_task.values()), reverse=True)
    if len(versions) == 1:
        return f"grader version {versions[0]}"
    return "; ".join(
        f"grader version {version} for "
        + listing(task for task in version_by_task if version_by_task[task] == version)
        for version in versions
    )


def notes(scores: Scores) -> Iterator[str]:
    """What the table's figures are of, and what needs attention."""
    first = next(iter(scores))
    if any("paired" in metrics for own in scores.values() for metrics in own.values()):
        yield f"Gains are over {first}, and p is from a paired test."
    metrics_by_task = {task: metrics for run in scores.values() for task, metrics in run.items()}
    for task, metrics in metrics_by_task.items():
        if metrics["solids"] < metrics["questions"]:
            yield (
                f"{task}: intervals and tests are clustered by solid"
                f" ({metrics['solids']} for {metrics['questions']} questions)."
            )
    for run, own in scores.items():
        for task, metrics in own.items():
            about = f"{task}, {run}" if len(scores) > 1 else task
            paired = metrics.get("paired")
            if paired and (paired["with"], paired["questions"]) != (first, metrics["questions"]):
                yield (
                    f"{about}: the gain is over {paired['with']},"
                    f" on the {paired['questions']} questions that both answered."
                )
            if ids := metrics.get("unclear_ids"):
                more = f" and {len(ids) - MOST_NAMED} more" if len(ids) > MOST_NAMED else ""
                some = ", ".join(ids[:MOST_NAMED])
                yield f"{about}: no clear answer, so wrong, for {some}{more}."
            if count := metrics.get("other_splits"):
                yield f"{about}: {count} predictions for other splits are left out."


def result_row(run: str, result: Result) -> Row:
    question, kind = result.question, result.question.statement.answer
    truth = None
    if isinstance(kind, Worded):
        truth = kind.worded(question.truth[kind.column], result.rotation)
    return {
        "run": run,
        "task": question.task,
        "id": question.id,
        "rotation": result.rotation,
        "source": question.source,
        "primitives": question.primitives,
        "difficulty": question.difficulty,
        **asked(question),
        "status": result.status,
        **result.measures,
        **({"reason": result.reason} if "invalid" in kind.worst else {}),
        "truth": truth,
        "reply": result.reply,
        "grader_version": result.grader_version,
    }
