"""`spare3d draw`."""

from pathlib import Path
from typing import Any

import click

from spare3d.cli import options

DEFAULT_VIEWS = "f,t,r,1,2,3,4,5,6,7,8"


@click.command("draw", epilog="Example: spare3d draw bracket.step drawings --views f,t,r,2")
@click.argument("solid", type=options.PATH)
@options.out
@options.several("views", "A,B", "Of these, and back, left and bottom.", DEFAULT_VIEWS)
@click.option(
    "--size",
    type=int,
    metavar="PX",
    help="The height of each image.  [default: 200; a sheet, 1680]",
)
@options.style("paper; a sheet, drafting")
@click.option("--sheet", is_flag=True, help="Draw one A4 sheet with dimensions, as PDF too.")
@options.projection("Draw a sheet, in this projection.  [default: third-angle]")
@click.option("--exact", is_flag=True, help="Use OCCT's own hidden-line removal, which is slow.")
@click.option("--force", is_flag=True, help="Replace the drawings that OUT holds.")
@options.limits
@options.jobs
@options.cache
def command(
    solid: Path,
    out: Path,
    views: str | None,
    size: int | None,
    style: str | None,
    sheet: bool,
    projection: str | None,
    exact: bool,
    force: bool,
    jobs: int | None,
    cache: Path | None,
    **values: Any,
) -> None:
    """Draw SOLID as PNG and SVG: a STEP file, a CSG program (.json), a folder or an archive."""
    from spare3d.outputs.pictures import draw_files
    from spare3d.sources.containers import other_files
    from spare3d.step.limits import Limits

    limits = Limits.of(**options.typed(values))
    names = None if views is None else views.replace(",", " ").split()
    outcomes = draw_files(
        solid,
        out,
        names,
        size,
        style=style,
        sheet=sheet,
        projection=projection,
        exact=exact,
        force=force,
        cache=cache,
        limits=limits,
        jobs=jobs,
        progress=True,
    )
    for name, reason in outcomes.items():
        if reason:
            click.echo(f"skipped {name}: {reason}")
    if others := other_files(solid):
        click.echo(f"{solid} also holds {others}, not read")
    drawn = sum(not reason for reason in outcomes.values())
    click.echo(f"Drew {drawn} of {len(outcomes)} in {out}.")
