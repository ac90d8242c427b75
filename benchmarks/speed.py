"""Our build against the paper's method, on one core each and on the same solids."""

import os
import time
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.common import (
    CHOICE_TASKS,
    Specimen,
    csg_specimens,
    parser,
    print_table,
    step_specimens,
    timed_command,
)
from spare3d.drawing.draw import Subject
from spare3d.drawing.raster import pixels
from spare3d.drawing.views import PAGE
from spare3d.errors import Rejected
from spare3d.generator.warmup import warm_up
from spare3d.outputs.release import Release
from spare3d.sources.grammars import GRAMMARS
from spare3d.sources.library import Library
from spare3d.step.guard import Guard
from spare3d.step.limits import Limits

CSG_QUESTIONS, ABC_QUESTIONS = 1000, 150
PAPER_QUESTIONS = 100  # of the generated ones, which the paper's method makes too
TIMED_VIEWS = ("f", "t", "r", "2", "5", "6")  # as in a question, half are isometric
# A question is stopped after this long and counts as this, which favours the paper's method.
MOST_SECONDS = 15
GUARD = Guard(Limits(max_seconds=MOST_SECONDS))


def paper_seconds(release: Release, solids: Path | None, sample: int, folder: Path) -> float:
    """The paper's time for one question of each choice task, from the first `sample` of each."""
    contents: dict[str, bytes] = {}
    files = (recipe.file for recipe in release.recipes() if recipe.file)
    release.library(solids).fetch(files, lambda file, data: contents.update({file.sha256: data}))
    means = []
    for task in release.tasks:
        times = []
        for item in release.questions(task)[:sample]:
            recipe = item.recipe
            poses = [item.poses[item.answer]] if item.poses else recipe.option_poses or [2]
            content = contents[recipe.file.sha256] if recipe.file else None
            try:
                times.append(
                    GUARD.call(
                        "benchmarks.paper:question_seconds",
                        recipe,
                        content,
                        poses,
                        item.frame,
                        folder,
                    )
                )
            except Rejected as rejection:
                times += [MOST_SECONDS] if "time limit" in rejection.reason else []
        means.append(fmean(times))
    return sum(means)


def view_rows(
    source: str, specimens: list[Specimen], library: Library, folder: Path
) -> list[list[str]]:
    times = []
    for _, recipe, content in specimens:
        subject = Subject(library.solid(recipe))
        with suppress(Rejected):
            theirs = GUARD.call(
                "benchmarks.paper:view_seconds", recipe, content, TIMED_VIEWS, subject.frame, folder
            )
            pixels(
                Subject(subject.solid)["1"], PAGE
            )  # loads the kernels, and takes the mesh out of manifold3d
            start = time.perf_counter()
            for view in TIMED_VIEWS:
                pixels(subject[view], PAGE)
            times.append((*theirs, (time.perf_counter() - start) / len(TIMED_VIEWS)))
    lines_only, with_raster, ours = map(fmean, zip(*times, strict=True))
    return [
        row(f"one view's hidden lines and raster, {source}", with_raster, ours),
        row("the same against OCCT's hidden lines alone", lines_only, ours),
    ]


def row(work: str, theirs: float, ours: float) -> list[str]:
    return [work, f"{1000 * theirs:,.1f} ms", f"{1000 * ours:.3g} ms", f"{theirs / ours:.1f} ×"]


def main() -> None:
    options = parser(__doc__).parse_args()
    warm_up(GRAMMARS)
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # children inherit it
    with TemporaryDirectory() as name:
        folder = Path(name)

        def build(out: str, questions: int, *more: object) -> float:
            common = [
                "--tasks",
                CHOICE_TASKS,
                "--seed",
                options.seed,
                "--jobs",
                1,
                "--cache",
                folder / "cache",
            ]
            return (
                timed_command("build", folder / out, "--questions", questions, *common, *more)
                / questions
            )

        rows = []
        for number, source in enumerate(GRAMMARS):
            ours = build(str(number), CSG_QUESTIONS, "--solids", source)
            theirs = paper_seconds(Release(folder / str(number)), None, PAPER_QUESTIONS, folder)
            rows.append(row(f"`{source}`, {CSG_QUESTIONS:,} of each", theirs, ours))
        library = Library(options.abc, PAGE, folder / "cache")
        views = view_rows("CSG", csg_specimens(100, options.seed), library, folder)
        if options.abc:
            cold, warm = (
                build(out, ABC_QUESTIONS, "--solids", options.abc) for out in ("cold", "warm")
            )
            theirs = paper_seconds(Release(folder / "cold"), options.abc, ABC_QUESTIONS, folder)
            rows += [
                row(f"ABC, {ABC_QUESTIONS} of each, empty cache", theirs, cold),
                row("the same, filled cache", theirs, warm),
            ]
            views += view_rows(
                "ABC", step_specimens(library)[0][options.seed % 3 :: 3], library, folder
            )
    print_table(["work", "paper's method", "spare3d", "ratio"], rows + views)
    print(f"\nA build's time is for one question of each choice task. Seed {options.seed}.")


if __name__ == "__main__":
    main()
