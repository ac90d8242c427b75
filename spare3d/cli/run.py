"""`spare3d run`."""

from pathlib import Path
from typing import Any

import click

from spare3d.cli import options, score


def _settings(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    import yaml

    try:
        return {key: yaml.safe_load(text) for key, text in (each.split("=", 1) for each in given)}
    except (ValueError, yaml.YAMLError):
        raise click.BadParameter("it takes KEY=VALUE, such as max_pixels=200704") from None


@click.command("run", epilog="Example: spare3d run my-release HuggingFaceTB/SmolVLM-256M-Instruct")
@options.release
@click.argument("model")
@click.option(
    "--server",
    metavar="URL",
    help="Ask an OpenAI-compatible server, with any key in $SPARE3D_API_KEY.",
)
@click.option("--out", type=options.PATH, help="The run's folder.  [default: runs/RELEASE/MODEL]")
@options.once("task", metavar="T", help="Only this task.  [default: each that is answered in text]")
@click.option("--split", metavar="S", default="test", show_default=True, help="Which split.")
@click.option("--limit", type=int, metavar="N", help="Only the first N prompts of each task.")
@options.look
@click.option("--rotations", is_flag=True, help="Ask under all four rotations of the options.")
@click.option("--blind", is_flag=True, help="Leave the front, top and right views out of prompts.")
@click.option("--max-tokens", default=2048, show_default=True, metavar="N", help="In one reply.")
@click.option(
    "--temperature", type=float, metavar="T", help="[default: the server's; 0 for a local model]"
)
@click.option("--connections", type=int, metavar="N", help="Requests at once.  [default: adapts]")
@click.option(
    "--processor",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_settings,
    help="A setting of a local model's image processor.",
)
@click.pass_context
def command(context: click.Context, /, release: Path, model: str, **values: Any) -> None:
    """Put RELEASE's questions to MODEL, and score its replies.

    MODEL is a Hugging Face name or folder, which is run here, or a name that the server knows.
    The same command goes on with a run that was stopped.
    """
    from spare3d.models.running import run

    folder = run(release, model, progress=True, **values)
    click.echo(f"The run is in {folder}.", err=True)
    context.invoke(score.command, release=release, runs=(folder,), split=values["split"], by="task")
