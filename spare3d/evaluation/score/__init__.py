"""`spare3d score`: runs' predictions against one split of a release."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice, pairwise
from os import PathLike
from pathlib import Path
from statistics import fmean

from spare3d.answers import SolidAnswer
from spare3d.drawing.picture import Picture
from spare3d.errors import Spare3dError
from spare3d.evaluation.score.grading import Result, grade, graded_columns, unknown_id
from spare3d.evaluation.score.lazy_columns import attach_lazy_columns
from spare3d.evaluation.score.metrics import Metrics, metrics_of, paired
from spare3d.evaluation.score.predictions import Prediction, read_predictions
from spare3d.evaluation.score.runs import Run, blaming, named
from spare3d.outputs.release import Release, as_release
from spare3d.paths import parse_local_path
from spare3d.progress import progress_bar
from spare3d.sources.families import SPLITS

FLOOR_PAIRS = 50  # of questions; a cloud takes 30 ms or more to measure


def score(
    release: Release | str | PathLike[str],
    predictions: Run,
    task: str | None = None,
    split: str = "test",
    *,
    column: str | None = None,
    progress: bool = False,
) -> dict[str, Metrics]:
    """Metrics for `task`, or for each task that has predictions.

    `predictions` is a file, a folder, or a mapping from id to answer, pixels or points.
    `column` names the one that holds them, where a file has several that could.
    """
    return compare(release, {"": predictions}, task, split, column=column, progress=progress)[""]


def compare(
    release: Release | str | PathLike[str],
    runs: Iterable[str | PathLike[str]] | Mapping[str, Run],
    task: str | None = None,
    split: str = "test",
    *,
    column: str | None = None,
    progress: bool = False,
) -> dict[str, dict[str, Metrics]]:
    """What `score` gives, by run. Each is `paired` with the first that has the same task.

    `runs` are paths, or a mapping from names to whatever `score` takes.
    """
    release, split, runs = as_release(release), split.strip().lower(), named(runs)
    floors = cache(lambda task: _floor(release, task, split))
    firsts: dict[str, tuple[str, list[Result]]] = {}
    scores: dict[str, dict[str, Metrics]] = {name: {} for name in runs}
    for name, run in runs.items():
        with blaming(name, len(runs)):
            graded = list(_graded(release, run, task, split, column, progress))
        for each, own, elsewhere in graded:
            metrics = scores[name][each] = metrics_of(own) | floors(each)
            if audited := (release.audit or {}).get("tasks", {}).get(each):
                metrics["blind_floor"] = max(metrics["blind_floor"], audited["blind_floor"])
            first, theirs = firsts.setdefault(each, (name, own))
            if first != name:
                metrics["paired"] = {"with": first} | paired(own, theirs)
            metrics |= {"other_splits": elsewhere, "split": split, "release": release.hash}
    return scores


def results(
    release: Release | str | PathLike[str],
    predictions: Run,
    task: str | None = None,
    split: str = "test",
    *,
    column: str | None = None,
    progress: bool = False,
) -> list[Result]:
    """Each question's result, in the order of the ids, for the tasks that `score` would score."""
    release, split = as_release(release), split.strip().lower()
    return [
        result
        for name, task_results, _ in _graded(release, predictions, task, split, column, progress)
        for result in attach_lazy_columns(task_results, release.questions(name, split))
    ]


def _graded(
    release: Release, run: Run, task: str | None, split: str, column: str | None, progress: bool
) -> Iterator[tuple[str, list[Result], int]]:
    """Each task with its results, and its count of predictions for other splits."""
    if not split or not release.questions(task, split):
        raise Spare3dError(f"{release.path} has no {split} questions; name another --split")
    source = run if isinstance(run, Mapping) else parse_local_path(run, "predictions")
    if isinstance(source, Path) and not source.exists():
        raise Spare3dError(f"{source} does not exist")
    homes = _homes(release, read_predictions(source, release.statements.values(), column))
    wanted = [release.statement(task).name] if task else release.tasks
    if not (tasks := [name for name in wanted if (name, split) in homes]):
        where = source if isinstance(source, Path) else "the mapping"
        found = " in ".join(next(iter(homes), ()))
        raise Spare3dError(
            f"{where} holds no prediction for {task or 'any task'} in the {split} split"
            + (f"; its first is for {found}, so change --task or --split" if found else "")
        )
    for name in tasks:
        statement, questions = release.statement(name), release.questions(name, split)
        slow = progress and statement.answer.shows_solid
        with progress_bar("score", len(questions), "questions", slow) as bar:
            lines = [f"{name}_svg" for name in statement.drawings if name == statement.answer.key]
            read = questions.select([*graded_columns(statement), *lines])
            own = grade(statement, read, homes[name, split], bar.update)
        yield name, own, sum(len(homes.get((name, each), ())) for each in SPLITS if each != split)


def _homes(release: Release, given: list[Prediction]) -> dict[tuple[str, str], list[Prediction]]:
    """By task and split. The first of each is looked up, in case it is another release's."""
    spans, homes = {}, defaultdict(list)
    for task, statement in release.statements.items():
        start = int(statement.digits(0))
        for split in SPLITS:
            spans[task, split] = range(start, start := start + len(release.questions(task, split)))
    for each in given:
        number = int(each.digits) if each.digits.isdecimal() and len(each.digits) < 20 else -1
        home = next((home for home, span in spans.items() if number in span), None)
        if home is None or (each.mark and home not in homes and each.id not in release):
            raise unknown_id(each)
        homes[home].append(each)
    return dict(homes)


def _floor(release: Release, task: str, split: str) -> Metrics:
    """What chance is to a generation task: the score of the true answer to another question.

    To a solid, it is that of its three silhouettes, which is higher.
    """
    if not (kind := release.statement(task).answer).shows_solid:
        return {}
    truths = (each.truth[kind.key] for each in release.questions(task, split).select([kind.key]))
    if isinstance(kind, SolidAnswer):
        found = list(map(kind.floor, truths))
    else:
        arrays = (each.pixels() if isinstance(each, Picture) else each for each in truths)
        pairs = islice(pairwise(arrays), FLOOR_PAIRS)
        found = [kind.measure(other, own, {}, task) or kind.worst for own, other in pairs]
    return {"floor": {name: fmean(e[name] for e in found) for name in kind.worst} if found else {}}
