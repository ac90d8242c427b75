"""`spare3d audit`: how far each task can be answered by a shortcut, and by its pictures alone."""

from collections.abc import Iterable, Iterator
from itertools import islice
from os import PathLike
from statistics import fmean
from typing import Any

import numpy as np
from tabulate import tabulate

from spare3d.answers import Choice, Worded
from spare3d.arrays import Floats, Ints
from spare3d.errors import Spare3dError, require_extra
from spare3d.evaluation.audit.ceiling import unexplained
from spare3d.evaluation.audit.features import Features, read_features
from spare3d.evaluation.audit.probes import PROBES, Probe
from spare3d.evaluation.clustering import get_solid_id
from spare3d.evaluation.intervals import Labels, compute_proportion_interval
from spare3d.files import write_json
from spare3d.outputs.release import AUDIT, Release, as_release
from spare3d.outputs.release.card import put_audit
from spare3d.outputs.release.files import Questions
from spare3d.parallel import run_all, workers_for
from spare3d.progress import progress_bar
from spare3d.tasks.floor import COLUMNS, rules_floor

FOLDS = 5
MOST_QUESTIONS = 20_000  # of a task; the interval is then ±0.6 points
MOST_SOLVED = 300  # of a task, for the ceiling
Found = dict[str, Any]


def audit(
    release: Release | str | PathLike[str],
    *,
    style: str | None = None,
    size: int | None = None,
    save: bool = False,
    jobs: int | None = None,
    progress: bool = False,
) -> Found:
    """Each probe's accuracy on each task. `save` keeps it in the release and its card."""
    require_extra("the audit", "audit", "sklearn", "threadpoolctl")
    release = as_release(release).styled(style, size)
    if save and release.is_restyled:
        raise Spare3dError("only an audit in the release's own style and size can be saved in it")
    release.style.warm_up()
    kinds = {
        task: kind
        for task, statement in release.statements.items()
        if isinstance(kind := statement.answer, Worded) and not kind.shows_solid
    }
    if not kinds:
        raise Spare3dError(f"{release.path} has no choice task to audit")
    sampled = {task: _sampled(release.questions(task)) for task in kinds}
    choices = {task: sampled[task] for task in kinds if isinstance(kinds[task], Choice)}
    jobs = workers_for(sum(map(len, choices.values())), jobs)
    probes = _probed(choices, jobs, progress)
    solved = run_all(ceiling, [(questions,) for questions in choices.values()], jobs)
    ceilings, by_task = dict(zip(choices, solved, strict=True)), {}
    for task, questions in sampled.items():
        truths = list(questions.select([*COLUMNS, "settled_by"]))
        by_rules, own = rules_floor(release.statement(task), truths) or 0.0, probes.get(task, [])
        settled = [bool(each.truth["settled_by"]) for each in truths if "settled_by" in each.truth]
        by_task[task] = {
            "questions": len(truths),
            "chance": kinds[task].chance,
            "rules_floor": round(by_rules, 4),
            "blind_floor": max(
                [round(by_rules, 4), *(p["accuracy"] for p in own if p["kind"] != "local")]
            ),
            "probes": own,
            "ceiling": ceilings.get(task),
            "one_view_settles": round(fmean(settled), 4) if settled else None,
        }
    chances = {kind.chance for kind in kinds.values()}
    result: Found = {
        "release": release.hash,
        "style": release.style.name,
        "size": release.size,
        "chance": chances.pop() if len(chances) == 1 else None,
    }
    result |= {"tasks": by_task}
    if save:
        write_json(release.path / AUDIT, result)
        put_audit(release, table(result))
    return result


def _sampled(questions: Questions) -> Questions:
    return Questions(questions.files[:: -(-len(questions) // MOST_QUESTIONS)])


def _probed(
    tasks: dict[str, Questions], jobs: int | None, progress: bool
) -> dict[str, list[Found]]:
    files = [file for questions in tasks.values() for file in questions.files]
    parts: dict[str, list[Features]] = {task: [] for task in tasks}
    with progress_bar("read", sum(file.rows for file in files), "questions", progress) as bar:
        for file, part in zip(
            files, run_all(read_features, [(f,) for f in files], jobs), strict=True
        ):
            parts[file.task].append(part)
            bar.update(file.rows)
    features = {task: Features.joined(parts[task]) for task in tasks}
    for task, seen in features.items():
        if len(set(seen.families)) < FOLDS:
            raise Spare3dError(f"an audit needs {FOLDS} families or more, and {task} has fewer")
    runs = [(task, probe) for task in tasks for probe in PROBES if probe.applies(features[task])]
    found: dict[str, list[Found]] = {task: [] for task in tasks}
    with progress_bar("probe", len(runs), "probes", progress) as bar:
        results = run_all(measure, [(probe, features[task]) for task, probe in runs], jobs)
        for (task, _), measured in zip(runs, results, strict=True):
            found[task].append(measured)
            bar.update(1)
    return found


def measure(probe: Probe, seen: Features) -> Found:
    """The probe's accuracy by cross-validation, with each family wholly in one fold."""
    from sklearn.model_selection import GroupKFold
    from threadpoolctl import threadpool_limits

    scores = np.empty(seen.poses.shape)
    folds = GroupKFold(FOLDS, shuffle=True, random_state=0).split(seen.ids, groups=seen.families)
    with threadpool_limits(1):
        for train, test in folds:
            scores[test] = probe.scores(seen, train, test)
    accuracy = _accuracy(scores, seen.answers, seen.solid_ids.tolist())
    return {"kind": probe.kind, "name": probe.name, **accuracy}


def ceiling(questions: Questions) -> Found | None:
    """None for a task whose drawings the solver cannot place."""
    scores, answers, solid_ids = [], [], []
    for question in islice(questions, MOST_SOLVED):
        if (left := unexplained(question)) is None:
            return None
        scores.append(left)
        answers.append(question.answer)
        solid_ids.append(get_solid_id(question))
    return {"questions": len(answers), **_accuracy(-np.array(scores), np.array(answers), solid_ids)}


def _accuracy(scores: Floats, answers: Ints, solid_ids: Labels) -> Found:
    tie_break = np.random.default_rng(0).random(scores.shape)
    picks = np.where(scores == scores.max(axis=1, keepdims=True), tie_break, -1).argmax(axis=1)
    outcomes = (picks == answers).astype(float).tolist()
    interval = compute_proportion_interval(outcomes, solid_ids)
    return {
        "accuracy": round(fmean(outcomes), 4),
        "interval": [round(bound, 4) for bound in interval],
    }


def table(result: Found) -> str:
    """An audit in Markdown, aligned so that it reads in a terminal too."""
    rows = (row for row in _rows(result["tasks"].values()) if any(row[1:]))
    return tabulate(rows, ["", *result["tasks"]], "github", disable_numparse=True) + (
        f"\n\nIn %, with 95% intervals, clustered by solid.\nProbes are scored by {FOLDS}-fold"
        " cross-validation, grouped by family."
        "\nPrior and blind probes never see the given views. The floor is the best of"
        " them and of the rules.\nThe local probe sees those views too, but not where anything is."
        "\nThe ceiling is a solver with no learning, which matches places across the PNGs."
    )


def _rows(found: Iterable[Found]) -> Iterator[list[str]]:
    def shares(label: str, key: str) -> list[str]:
        return [label, *("" if t[key] is None else f"{100 * t[key]:.1f}" for t in tasks)]

    tasks = list(found)
    yield shares("chance", "chance")
    yield shares("the rules alone", "rules_floor")
    for probe in PROBES:
        own = ({each["name"]: each for each in task["probes"]}.get(probe.name) for task in tasks)
        yield [f"{probe.kind}: {probe.name}", *map(_cell, own)]
    yield shares("floor", "blind_floor")
    yield ["ceiling", *(_cell(task["ceiling"]) for task in tasks)]
    yield shares("settled by one view", "one_view_settles")
    yield ["questions", *(str(task["questions"]) for task in tasks)]


def _cell(found: Found | None) -> str:
    if not found:
        return ""
    low, high = found["interval"]
    return f"{100 * found['accuracy']:.1f} ({100 * low:.1f} to {100 * high:.1f})"
