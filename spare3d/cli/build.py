"""`spare3d build`."""

import re
import time
from collections import Counter
from pathlib import Path
from typing import Any

import click

from spare3d.cli import options
from spare3d.cli.options import setting


@click.command("build", epilog="Example: spare3d build abc-release --solids abc/ --questions 5000")
@options.out
@options.sources("")
@setting("questions", "N", "For each task, all splits together.", 500)
@options.several("tasks", "A,B", "Tasks, `all`, or a FILE.py of your own.", "the paper's five")
@options.profile("paper")
@setting("seed", "S", "Another seed gives other questions.", 0)
@options.size
@options.style("paper")
@setting("split", "A:B:C", "Questions in train, validation and test.", "8:1:1")
@click.option(
    "--all-in", metavar="SPLIT", help="Put every STEP file in this split, whatever its shape."
)
@options.difficulty
@options.primitives
@options.hold_out
@setting("points", "N", "Points in a cloud.", 10000)
@setting("uses", "N", "The most questions from one STEP solid.", 8)
@setting("shard-size", "N", "Questions in a file.", 250)
@options.limits
@click.option(
    "--config", type=options.PATH, metavar="FILE.toml", help="Settings; options override."
)
@options.jobs
@options.cache
@click.option("--part", metavar="I/N", help="Do one share of the work, for job arrays.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def command(out: Path, **values: Any) -> None:
    """Build a release in OUT, or go on with an unfinished one."""
    started = time.perf_counter()
    from spare3d.generator.build import build, build_part

    wanted = chosen(**values)
    if (part := wanted.pop("part", None)) is None:
        release = build(out, progress=True, **wanted)
        _summarise(release.manifest, out, time.perf_counter() - started)
    elif "scheduler" in wanted:
        raise click.UsageError("use either --part or --scheduler")
    elif share := re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", part):
        build_part(out, int(share[1]), int(share[2]), progress=True, **wanted)
        click.echo(f"Part {part} is done. After all parts, run this without --part to finish.")
    else:
        raise click.UsageError(f"--part takes I/N, such as 3/16, not {part!r}")


def chosen(config: Path | None, **values: Any) -> dict[str, Any]:
    """The settings file's values, under those that were typed."""
    from spare3d.generator.settings import read_config

    return (read_config(config) if config else {}) | options.typed(values)


def _summarise(manifest: dict[str, Any], out: Path, seconds: float) -> None:
    click.echo(f"Release {manifest['hash']} is in {out} ({seconds:.1f} s).\n")
    options.echo_counts("task", manifest["counts"])
    if catalogue := manifest["catalogue"]:
        used = sum(catalogue["usable"].values())
        _list(f"Read {catalogue['read']} files, of which {used} are usable", catalogue["skipped"])
    _list("Rejected candidates", sum(map(Counter, manifest["rejections"].values()), Counter[str]()))


def _list(heading: str, counts: dict[str, int]) -> None:
    click.echo(f"\n{heading}{':' if counts else '.'}")
    for reason, count in Counter(counts).most_common():
        click.echo(f"{count:>8}  {reason}")
