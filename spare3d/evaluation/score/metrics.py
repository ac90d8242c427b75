"""From each question's result to a task's metrics."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from spare3d.answers import Choice, Worded
from spare3d.answers.kind import Measures
from spare3d.evaluation.clustering import get_solid_id
from spare3d.evaluation.intervals import (
    compute_mean_interval,
    compute_paired_p_value,
    compute_proportion_difference_interval,
    compute_proportion_interval,
)
from spare3d.evaluation.score.grading import Result
from spare3d.tasks.floor import rules_floor
from spare3d.tasks.question import Question

Metrics = dict[str, Any]
Results = Sequence[Result]  # of one task
SHARES = ("accuracy", "solved", "invalid")  # the measures that are 0 or 1 for each answer
MOST_RUNGS = 12  # in a breakdown by primitives
BANDS, BAND_EDGES = ("easy", "medium", "hard"), (1 / 3, 2 / 3)


def metrics_of(results: Results) -> Metrics:
    questions = list({each.question.id: each.question for each in results}.values())
    statement, answered = questions[0].statement, [each for each in results if each.prediction]
    metrics = _means(results) | _by_source(results)
    for name in asked(questions[0]):
        metrics |= _by(name, results, lambda q, name=name: asked(q)[name])  # type: ignore[misc]
    if isinstance(kind := statement.answer, Worded) and not kind.shows_solid:
        unclear = [each.question.id for each in results if each.status == "unclear"]
        metrics |= _by("difficulty", results, _band, BANDS.__getitem__)
        metrics |= {"chance": kind.chance, "blind_floor": rules_floor(statement, questions)}
        metrics |= {"unclear": len(unclear), "unclear_ids": sorted(set(unclear))}
    if len(results) > len(questions):
        metrics["circular_accuracy"] = fmean(
            each["accuracy"] == 1 for each in _by_id(results).values()
        )
    if 0 < len(answered) < len(results):
        metrics["answered"] = _means(answered)
    return metrics | {
        "missing": len(results) - len(answered),
        "solids": len(set(map(get_solid_id, questions))),
        "grader_version": statement.answer.grader_version,
    }


def asked(question: Question) -> dict[str, Any]:
    """What it asks for, such as its pose: the facts that are balanced, and a listed answer."""
    statement, kind = question.statement, question.statement.answer
    found = {name: question.given.get(name) for name in statement.variants[0]}
    if isinstance(kind, Choice) and kind.listed_in in question.given:
        name = kind.noun.lower() or kind.listed_in
        found[name] = question.given[kind.listed_in][question.answer]
    return found


def interval_key(measure: str) -> str:
    return "interval" if measure == "accuracy" else f"{measure}_interval"


def paired(results: Results, others: Results) -> Metrics:
    """How far each measure is above the others', on the questions that both have answered."""
    ours, theirs = (_by_id(each for each in run if each.prediction) for run in (results, others))
    shared = [id for id in ours if id in theirs]
    solid_id_by_question = _map_solid_ids(results)
    solid_ids = [solid_id_by_question[id] for id in shared]
    found: Metrics = {"questions": len(shared)}
    for name in results[0].measures if shared else ():
        differences = [ours[id][name] - theirs[id][name] for id in shared]
        compute_interval = (
            compute_proportion_difference_interval if name in SHARES else compute_mean_interval
        )
        span = compute_interval(differences, solid_ids)
        found[name] = {
            "difference": fmean(differences),
            "interval": span and list(span),
            "p": compute_paired_p_value(differences, solid_ids),
        }
    return found


def _by_id(results: Iterable[Result]) -> dict[str, Measures]:
    """Each question's mean over its rotations, which are not independent trials."""
    turns = defaultdict(list)
    for each in results:
        turns[each.question.id].append(each.measures)
    return {
        id: own[0] if len(own) == 1 else {name: fmean(e[name] for e in own) for name in own[0]}
        for id, own in turns.items()
    }


def _map_solid_ids(results: Results) -> dict[str, str]:
    """Return each question's solid id under the question's id, in the order of `results`."""
    return {result.question.id: get_solid_id(result.question) for result in results}


def _means(results: Results) -> Metrics:
    measured = _by_id(results).values()
    solid_ids = list(_map_solid_ids(results).values())
    means: Metrics = {"questions": len(measured)}
    for name in results[0].measures:
        values = [each[name] for each in measured]
        means[name] = fmean(values)
        means[interval_key(name)] = _compute_interval(name, values, solid_ids)
    return means


def _compute_interval(
    measure: str, values: list[float], solid_ids: list[str]
) -> list[float] | None:
    if measure in SHARES:
        return list(compute_proportion_interval(values, solid_ids))
    span = compute_mean_interval(values, solid_ids)
    return span and [max(span[0], min(0.0, *values)), min(span[1], max(1.0, *values))]


def _grouped(results: Results, key: Callable[[Question], Any]) -> dict[Any, list[Result]]:
    """In the order of the keys, less the results that have none."""
    groups = defaultdict(list)
    for each in results:
        if (found := key(each.question)) is not None:
            groups[found].append(each)
    return dict(sorted(groups.items()))


def _by(
    name: str, results: Results, key: Callable[[Question], Any], named: Callable[[Any], str] = str
) -> Metrics:
    found = {named(value): _means(own) for value, own in _grouped(results, key).items()}
    return {f"by_{name}": found} if found else {}


def _band(question: Question) -> int | None:
    return None if question.difficulty is None else bisect_right(BAND_EDGES, question.difficulty)


def _by_source(results: Results) -> Metrics:
    """Each source counts primitives in its own way, so a mixture's counts are kept apart."""
    groups = _grouped(results, lambda question: question.source)
    if len(groups) < 2:
        return _by_primitives(results)
    return {"by_source": {name: _means(own) | _by_primitives(own) for name, own in groups.items()}}


def _by_primitives(results: Results) -> Metrics:
    """Under each count, such as "5"; or if there are many, under ranges such as "5-9"."""
    groups, found = _grouped(results, lambda question: question.primitives), {}
    ordered, width = list(groups), max(math.ceil(len(groups) / MOST_RUNGS), 1)
    for start in range(0, len(ordered), width):
        rung = ordered[start : start + width]
        name = "-".join(map(str, sorted({rung[0], rung[-1]})))
        found[name] = _means([each for count in rung for each in groups[count]])
    return {"by_primitives": found} if found else {}
