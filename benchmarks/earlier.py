"""This version against an earlier commit: whole commands on one core, and how rich the solids are.

Each version runs from a fresh copy of its source, so its first build compiles.
"""

import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import CHOICE_TASKS, parser, print_table
from spare3d.drawing.draw import Subject
from spare3d.drawing.polylines import UNIT
from spare3d.outputs.release import Release

ROOT = Path(__file__).parent.parent
STREAM = """
import spare3d
for task in {tasks!r}.split(","):
    for sample in spare3d.stream(task, seed={seed})[:{questions}]:
        pass
"""
KINDS = ("box", "cylinder", "cone", "sphere", "torus")


def seconds(version: Path, *words: object) -> float:
    """Python finds the version's source first, in its working folder."""
    start, command = time.perf_counter(), [sys.executable, *map(str, words)]
    settings = os.environ | {"PYTHONPATH": str(version), "NUMBA_CACHE_DIR": str(version / "numba")}
    subprocess.run(command, cwd=version, env=settings, check=True, capture_output=True)
    return time.perf_counter() - start


def build(version: Path, out: str, *more: object) -> float:
    shutil.rmtree(version / out, ignore_errors=True)
    common = "--tasks", CHOICE_TASKS, "--jobs", 1, "--cache", "cache"
    return seconds(version, "-m", "spare3d", "build", out, *common, *more)


def richness(release: Release) -> dict[str, str]:
    """Of the solids that the pose tasks show, which no cut has changed."""
    ink, faces, kinds, library = [], [], Counter[str](), release.library()
    for question in release.questions("isometric-to-pose"):
        solid = library.solid(question.recipe)
        views = Subject(solid).three_views().values()
        lines = np.vstack([layer for view in views for layer in (view.visible, view.hidden)])
        ink.append(np.hypot(*(lines[:, :2] - lines[:, 2:]).T).sum() / UNIT)
        faces.append(surfaces(solid.mesh))
        kinds.update(shape.kind for shape in question.recipe.program.shapes)
    return {
        "px of line in F/T/R": f"{fmean(ink):,.0f}",
        "surfaces": f"{fmean(faces):.1f}",
        "primitives": f"{kinds.total() / len(ink):.2f}",
        **{kind: f"{kinds[kind] / kinds.total():.1%}" for kind in KINDS},
    }


def surfaces(mesh) -> int:
    """Each primitive's planes, and its curved face."""
    normals = mesh.points[mesh.triangles, 3:]
    is_flat = np.ptp(normals, axis=1).max(axis=1) < 1e-9
    planes = normals[:, 0].round(3) * is_flat[:, None] + 0.0
    return len(np.unique(np.column_stack([mesh.origin, planes]), axis=0))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--against", default="0ae9080", help="a commit; default: version 0.1.0")
    arguments.add_argument("--questions", type=int, default=1000, help="of each task, from CSG")
    given = arguments.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # children inherit it
    with TemporaryDirectory() as name:
        versions = earlier, now = Path(name, "earlier"), Path(name, "now")
        subprocess.run(
            ["git", "archive", "-o", f"{name}/a.tar", given.against], cwd=ROOT, check=True
        )
        shutil.unpack_archive(f"{name}/a.tar", earlier)
        shutil.copytree(ROOT / "spare3d", now / "spare3d", ignore=shutil.ignore_patterns("__py*"))
        csg = "--questions", given.questions, "--seed", given.seed
        script = STREAM.format(tasks=CHOICE_TASKS, seed=given.seed, questions=given.questions)
        works = {
            "the first build, which compiles": (build, "first", "--questions", 10),
            f"`csg`, {given.questions:,} of each choice task": (build, "csg", *csg),
            "the same with `--profile hard`": (build, "hard", *csg, "--profile", "hard"),
            "the same from the stream": (seconds, "-c", script),
        }
        if given.abc:
            abc = "--questions", 150, "--seed", given.seed, "--solids", given.abc.resolve()
            works["ABC, 150 of each, empty cache"] = build, "abc", *abc
            works["the same, filled cache"] = build, "abc", *abc
        rows = []
        for work, (run, *words) in works.items():
            before, after = (run(version, *words) for version in versions)
            rows.append([work, f"{before:.1f} s", f"{after:.1f} s", f"{before / after:.2f} ×"])
        print_table(["work", given.against, "now", "ratio"], rows)
        found = [richness(Release(version / "csg")) for version in versions]
    names = [given.against, "now"]
    print_table(
        ["a solid", *found[0]], ([n, *f.values()] for n, f in zip(names, found, strict=True))
    )
    print(f"\nSeed {given.seed}.")


if __name__ == "__main__":
    main()
