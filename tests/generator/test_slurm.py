"""`spare3d slurm` and `make slurm`. Tests marked `cluster` use a real Slurm of one node."""

import re
import subprocess

import click
import pytest
from click.testing import CliRunner

import spare3d
from spare3d.cli.slurm import command
from tests.generator.slurm import one_node_slurm
from tests.generator.test_venues import wait_for
from tests.make import run_make
from tests.support import assert_refused

SMALL_BUILD = {"QUESTIONS": 4, "TASKS": "isometric-to-pose", "PARTITION": "trial", "CPUS": 1}


def get_dry_run_output(*arguments):
    result = CliRunner().invoke(
        command, [*map(str, arguments), "--dry-run"], standalone_mode=False, catch_exceptions=False
    )
    return result.stdout


def test_a_dry_run_prints_every_job_and_writes_nothing(tmp_path):
    options = ["--sbatch", "--qos=high --comment 'a b'", "--sbatch=--nice", "--throttle", 2]
    options += ["--setup", "module load a", "--setup", "module load b", "--parts", 5]
    _, array_job, final_job = get_dry_run_output(tmp_path / "out", *options).split("\n\n")
    for job in (array_job, final_job):
        assert "--open-mode=append --qos=high --comment 'a b' --nice" in job
        assert "#!/bin/bash -l\nset -e\nmodule load a\nmodule load b\n" in job
    assert "--array=1-5%2" in array_job and "--array" not in final_job
    assert "--dependency" in final_job and "--dependency" not in array_job
    assert not any(tmp_path.iterdir())


def test_jobs_sets_the_cores_and_overrides_the_default_worker_count():
    output = get_dry_run_output("out", "--jobs", 3)
    assert "--cpus-per-task=3" in output
    assert re.search(r"SLURM_CPUS_PER_TASK.* --jobs 3", output)


@pytest.mark.parametrize("option", ["--array=1-9%2", "--arr 1-9", "-a1-9", "--wrap=ls", "'open"])
def test_an_sbatch_option_that_would_break_the_chain_is_refused(option):
    with pytest.raises(click.BadParameter):
        get_dry_run_output("out", "--sbatch", option)


@pytest.fixture(scope="module")
def cluster():
    with one_node_slurm() as environment:
        yield environment


def query_slurm(environment, *arguments):
    return subprocess.check_output(arguments, env=environment, text=True)


def wait_for_empty_queue(environment):
    wait_for(lambda: not query_slurm(environment, "squeue", "--noheader"))


@pytest.mark.cluster
def test_more_parts_than_the_cluster_allows_are_refused(cluster, tmp_path):
    result = run_make("slurm", environment=cluster, OUT=tmp_path / "out", PARTS=5, **SMALL_BUILD)
    assert_refused(result, "--parts is 5", "MaxArraySize of 5", "at most 4")
    assert not any(tmp_path.iterdir())


@pytest.mark.cluster
def test_sbatch_options_and_the_throttle_reach_slurm(cluster, tmp_path):
    variables = SMALL_BUILD | {"OUT": tmp_path / "out", "PARTS": 4, "THROTTLE": 2}
    options = "--hold --constraint=fast --comment 'a b'"
    assert run_make("slurm", environment=cluster, SBATCH=options, **variables).returncode == 0
    queue = query_slurm(cluster, "squeue", "--noheader", "--format=%K %f %k")
    query_slurm(cluster, "scancel", "--partition=trial")
    assert sorted(queue.splitlines()) == ["1-4%2 fast a b", "N/A fast a b"]
    result = run_make("slurm", environment=cluster, SBATCH="--constraint=slow", **variables)
    assert_refused(result, "Invalid feature")


@pytest.mark.cluster
def test_a_dry_runs_output_builds_the_release_as_a_shell_script(cluster, tmp_path):
    variables = SMALL_BUILD | {"OUT": tmp_path / "100% Bob's", "PARTS": 1, "SETUP": "cd /"}
    script = run_make("slurm", environment=cluster, DRY_RUN=1, **variables).stdout
    assert not any(tmp_path.iterdir())
    subprocess.run(["bash", "-c", script], env=cluster, check=True)
    wait_for_empty_queue(cluster)
    assert spare3d.verify(variables["OUT"], jobs=1) == []


@pytest.mark.cluster
def test_a_requeued_job_appends_to_its_log(cluster, tmp_path):
    setup = """echo "restart count ${SLURM_RESTART_COUNT:-0}"
if [ -n "$SLURM_ARRAY_TASK_ID" ] && [ -z "$SLURM_RESTART_COUNT" ]; then sleep 300; fi"""
    variables = SMALL_BUILD | {"OUT": tmp_path / "out", "PARTS": 1, "SETUP": setup}
    result = run_make("slurm", environment=cluster, **variables)
    job_id = re.search(r"Submitted jobs (\d+)", result.stdout)[1] + "_1"
    log = tmp_path / "out-logs" / f"{job_id}.log"
    wait_for(lambda: log.exists() and "restart count 0" in log.read_text())
    query_slurm(cluster, "scontrol", "requeue", job_id)
    wait_for(lambda: "PENDING" in query_slurm(cluster, "squeue", "-j", job_id, "--format=%T"))
    # Slurm delays a requeued job by two minutes.
    query_slurm(cluster, "scontrol", "update", f"JobId={job_id}", "StartTime=now")
    wait_for_empty_queue(cluster)
    assert re.findall(r"restart count (\d)", log.read_text()) == ["0", "1"]
    assert spare3d.verify(tmp_path / "out", jobs=1) == []
