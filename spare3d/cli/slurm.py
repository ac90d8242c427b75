"""`spare3d slurm`."""

import shlex
from pathlib import Path
from typing import Any

import click

from spare3d.cli import build, options


def _parse_sbatch_options(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> list[str]:
    """Split each of `values` as a shell does, and reject options that would break the chain."""
    try:
        words = [word for value in values for word in shlex.split(value)]
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    # sbatch accepts any unambiguous prefix of a long option.
    if any(word.startswith(("-a", "--ar")) for word in words):
        raise click.BadParameter("--array is set by --parts and --throttle")
    if any(word.startswith("--wr") for word in words):
        raise click.BadParameter("--wrap would replace the job script; use --setup")
    return words


@click.command(
    "slurm",
    context_settings={"ignore_unknown_options": True},
    epilog="Example: spare3d slurm my-release --questions 50000 --parts 32 --time 30",
)
@click.argument("arguments", nargs=-1, metavar="OUT [BUILD OPTIONS]")
@click.option("--parts", type=click.IntRange(1), default=16, show_default=True, help="Array size.")
@click.option("--throttle", type=click.IntRange(1), help="The most parts that run at once.")
@click.option("--cpus-per-task", type=click.IntRange(1), help="Cores, and workers, in each job.")
@click.option("--partition", help="Slurm's partition.")
@click.option("--account", help="Slurm's account.")
@click.option("--time", help="The limit for each job, as Slurm reads it.")
@click.option("--mem", help="The memory for each job, as Slurm reads it.")
@click.option(
    "--sbatch",
    multiple=True,
    metavar="OPTIONS",
    callback=_parse_sbatch_options,
    help="More sbatch options, such as '--qos=high --constraint=avx2'. May be repeated.",
)
@click.option(
    "--setup",
    multiple=True,
    metavar="LINE",
    help="A shell line that each job runs first, such as 'module load mesa'. May be repeated.",
)
@click.option("--dry-run", is_flag=True, help="Print the commands and job scripts; submit nothing.")
def command(
    arguments: tuple[str, ...],
    parts: int,
    throttle: int | None,
    sbatch: list[str],
    setup: tuple[str, ...],
    dry_run: bool,
    **resources: Any,
) -> None:
    """Submit `spare3d build OUT ...` to Slurm as a chain of jobs. Logs go to OUT-logs."""
    from spare3d.generator.slurm import Submission, format_submission, submit_jobs

    values = build.command.make_context("build", list(arguments)).params
    log_directory = Path(f"{values.pop('out').absolute()}-logs")
    has_input_files = _validate_build(build.chosen(**values))
    resources["cpus_per_task"] = resources["cpus_per_task"] or values["jobs"]
    resource_options = [
        f"--{name.replace('_', '-')}={value}" for name, value in options.typed(resources).items()
    ]
    submission = Submission(
        build_arguments=arguments,
        stage_count=2 if has_input_files else 1,
        part_count=parts,
        log_directory=log_directory,
        sbatch_options=(*resource_options, *sbatch),
        setup_lines=setup,
        throttle=throttle,
    )
    if dry_run:
        click.echo(format_submission(submission))
        return
    job_ids = ", ".join(submit_jobs(submission))
    click.echo(f"Submitted jobs {job_ids}. The last one finishes; logs go to {log_directory}.")


def _validate_build(build_options: dict[str, Any]) -> bool:
    """Raise now what would fail in the queue, and return whether the build reads input files."""
    from spare3d.generator.settings import Settings
    from spare3d.parallel import core_count
    from spare3d.sources.containers import containers, is_program
    from spare3d.step.occt import require_step_extra

    if conflicts := {"part", "scheduler"} & set(build_options):
        raise click.UsageError(f"--{conflicts.pop()} does not go with slurm")
    core_count(build_options.pop("jobs", None))
    build_options.pop("cache", None)
    roots = Settings.of(**build_options).roots
    for root in roots.values():
        if not all(map(is_program, containers(root))):
            require_step_extra()
    return bool(roots)
