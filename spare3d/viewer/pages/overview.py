"""The first page. It comes from the manifest alone, and fetches the charts that need rows."""

from collections import Counter

import numpy as np
from flask import Blueprint, render_template

from spare3d.answers import Choice
from spare3d.outputs.release import Release
from spare3d.sources.families import SPLITS
from spare3d.tasks import PAPER_TASKS
from spare3d.viewer.index import Index, band_of
from spare3d.viewer.notes import Notes

BANDS = 20
# The inclusive bounds of each histogram bin. Difficulty is stored in thousandths.
BAND_RANGES = [
    (index / BANDS, round((index + 1) / BANDS - 0.001, 3) if index + 1 < BANDS else 1)
    for index in range(BANDS)
]


def routes(index: Index, notes: Notes) -> Blueprint:
    pages, release = Blueprint("overview", __name__), index.release

    @pages.get("/")
    def page() -> str:
        return render_template(
            "overview.html",
            examples={task: each.digits(0) for task, each in release.statements.items()},
            rejections=_rejections(release),
            reasons=sum(map(Counter, release.manifest["rejections"].values()), Counter[str]()),
            flags=len(notes.remarks()),
        )

    @pages.get("/charts")
    def charts() -> str:
        def counts(task: str, name: str, length: int, split: str | None = None) -> list[int]:
            values = index.column(task, name, split).to_numpy()
            if name == "difficulty":
                values = band_of(values, length)
            return list(np.bincount(values, minlength=length).tolist())

        choices = {
            t: each.answer.count
            for t, each in release.statements.items()
            if isinstance(each.answer, Choice)
        }
        return render_template(
            "charts.html",
            answers={t: {s: counts(t, "answer", choices[t], s) for s in SPLITS} for t in choices},
            strata={
                task: {
                    name: sorted(Counter(index.column(task, name).to_pylist()).items())
                    for name in release.statement(task).variants[0]
                }
                for task in choices
            },
            band_ranges=BAND_RANGES,
            difficulty={task: counts(task, "difficulty", BANDS) for task in choices},
            means={task: index.column(task, "difficulty").to_numpy().mean() for task in choices},
        )

    return pages


def _rejections(release: Release) -> list[tuple[list[str], dict[str, int]]]:
    """For each group of tasks that share their questions, by reason.

    Format 1 counts them under the task that leads a group, even if the release lacks that one.
    """
    known = {task.statement.name: task.statement for task in PAPER_TASKS} | release.statements
    return [
        ([task for task, each in release.statements.items() if each.lead == known[name].lead], why)
        for name, why in release.manifest["rejections"].items()
    ]
