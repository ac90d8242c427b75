"""`spare3d verify`: a release's checksums, and every guarantee that its rows can show."""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any

import numpy as np
import xxhash

from spare3d.arrays import Bytes
from spare3d.drawing.views import VIEWS, camera
from spare3d.errors import MissingDependencyError, Spare3dError
from spare3d.evaluation.verify.across import Summary, Violation, violations_across
from spare3d.evaluation.verify.checks import rebuilt_faults, stored_faults
from spare3d.files import json_digest
from spare3d.generator.warmup import warm_up
from spare3d.outputs.release import MANIFEST, Release, as_release
from spare3d.outputs.release.files import ShardFile
from spare3d.parallel import run_all, workers_for
from spare3d.progress import progress_bar
from spare3d.sources.library import Library
from spare3d.tasks import TASKS, Named, tasks_named
from spare3d.tasks.question import Question
from spare3d.tasks.task import Task

RAY_SAMPLE = 10  # of so many questions in a file, the first is checked by rays


def verify(
    release: Release | str | PathLike[str],
    *,
    deep: bool = False,
    tasks: Named | Iterable[Named] = (),
    solids: str | PathLike[str] | None = None,
    cache: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> list[Violation]:
    """Everything that is wrong with the release. `deep` also rebuilds and solves each question.

    `tasks` is the code of those that are the user's own, which only `deep` needs.
    """
    opened = as_release(release)
    release = Release(opened.path, opened.manifest)  # as it is stored, in whatever style it is read
    code = TASKS | {task.statement.name: task for task in tasks_named(tasks)}
    if deep and (absent := [task for task in release.tasks if task not in code]):
        raise Spare3dError(f"--deep rebuilds {absent[0]}; name its code with --tasks FILE.py")
    violations = list(_manifest_violations(release))
    warm_up()
    library = release.prepared_library(solids, cache) if deep else None
    summaries: dict[str, list[Summary]] = {task: [] for task in release.tasks}
    arguments = [(file, code.get(file.task), release.settings, library) for file in release.files]
    total = len(release.questions())
    with progress_bar("verify", total, "questions", progress) as bar:
        results = run_all(_check_file, arguments, workers_for(total if deep else total // 4, jobs))
        for file, (faults, found) in zip(release.files, results, strict=True):
            violations += faults
            summaries[file.task] += found
            bar.update(file.rows)
    return [*violations, *violations_across(release, summaries)]


def _manifest_violations(release: Release) -> Iterator[Violation]:
    for name, view in VIEWS.items():
        if not np.allclose(
            release.manifest["cameras"].get(name, np.nan), camera(view, release.size)
        ):
            yield Violation(MANIFEST, f"its camera for view {name} is wrong")
    # `datasets` would load these too.
    for path in sorted(
        set(release.path.absolute().glob("*/*.parquet")) - {f.path for f in release.files}
    ):
        if path.parent.name in release.tasks:
            yield Violation(f"{path.parent.name}/{path.name}", f"is not listed in {MANIFEST}")


def _check_file(
    file: ShardFile, task: Task | None, settings: dict[str, Any], library: Library | None
) -> tuple[list[Violation], list[Summary]]:
    if not file.path.is_file():
        return [Violation(file.name, "is missing")], []
    violations, summaries = [], []
    try:
        for index, question in enumerate(file.questions(checked=False)):
            try:
                images = {name: question.pixels(name) for name in question.names}
                faults = list(stored_faults(question, images, settings))
                if task and not faults:
                    faults += task.check(question, settings["profile"] == "hard")
                if task and library and not faults:
                    faults += rebuilt_faults(question, task, settings, library)
                if library and not faults and index % RAY_SAMPLE == 0:
                    from spare3d.evaluation.verify.rays import ray_faults  # which loads SciPy

                    faults += ray_faults(question, library)
                summaries.append(_summary(question, images))
            except (ValueError, LookupError, TypeError, RuntimeError) as error:
                faults = [f"cannot be read ({type(error).__name__})"]
            violations += [Violation(f"question {question.id}", fault) for fault in faults]
    except MissingDependencyError:
        raise
    except Spare3dError as error:
        violations.append(Violation(file.name, f"cannot be read: {error}"))
    if not file.is_whole():
        violations.append(Violation(file.name, "does not match its checksum"))
    return violations, summaries


def _summary(question: Question, images: dict[str, Bytes]) -> Summary:
    digests = {name: xxhash.xxh3_64_intdigest(image.data) for name, image in images.items()}
    file, program, given = question.recipe.file, question.recipe.program, question.recipe.given
    return Summary(
        question.id,
        question.task,
        question.split,
        {"answer": question.answer, **question.facts},
        question.family,
        question.source,
        file.sha256 if file else json_digest(program and program.model_dump_json()),
        given.name if given else "",
        given.proportions if given else None,
        hash(tuple(digests[name] for name in digests if name in question.given)),
        sorted(set(digests.values())),
    )
