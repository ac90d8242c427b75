"""Each command on a small and a paper-size release, two workers against one, and large meshes."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import CHOICE_TASKS, csg_specimens, parser, print_table, timed_command
from spare3d.drawing.draw import Subject
from spare3d.drawing.raster import pixels
from spare3d.evaluation.audit import table
from spare3d.generator.warmup import warm_up
from spare3d.outputs.release import Release
from spare3d.primitives.program import Program, Step
from spare3d.primitives.shapes import Box, Cylinder, Sphere
from spare3d.tasks import TASKS

SMALL, PAPER = 10, 5000


def commands(folder: Path, questions: int, seed: int) -> dict[str, float]:
    release, out = folder / f"release-{questions}", folder / "export"
    seconds = {
        "build": timed_command("build", release, "--questions", questions, "--seed", seed),
        "verify": timed_command("verify", release),
        "audit": timed_command("audit", release, "--save"),
    }
    if questions == PAPER:
        print(f"\n{table(Release(release).audit)}")
    for name in ("folders", "views"):
        seconds[f"export --format {name}"] = timed_command("export", release, out, "--format", name)
        shutil.rmtree(out)
    shutil.rmtree(release)
    return seconds


def large_view(rows: int) -> list[str]:
    """A plate with a grid of holes and dimples, meshed as for 1,024 px."""
    pitch, steps = 100 / rows, []
    for i in range(rows * rows):
        x, y = (pitch * (k + 0.5) - 50 for k in divmod(i, rows))
        hole = Cylinder(radius=pitch / 3, height=20, centre=(x, y, 0))
        steps.append(
            Step(
                op="difference",
                primitive=hole if i % 3 else Sphere(radius=pitch / 3, centre=(x, y, 4)),
            )
        )
    solid = Program(base=Box(size=(100, 100, 8)), steps=steps).solid(2e-4)
    start = time.perf_counter()
    pixels(Subject(solid)[2], 200)
    seconds, triangles = time.perf_counter() - start, len(solid.facets)
    return [f"{triangles:,}", f"{seconds:.3f} s", f"{1e6 * seconds / triangles:.2f} µs"]


def rates(folder: Path, seed: int, questions: int, *source: object) -> list[str]:
    cells = []
    for task in TASKS:
        words = ["--questions", questions, "--tasks", task, "--seed", seed, "--jobs", 1, *source]
        cells.append(f"{questions / timed_command('build', folder / 'one', *words):.0f}")
        shutil.rmtree(folder / "one")
    return cells


def main() -> None:
    options = parser(__doc__).parse_args()
    warm_up()
    large_view(2)
    print_table(["triangles", "one view", "a triangle"], map(large_view, (6, 13, 24, 47)))
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "part.json").write_text(
            csg_specimens(1, options.seed)[0][1].program.model_dump_json()
        )
        quick = {
            "--help": timed_command("--help"),
            "draw, a CSG program": timed_command("draw", folder / "part.json", folder / "drawn"),
        }
        print_table(
            ["command", "time"], ([name, f"{seconds:.2f} s"] for name, seconds in quick.items())
        )
        small, large = (commands(folder, questions, options.seed) for questions in (SMALL, PAPER))
        rows = ([name, f"{small[name]:.1f} s", f"{large[name]:.1f} s"] for name in small)
        print_table(["command", f"{SMALL} questions a task", f"{PAPER:,} a task"], rows)
        words = ["--questions", 2500, "--tasks", CHOICE_TASKS, "--seed", options.seed, "--jobs"]
        one, two = (
            timed_command("build", folder / f"jobs-{jobs}", *words, jobs) for jobs in (1, 2)
        )
        print_table(
            ["one worker", "two", "ratio"], [[f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f} ×"]]
        )
        columns = {"CSG, 1,000": rates(folder, options.seed, 1000)}
        if options.abc:
            timed_command(
                "draw", options.abc, folder / "all", "--views", "f", "--cache", folder / "cache"
            )
            source = "--solids", options.abc, "--cache", folder / "cache"
            columns["ABC, 150, filled cache"] = rates(folder, options.seed, 150, *source)
        print_table(
            ["questions a second, on one core", *columns],
            zip(TASKS, *columns.values(), strict=True),
        )
    print(f"\nSeed {options.seed}.")


if __name__ == "__main__":
    main()
