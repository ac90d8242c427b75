"""`spare3d score`."""

import json
from pathlib import Path
from typing import Any

import click

from spare3d.cli import options


@click.command("score", epilog="Example: spare3d score my-release before.csv after.csv")
@options.release
@click.argument("runs", metavar="RUN [RUN ...]", type=options.PATH, nargs=-1, required=True)
@options.once("task", metavar="T", help="Only this task.  [default: each that has predictions]")
@click.option("--split", metavar="S", default="test", show_default=True, help="Which split.")
@click.option(
    "--column", metavar="NAME", help="The one with the predictions, where several could be."
)
@options.several(
    "by",
    "A,B",
    "Break tasks down by source, primitives, pose, difficulty or what else they ask; `task` for"
    " none.",
    "all for one run, none for several",
)
@click.option("--each", is_flag=True, help="Print each question's result instead.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "csv", "json"], case_sensitive=False),
    help="How to print.  [default: text]",
)
@options.as_json
def command(
    release: Path,
    runs: tuple[Path, ...],
    by: str | None,
    each: bool,
    form: str | None,
    as_json: bool,
    **values: Any,
) -> None:
    """Score each RUN's predictions against RELEASE, and test the later runs against the first.

    For the choice tasks, a run is CSV, JSON or JSON Lines with id and answer. For the generation
    tasks, it is a folder of <id>.png or <id>.npy, or one .npz. A training run's folder will do.
    """
    from spare3d import tables
    from spare3d.evaluation.score import compare, results, table
    from spare3d.evaluation.score.runs import blaming, named
    from spare3d.outputs.release import Release

    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} ask for different things")
    form, opened = "json" if as_json else form or "text", Release(release)
    written = {"text": tables.text_table, "markdown": tables.markdown_table}
    shown: Any
    if each:
        shown = rows = []
        for name, run in named(runs).items():
            with blaming(name, len(runs)):
                found = results(opened, run, progress=True, **values)
            rows += [table.result_row(name, result) for result in found]
    else:
        scores = compare(opened, runs, progress=True, **values)
        shown = scores if len(runs) > 1 else next(iter(scores.values()))
        kept = by.lower().replace(",", " ").split() if by else [] if len(runs) > 1 else None
        rows = table.score_rows(scores, opened.statements, kept)
    if form == "json":
        click.echo(json.dumps(shown, indent=1))
    elif form == "csv":
        click.echo(tables.csv_table(rows).encode(errors="replace"), nl=False)
    elif each:
        click.echo(written[form](rows))
    else:
        safe = tables.markdown if form == "markdown" else tables.printable
        split, graders = values["split"].strip().lower(), table.format_grader_versions(scores)
        click.echo(safe(f"Release {opened.hash}, {split} split, {graders}") + "\n")
        click.echo(written[form](table.readable(rows, opened.statements)))
        if notes := list(map(safe, table.notes(scores))):
            click.echo("\n" + ("\n\n" if form == "markdown" else "\n").join(notes))
