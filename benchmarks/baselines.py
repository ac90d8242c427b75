"""Train and score the baselines, and print their table. Finished runs are kept, and not repeated.

With a GPU it trains every row, on releases of the paper's size. Without one, it trains a choice of
rows with small networks on small images, and marks the others as not run.
"""

import argparse
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from scipy.stats import bootstrap
from sklearn.metrics import roc_auc_score

from benchmarks.common import print_table
from spare3d import Spare3dError, build, results, score
from spare3d.baselines.settings import Training, formulations
from spare3d.baselines.train import train
from spare3d.parallel import core_count
from spare3d.tasks import PAPER_TASKS, TASKS
from spare3d.tasks.task import Slot, Workpiece

CHOICE = [name for name, task in TASKS.items() if task.statement.answer.kind == "choice"]
BACKBONES = ("resnet50", "vgg16", "bagnet33")
ON_GPU = {"backbone": "resnet18", "split": "8:1:1", "only": ""}
ON_CPU = {
    "backbone": "test_resnet",
    "size": 64,
    "steps": 800,
    "learning_rate": 4e-3,
    "split": "33:2:15",
    "only": "^(shortcuts/paper/|shortcuts/hard/.*pose|real/abc/(three|iso))(?!.*blind)"
    "|^shortcuts.*isometric-to-pose|^drawing",
}
DRAWING = {"size": 32, "batch": 16, "steps": 6000}
HEADING = (
    *("table", "release", "task", "model", "px", "steps", "best step"),
    *("test", "floor", "AUC of difficulty", "of format 1's"),
)


class Row(NamedTuple):
    table: str
    release: str
    training: Training

    @property
    def name(self):
        return f"{self.table}/{self.release}/{self.training.name}"


def rows(options):
    def row(table, release, task, model, **settings):
        settings = {"size": options.size, "steps": options.steps} | settings
        return Row(table, release, Training.typed(TASKS[task].statement, model, **settings))

    def chooser(*names, **settings):
        return row(*names, options.backbone, learning_rate=options.learning_rate, **settings)

    for task, profile, blind in product(CHOICE, ("paper", "hard"), (False, True)):
        yield chooser("shortcuts", profile, task, blind=blind)
    for statement in (task.statement for task in PAPER_TASKS):
        task, kinds = statement.name, formulations(statement)
        if task not in CHOICE:
            yield from (row("models", "paper", task, model) for model in kinds)
            continue
        for formulation, model in product(kinds, BACKBONES):
            yield row("models", "paper", task, model, formulation=formulation)
        yield chooser("stream", "hard", task, stream=True)
        if options.abc:
            yield chooser("real", "abc", task)
    yield row("drawing", "blocks", "isometric-generation", "pix2pix-small", **DRAWING)


def release_for(row, options):
    """One for each task, so that no more is built than is asked for."""
    count = options.questions
    settings = {
        "paper": {},
        "hard": {"profile": "hard"},
        "abc": {"solids": options.abc, "questions": count // 2, "split": "8:1:1", "uses": 40},
        "blocks": {"solids": "csg:blocks", "primitives": "2:3", "size": 128, "split": "23:1:1"},
    }[row.release]
    return build(
        options.out / row.release / row.training.task,
        **{"questions": count, "split": options.split} | settings,
        tasks=row.training.task,
        seed=1,  # difficulty is fitted on seed 0
        jobs=options.jobs,
        progress=True,
    )


def outcome(row, release, options):
    """The row's cells, from its size on."""
    settings, task = row.training.model_dump(exclude_defaults=True), row.training.task
    if task not in CHOICE:
        del settings["formulation"]
    folder = options.out / row.release / row.training.name
    # A process a run, so that several share the GPU, each with its own interpreter and seed.
    command = [sys.executable, "-m", "spare3d", "train", str(release.path), f"--out={folder}"]
    command.append(f"--jobs={max(1, core_count(options.jobs) // options.together)}")
    for name, value in settings.items():
        command.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    if subprocess.run(command, stdout=sys.stderr).returncode:
        return None
    record, metrics = train(release, out=folder, **settings).record, score(release, folder)[task]
    cells = [record["size"], record["steps"], record["best_step"], *described(metrics)]
    if task in CHOICE and not row.training.blind:
        cells += foresight(release, task, folder)
    if row.table == "drawing":
        picture(release, folder).save(options.out / "pix2pix.png", optimize=True)
    print(f"{row.name}: {cells}, on {record['hardware']}", file=sys.stderr)
    return cells


def described(metrics):
    """The score, and the floor."""
    if "accuracy" in metrics:
        test = "{:.1%} ({:.1%} to {:.1%})".format(metrics["accuracy"], *metrics["interval"])
        return test, f"{metrics['blind_floor']:.1%}"
    floor = metrics["floor"]
    return (", ".join(f"{name} {own[name]:.3f}" for name in floor) for own in (metrics, floor))


def foresight(release, task, run):
    """How often a question that the run got wrong has a higher difficulty than one it got right."""
    wrong = np.array([not result.measures["accuracy"] for result in results(release, run)])
    if min(wrong.sum(), (~wrong).sum()) < 20:
        return []
    library, slot = release.library(), Slot(0, {}, False, 1, release.size, format=1)
    stored, earlier = [], []
    for question in release.questions(task, "test").select(["difficulty", "recipe"]):
        piece = Workpiece(library.solid(question.recipe))
        stored.append(question.difficulty)
        earlier.append(TASKS[task].build(piece, question.recipe, slot)["difficulty"])
    resampled = {"paired": True, "n_resamples": 500, "method": "percentile"}
    low, high = bootstrap(
        (wrong, stored), roc_auc_score, **resampled, random_state=0
    ).confidence_interval
    return [
        f"{roc_auc_score(wrong, stored):.2f} ({low:.2f} to {high:.2f})",
        f"{roc_auc_score(wrong, earlier):.2f}",
    ]


def picture(release, run, count=8):
    """The first test questions, a column each: F, T and R, the run's drawing, and the true one."""
    columns = []
    for question in release.questions(split="test")[:count]:
        *given, true = map(question.pixels, question.names)
        drawn = Image.open(run / "predictions" / f"{question.id}.png")
        columns.append(np.vstack([*given, drawn, true]))
    return Image.fromarray(np.hstack(columns))


def line(row, outcomes):
    training = row.training
    model = training.name.removeprefix(f"{training.task}-").replace("-", ", ")
    found = outcomes.get(row) or ["", "", "", "failed" if row in outcomes else "not run"]
    cells = [row.table, row.release, training.task, model, *found]
    return cells + [""] * (len(HEADING) - len(cells))


def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/baselines"), help="for all it makes")
    parser.add_argument("--only", help="a regular expression for the rows' table/release/run names")
    parser.add_argument("--abc", type=Path, help="a .7z or folder of STEP files, for the real rows")
    parser.add_argument("--questions", type=int, default=5000, help="in each CSG release")
    parser.add_argument("--split", help="of those questions")
    parser.add_argument("--backbone", help="for the shortcuts, stream and real tables")
    parser.add_argument("--learning-rate", type=float, help="of that backbone")
    parser.add_argument("--size", type=int, help="px, that the networks see")
    parser.add_argument("--steps", type=int, help="of each run")
    parser.add_argument("--together", type=int, default=1, help="runs at a time")
    parser.add_argument("--jobs", type=int, help="cores, in all")
    parser.set_defaults(**(ON_GPU if torch.cuda.is_available() else ON_CPU))
    return parser.parse_args()


def main():
    options = parse()
    every = list(rows(options))
    chosen = [row for row in every if re.search(options.only, row.name)]
    if not chosen:
        raise Spare3dError(f"--only matches no row; they are named like {every[0].name}")
    releases = {row: release_for(row, options) for row in chosen}
    with ThreadPoolExecutor(options.together) as pool:
        found = pool.map(lambda row: outcome(row, releases[row], options), chosen)
        outcomes = dict(zip(chosen, found, strict=True))
    print_table(HEADING, (line(row, outcomes) for row in every))
    return not all(outcomes.values())


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Spare3dError as error:
        sys.exit(f"error: {error}")
