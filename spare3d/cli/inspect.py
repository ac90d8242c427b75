"""`spare3d inspect`."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from spare3d.cli import options
from spare3d.cli.options import setting


@click.command("inspect", epilog="Example: spare3d inspect my-release --port 8000")
@click.argument("release", type=options.PATH, required=False)
@click.option("--newest", type=options.PATH, metavar="DIR", help="Take the newest release in DIR.")
@click.option("--port", type=int, metavar="P", help="0 is any free one.  [default: 8053]")
@setting("host", "ADDRESS", "0.0.0.0 lets other machines in.", "127.0.0.1")
@click.option(
    "--allow-host", "allow_hosts", multiple=True, metavar="NAME", help="Another name to answer to."
)
@click.option(
    "--browser/--no-browser",
    default=lambda: sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ,
    help="Open the page.  [default: at a local terminal]",
)
@options.solids
@options.cache
@click.option(
    "--notes",
    type=options.PATH,
    metavar="FILE",
    help="The SQLite file of flags and responses.  [default: in your user data folder]",
)
@options.style("the release's")
@setting("size", "PX", "Show drawings as images of this side, as a model gets them.", "sharp lines")
@options.once("run", type=options.PATH, help="Show these predictions, which `score` would take.")
@setting("split", "S", "The split that --run answers.", "test")
@click.option("--column", metavar="NAME", help="The run's column, where several could be.")
@click.option("--quiz", is_flag=True, help="Serve a study of people, which gives no answer away.")
@click.option("--practice", type=int, metavar="N", help="Practice questions a task.  [default: 2]")
@click.option("--questions", type=int, metavar="N", help="Timed questions a task.  [default: 10]")
@click.option("--report", is_flag=True, help="Print the quiz's results, and serve nothing.")
@options.several("exclude", "N,N", "Participants that --report leaves out.", "none")
@options.as_json
@click.option(
    "--csv",
    type=click.Choice(["flags", "responses"], case_sensitive=False),
    help="Print these as CSV, and serve nothing.",
)
def command(
    release: Path | None,
    newest: Path | None,
    report: bool,
    as_json: bool,
    csv: str | None,
    exclude: str | None,
    **values: Any,
) -> None:
    """Look through RELEASE in the browser, or test people on it."""
    values = options.typed(values)
    if (release is None) == (newest is None):
        raise click.UsageError("name either RELEASE or --newest DIR")
    if values.keys() & {"practice", "questions"} and not values["quiz"]:
        raise click.UsageError("--practice and --questions go with --quiz")
    if (as_json and not report) or (csv and report):
        raise click.UsageError("use one of --report, --report --json and --csv")
    if values.keys() & {"split", "column"} and "run" not in values:
        raise click.UsageError("--split and --column go with --run")
    if values.keys() & {"run", "style", "size"} and (report or csv):
        raise click.UsageError("--run, --style and --size go with neither --report nor --csv")
    excluded = (exclude or "").replace(",", " ").split()
    if excluded and not (report and all(map(str.isdecimal, excluded))):
        raise click.UsageError("--exclude goes with --report, and takes participants' numbers")
    from spare3d.outputs.release import Release
    from spare3d.viewer.notes import Notes
    from spare3d.viewer.server import inspect, newest_release

    opened = Release(release or newest_release(newest or Path()))
    if report:
        from spare3d.viewer.results import quiz_report, table

        result = quiz_report(opened, values.get("notes"), list(map(int, excluded)))
        click.echo(json.dumps(result, indent=1) if as_json else table(result))
    elif csv:
        click.echo(Notes(opened, values.get("notes"), create=False).csv(csv), nl=False)
    else:
        inspect(opened, **values)
