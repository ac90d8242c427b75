"""`make dataset`, `make release` and `make slurm`.

The Makefile passes on only the variables that were set, so that a settings file decides the rest.
This module resolves the settings, names the output directory after them, and runs the commands.
"""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import click

from spare3d import cli
from spare3d.cli import build, slurm
from spare3d.errors import Spare3dError
from spare3d.files import json_digest

RELEASES_DIRECTORY = Path("releases")
PAPER_QUESTION_COUNT = 5000  # the default of `make release` and `make slurm`
NAMED_SETTINGS = ("solids", "profile", "questions", "seed")
MAX_LABEL_LENGTH = 60


def parse_build_options(target: str, arguments: list[str]) -> dict[str, Any]:
    """Return the build options that `arguments` set, directly or through `--config`."""
    arguments = ["OUT", *arguments]
    if target == "slurm":
        arguments = list(slurm.command.make_context("slurm", arguments).params["arguments"])
    values = build.command.make_context("build", arguments).params
    del values["out"]
    return build.chosen(**values)


def get_release_name(build_options: dict[str, Any]) -> str:
    """Return SOURCES-PROFILE-QUESTIONS-seedSEED, plus a digest of whatever that leaves open.

    So builds share a directory only if they have the same settings and input paths.
    """
    from spare3d.generator.settings import Settings

    values = {name: value for name, value in build_options.items() if name in Settings.model_fields}
    settings = Settings.of(**values)
    baseline = Settings.of(**{name: values[name] for name in NAMED_SETTINGS if name in values})
    defaults = baseline.recorded()
    unnamed = {
        name: value for name, value in settings.recorded().items() if value != defaults.get(name)
    }
    labels = (re.sub(r"[^\w.]+", "-", source).strip(".-") for source in settings.sources)
    label = "+".join(labels)[:MAX_LABEL_LENGTH]
    paths = [os.path.relpath(root.resolve()) for root in settings.roots.values()]
    if paths and paths != [label]:
        unnamed["paths"] = paths
    suffix = f"-{json_digest(unnamed)[:6]}" if unnamed else ""
    return f"{label}-{settings.profile}-{settings.questions}-seed{settings.seed}{suffix}"


def create_commands(target: str, out: str | None, arguments: list[str]) -> list[list[str]]:
    """Return the `spare3d` commands that make one release, in `out` or the default directory."""
    build_options = parse_build_options(target, arguments)
    if target != "dataset" and "questions" not in build_options:
        build_options["questions"] = PAPER_QUESTION_COUNT
        arguments = [*arguments, "--questions", str(PAPER_QUESTION_COUNT)]
    output_directory = out or str(RELEASES_DIRECTORY / get_release_name(build_options))
    commands = [["slurm" if target == "slurm" else "build", output_directory, *arguments]]
    if target == "release":
        jobs = ["--jobs", str(build_options["jobs"])] if "jobs" in build_options else []
        commands += [["verify", output_directory, *jobs]]
        commands += [["audit", output_directory, "--save", *jobs]]
    return commands


def plan_commands(
    target: str, out: str | None, abc: str | None, arguments: list[str]
) -> list[list[str]]:
    """Return all commands of `target`. `out` and `abc` are the make variables OUT and ABC."""
    if not abc:
        return create_commands(target, out, arguments)
    if any(argument.partition("=")[0] == "--solids" for argument in arguments):
        raise Spare3dError(
            'ABC and SOLIDS both name the source; for a mixture, use SOLIDS=A ARGS="--solids B"'
        )
    commands = create_commands(target, out, ["--solids", abc, *arguments])
    if target == "release" and not out:
        commands += create_commands(target, None, arguments)  # the paper's CSG counterpart
    return commands


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("target", type=click.Choice(["dataset", "release", "slurm"]))
@click.option("--out", type=os.path.expanduser)
@click.option("--abc")
@click.argument("arguments", nargs=-1)
def run_target(target: str, out: str | None, abc: str | None, arguments: tuple[str, ...]) -> None:
    """Echo and run each command of `target`, and stop at the first that fails."""
    for command in plan_commands(target, out, abc, list(arguments)):
        click.echo(shlex.join(["spare3d", *command]), err=True)
        cli.spare3d.main(command, prog_name="spare3d", standalone_mode=False)


if __name__ == "__main__":
    cli.main(run_target)
