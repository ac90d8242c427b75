"""`spare3d sheet`: a contact sheet of questions, or a printable test with its answer key."""

import math
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike

import numpy as np

from spare3d.answers import Cloud
from spare3d.drawing.views import PAGE
from spare3d.errors import Spare3dError, unknown
from spare3d.outputs.figures.figure import Figure, grid
from spare3d.outputs.figures.layout import question_figure
from spare3d.outputs.figures.pages import PAPERS, contact_pages, exam_pages, tile_scale
from spare3d.outputs.printing import file_kind, save, save_pages
from spare3d.outputs.prompts import has_prompt
from spare3d.outputs.release import Release, as_release
from spare3d.paths import parse_local_path
from spare3d.progress import progress_bar
from spare3d.tasks.question import Question

COUNT = 10
MOST_IN_A_PDF, MOST_IN_A_PICTURE = 2000, 200
PAGE_SCALE = 1.5  # 144 px to the inch, at which the longest test still fits in one PNG


def contact_sheet(
    questions: Iterable[Question],
    columns: int | None = None,
    answers: bool = True,
    witnesses: bool = False,
) -> Figure:
    """These questions in one picture, which is near square unless `columns` is given."""
    figures = [question_figure(question, answers, witnesses) for question in questions]
    if not figures:
        raise Spare3dError("a sheet needs at least one question")
    return grid(figures, columns or round(math.sqrt(len(figures) / 2) + 0.2), 8).padded(8)


def sheet(
    release: Release | str | PathLike[str],
    out: str | PathLike[str],
    *,
    test: bool = False,
    tasks: Sequence[str] = (),
    split: str | None = None,
    count: int = COUNT,
    ids: Sequence[str] = (),
    seed: int = 0,
    witnesses: bool = False,
    paper: str = "a4",
    style: str | None = None,
    size: int | None = None,
    force: bool = False,
    progress: bool = False,
) -> list[str]:
    """Write `out`, a .pdf, .png or .svg, and return the ids of its questions.

    `size` is the side of each drawing in a picture. A PDF has the size of its paper.
    """
    release, out = as_release(release).styled(style, size), parse_local_path(out, "out")
    scale = size and release.size / PAGE
    is_pdf = file_kind(out) == ".pdf"
    if (page := PAPERS.get(paper.strip().lower())) is None:
        raise unknown("paper", paper, PAPERS)
    if out.is_dir() or (out.exists() and not force):
        raise Spare3dError(f"{out} exists; name another file, or replace a file with --force")
    if not 1 <= (len(ids) or count) <= (MOST_IN_A_PDF if is_pdf else MOST_IN_A_PICTURE):
        raise Spare3dError(
            f"a sheet takes from 1 to {MOST_IN_A_PICTURE} questions, or {MOST_IN_A_PDF} as PDF"
        )
    if test and witnesses:
        raise Spare3dError("witnesses would give a test's answers away; leave out --witnesses")
    if ids and (tasks or split):
        raise Spare3dError("--ids names the questions itself; leave out --task and --split")
    chosen = list(ids) or _sampled(release, _tasks(release, tasks, test), split, test, count, seed)

    with progress_bar("sheet", len(chosen), "questions", progress and len(chosen) > 50) as bar:

        def questions() -> Iterator[Question]:
            for question_id in chosen:
                yield _question(release, question_id, test)
                bar.update(1)

        name = f"Release {release.hash}"
        pages = (
            exam_pages(questions(), page, name, release.style)
            if test
            else contact_pages(questions(), page, name, witnesses)
        )
        if is_pdf:
            save_pages(pages, out)
        elif test:
            held = list(pages)
            save(
                grid(held, math.ceil(math.sqrt(len(held))), 0),
                out,
                scale / tile_scale(page) if scale else PAGE_SCALE,
            )
        else:
            save(contact_sheet(questions(), witnesses=witnesses), out, scale or 1)
    return chosen


def _tasks(release: Release, typed: Sequence[str], test: bool) -> list[str]:
    if typed:
        return list(dict.fromkeys(release.statement(each).name for each in typed))
    return [
        t for t in release.tasks if has_prompt(release.statement(t)) or not test
    ] or release.tasks


def _sampled(
    release: Release, tasks: list[str], split: str | None, test: bool, count: int, seed: int
) -> list[str]:
    """Ids of `count` questions, or of all there are, shared evenly between the tasks."""
    if seed < 0:
        raise Spare3dError(f"the seed must not be negative, as {seed} is")
    split = split or ("test" if test else None)
    rng, chosen = np.random.default_rng(seed), list[str]()
    for done, task in enumerate(tasks):
        questions = release.questions(task, split)
        share = min(math.ceil((count - len(chosen)) / (len(tasks) - done)), len(questions))
        places = sorted(rng.choice(len(questions), share, replace=False).tolist())
        chosen += [questions[place].id for place in places]
    if not chosen:
        raise Spare3dError(f"{release.path} has no {split} questions; name another --split")
    return chosen


def _question(release: Release, question_id: str, test: bool) -> Question:
    try:
        question = release[question_id]
    except KeyError:
        raise Spare3dError(f"{release.path} has no question {question_id}") from None
    if test and isinstance(question.statement.answer, Cloud):
        raise Spare3dError(f"{question.task} cannot be answered on paper; leave it out of a test")
    return question
