"""The stream against `build`, each export, and the scorer; by default at the paper's size."""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import spare3d
from benchmarks.common import print_table
from spare3d.outputs.exports import FORMATS
from spare3d.tasks import TASKS

PAPER_QUESTIONS = 5000
Row = tuple[object, ...]


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def streams(count: int, scratch: Path) -> Iterator[Row]:
    def rate(work: Callable[[], object]) -> str:
        return f"{count / seconds(work, time.process_time):.0f}"

    def streamed(samples: spare3d.Samples) -> str:
        samples[count]  # loads the kernels
        return rate(lambda: sum(1 for _ in samples[:count]))

    for task in TASKS:
        fresh = streamed(spare3d.stream(task))
        build = partial(spare3d.build, scratch / task, tasks=task, questions=count, jobs=1)
        yield task, fresh, rate(build)
    yield "pairs", streamed(spare3d.pairs()), ""


def exports(release: spare3d.Release, jobs: int | None, scratch: Path) -> Iterator[Row]:
    forms = [(name, {}) for name in FORMATS] + [("chat", {"composite": True})]
    for name, options in forms:
        out = scratch / "export"
        taken = seconds(partial(spare3d.export, release, out, name, jobs=jobs, **options))
        size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
        shutil.rmtree(out)
        yield " --".join([name, *options]), f"{taken:.1f}", f"{size / 1e6:.0f}"


def scores(release: spare3d.Release, scratch: Path) -> Iterator[Row]:
    """Each question gets its neighbour's answer, which is as costly to score as a poor model's."""
    for task in release.tasks:
        (folder := scratch / f"predicted-{task}").mkdir()
        questions, lines = release.questions(task, "test"), ["id,answer"]
        for place, item in enumerate(questions.select(["id"])):
            other = questions[place - 1]
            if isinstance(other.answer, str):
                lines.append('{},"{}"'.format(item.id, other.answer.replace('"', '""')))
            elif other.answer is not None:
                lines.append(f"{item.id},The slot is deep. Answer: {'ABCD'[other.answer]}")
            elif other.points is not None:
                np.save(folder / f"{item.id}.npy", other.points)
            else:
                (folder / f"{item.id}.png").write_bytes(other.png("isometric"))
        (folder / f"{task}.csv").write_text("\n".join(lines))
        yield task, len(questions), f"{seconds(partial(spare3d.score, release, folder)):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", nargs="?", type=Path, help="default: build one from CSG")
    parser.add_argument("--stream", type=int, default=500, help="questions to time a task")
    parser.add_argument("--jobs", type=int, help="for the exports; default: all cores")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        release = (
            spare3d.Release(given.release)
            if given.release
            else spare3d.build(scratch / "release", questions=PAPER_QUESTIONS, jobs=given.jobs)
        )
        print_table(["questions a CPU second", "stream", "build"], streams(given.stream, scratch))
        heading = f"export of {release.settings['questions']} questions a task"
        print_table([heading, "seconds", "MB"], exports(release, given.jobs, scratch))
        print_table(["score", "questions", "seconds"], scores(release, scratch))


if __name__ == "__main__":
    main()
