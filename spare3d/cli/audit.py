"""`spare3d audit`."""

import json
from pathlib import Path
from typing import Any

import click

from spare3d.cli import options


@click.command("audit", epilog="Example: spare3d audit my-release --save")
@options.release
@options.style("the release's")
@click.option("--size", type=int, metavar="PX", help="Of each image.  [default: the release's]")
@options.as_json
@click.option("--save", is_flag=True, help="Keep the result in the release, and in its card.")
@options.jobs
def command(release: Path, as_json: bool, **values: Any) -> None:
    """Measure how far RELEASE's choice questions can be answered without spatial reasoning."""
    from spare3d.evaluation.audit import audit, table

    result = audit(release, progress=True, **values)
    click.echo(json.dumps(result, indent=1) if as_json else table(result))
