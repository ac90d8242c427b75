"""Submitting a build to Slurm: one job array for each parallel stage, then a final job."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spare3d.errors import Spare3dError

# Each job starts after any outcome, since it first completes what earlier jobs left undone.
DEPENDENCY_OPTION = "--dependency=afterany:"


class BatchJob(NamedTuple):
    """An `sbatch` command without its dependency, and the script for its standard input."""

    command: list[str]
    script: str


@dataclass(frozen=True)
class Submission:
    """The chain of jobs that runs `spare3d build *build_arguments`."""

    build_arguments: tuple[str, ...]
    stage_count: int  # job arrays before the final job
    part_count: int  # tasks in each array
    log_directory: Path
    sbatch_options: tuple[str, ...] = ()
    setup_lines: tuple[str, ...] = ()
    throttle: int | None = None  # maximum number of an array's tasks that run at once

    def create_jobs(self) -> list[BatchJob]:
        """Return the jobs in the order in which they run."""
        # In `build`, the last --jobs wins, so one in `build_arguments` overrides this default.
        executable = shlex.join([sys.executable, "-m", "spare3d", "build"])
        build = f'{executable} --jobs "${{SLURM_CPUS_PER_TASK:-1}}"'
        build = f"{build} {shlex.join(self.build_arguments)}"
        throttle = f"%{self.throttle}" if self.throttle else ""
        array_job = BatchJob(
            [*self._create_command("%A_%a"), f"--array=1-{self.part_count}{throttle}"],
            self._create_script(f'{build} --part "$SLURM_ARRAY_TASK_ID/{self.part_count}"'),
        )
        final_job = BatchJob(self._create_command("%j"), self._create_script(build))
        return [*[array_job] * self.stage_count, final_job]

    def _create_command(self, log_name_pattern: str) -> list[str]:
        log_directory = str(self.log_directory).replace("%", "%%")
        return [
            "sbatch",
            "--parsable",
            "--job-name=spare3d",
            f"--output={log_directory}/{log_name_pattern}.log",
            "--open-mode=append",  # by default, a requeued job truncates its log
            *self.sbatch_options,
        ]

    def _create_script(self, command: str) -> str:
        # Clusters define `module` in their login profile.
        interpreter = "#!/bin/bash -l" if self.setup_lines else "#!/bin/sh"
        # The arguments' paths are relative to this directory, which a set-up line may have left.
        change_directory = shlex.join(["cd", str(Path.cwd())])
        lines = [interpreter, "set -e", *self.setup_lines, change_directory, f"exec {command}"]
        return "\n".join(lines) + "\n"


def format_submission(submission: Submission) -> str:
    """Return a shell script that queues the same jobs as `submit_jobs`."""
    blocks = [f"set -e\n{shlex.join(['mkdir', '-p', str(submission.log_directory)])}"]
    for index, job in enumerate(submission.create_jobs()):
        dependency = f' {DEPENDENCY_OPTION}"${{job_id%%;*}}"' if index else ""
        blocks.append(
            f"job_id=$({shlex.join(job.command)}{dependency} <<'END_OF_JOB'\n"
            f"{job.script}END_OF_JOB\n)"
        )
    return "\n\n".join(blocks)


def submit_jobs(submission: Submission) -> list[str]:
    """Queue the jobs of `submission`, each after the previous one, and return their ids."""
    if not (shutil.which("sbatch") and shutil.which("scontrol")):
        raise Spare3dError("sbatch or scontrol is not on the PATH; run this on a Slurm login node")
    _validate_part_count(submission.part_count)
    submission.log_directory.mkdir(parents=True, exist_ok=True)
    job_ids: list[str] = []
    for job in submission.create_jobs():
        dependency = [f"{DEPENDENCY_OPTION}{job_id}" for job_id in job_ids[-1:]]
        result = subprocess.run(
            [*job.command, *dependency], input=job.script, capture_output=True, text=True
        )
        job_id = result.stdout.strip().partition(";")[0]
        if result.returncode or not job_id:
            queued = f" (queued already: {', '.join(job_ids)})" if job_ids else ""
            raise Spare3dError(f"Slurm did not queue the job{queued}: {result.stderr.strip()}")
        job_ids.append(job_id)
    return job_ids


def _validate_part_count(part_count: int) -> None:
    """Raise `Spare3dError` if the cluster allows no array with indices 1 to `part_count`."""
    result = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True)
    if result.returncode:
        raise Spare3dError(f"cannot read Slurm's configuration: {result.stderr.strip()}")
    # MaxArraySize is an exclusive bound on the index, and max_array_tasks a bound on the count.
    for name, offset in (("MaxArraySize", 1), ("max_array_tasks", 0)):
        match = re.search(rf"\b{name} *= *(\d+)", result.stdout)
        if match and part_count > (max_part_count := int(match[1]) - offset):
            raise Spare3dError(
                f"--parts is {part_count}, but this cluster's {name} of {match[1]} allows at most"
                f" {max(max_part_count, 0)}; fewer parts build the same release"
            )
