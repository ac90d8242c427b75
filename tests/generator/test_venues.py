"""The same bytes wherever a build runs, and whatever stops it."""

import os
import random
import resource
import shutil
import signal
import subprocess
import threading
import time
from functools import partial
from pathlib import Path

import py7zr
import pytest

import spare3d
from spare3d.errors import Spare3dError
from spare3d.generator import build as building
from tests.generator.slurm import one_node_slurm
from tests.make import run_make
from tests.support import assert_refused, command, contents, run

TINY = {"questions": 10, "points": 100, "shard_size": 4}


def flags(settings):
    return [
        word for name, value in settings.items() for word in (f"--{name.replace('_', '-')}", value)
    ]


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_got_to(build, out, shards):
    built = len(list(out.glob(".work/markers/*.json")))
    return (out.exists() and built >= shards) or build.poll() is not None


@pytest.fixture(scope="session")
def mixed_parts(step_folder, tmp_path_factory):
    """Two archives and some loose files, so that the reading has three batches."""
    folder, files = tmp_path_factory.mktemp("mixed parts"), sorted(step_folder.iterdir())
    for number in (0, 1):
        with py7zr.SevenZipFile(folder / f"{number}.7z", "w") as archive:
            for file in files[number::3]:
                archive.write(file, f"{file.stem}/{file.name}")
    for file in files[2::3]:
        shutil.copy(file, folder)
    return folder


@pytest.fixture(scope="session", params=["csg", "step"])
def reference(request, tmp_path_factory):
    """Settings, and the files that they give when built serially and undisturbed."""
    solids = request.getfixturevalue("mixed_parts") if request.param == "step" else "csg"
    settings = {"solids": solids, "questions": 20, "points": 100, "shard_size": 3}
    out = tmp_path_factory.mktemp("reference") / "out"
    return settings, contents(spare3d.build(out, jobs=1, **settings).path)


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as local:
        yield local


@pytest.mark.slow
def test_joblib_gives_the_same_bytes(reference, tmp_path):
    settings, files = reference
    assert (
        contents(spare3d.build(tmp_path / "out", jobs=2, cache=tmp_path / "cache", **settings).path)
        == files
    )


@pytest.mark.slow
def test_dask_gives_the_same_bytes_though_a_worker_is_killed(reference, cluster, tmp_path):
    settings, files = reference
    with cluster.get_client() as client:
        victim = next(iter(client.run(os.getpid).values()))
    words = [
        "build",
        "out",
        *flags(settings),
        "--cache",
        "cache",
        "--scheduler",
        cluster.scheduler_address,
    ]
    with subprocess.Popen(command(*words), cwd=tmp_path) as build:
        wait_for(partial(has_got_to, build, tmp_path / "out", 1))
        assert not (tmp_path / "out/release.json").exists()
        os.kill(victim, signal.SIGKILL)
    assert build.returncode == 0
    assert contents(tmp_path / "out") == files


@pytest.mark.slow
def test_three_parts_at_once_give_the_same_bytes(reference, tmp_path):
    settings, files = reference
    words = ["build", tmp_path / "out", *flags(settings), "--jobs", 1]
    nodes = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "read-only home")}
    (tmp_path / "read-only home").touch()
    for _ in range(1 if settings["solids"] == "csg" else 2):
        parts = [
            subprocess.Popen(command(*words, "--part", f"{i}/3"), env=nodes) for i in (1, 2, 3)
        ]
        assert [part.wait() for part in parts] == [0, 0, 0]
    assert_refused(run("verify", tmp_path / "out"), "unfinished")
    assert "going on from 32 finished shards of 32" in run(*words).stderr
    assert contents(tmp_path / "out") == files


@pytest.mark.slow
def test_runs_killed_at_seeded_moments_resume_to_the_same_bytes(reference, tmp_path):
    """Ten moments for each source. Most wait for some shard, so that they fall all over the run."""
    settings, files = reference
    chance, stopped = random.Random(str(settings["solids"] == "csg")), 0
    for moment in range(10):
        out, cache = tmp_path / f"out{moment}", tmp_path / f"cache{moment % 3}"
        words = ["build", out, *flags(settings), "--cache", cache, "--jobs", 1 + moment % 2]
        with subprocess.Popen(
            command(*words), start_new_session=True, stderr=subprocess.PIPE
        ) as build:
            shards = 0 if moment < 2 else 32 if moment == 9 else chance.randrange(1, 28)
            wait_for(partial(has_got_to, build, out, shards))
            time.sleep(chance.uniform(0, 0.02 if shards else 1.0))
            if build.poll() is None:
                os.killpg(build.pid, signal.SIGINT if moment in (4, 5) else signal.SIGKILL)
            assert b"Traceback" not in build.stderr.read() or moment not in (4, 5)
        stopped += not (out / "release.json").exists()
        assert contents(spare3d.build(out, jobs=1, cache=cache, **settings).path) == files
    assert stopped >= 7


def test_a_stop_at_any_write_resumes_to_the_same_bytes(tmp_path, monkeypatch):
    settings = TINY | {"tasks": "isometric-generation,point-cloud-generation", "jobs": 1}
    replace, writes, limit = Path.replace, [], [10**6]

    def failing(self, target):
        writes.append(target)
        if len(writes) > limit[0]:
            raise OSError(28, "No space left on device")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", failing)
    files = contents(spare3d.build(tmp_path / "whole", **settings).path)
    for allowed in range(len(writes)):
        writes[:], limit[0] = [], allowed
        with pytest.raises(OSError, match="No space"):
            spare3d.build(tmp_path / str(allowed), **settings)
        limit[0] = 10**6
        assert contents(spare3d.build(tmp_path / str(allowed), **settings).path) == files


def test_a_write_that_fails_gets_one_line(release, tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    assert_refused(
        run("build", tmp_path / "out", *flags(TINY), preexec_fn=small_files), "File too large"
    )
    assert spare3d.verify(spare3d.build(tmp_path / "out", jobs=1, **TINY), jobs=1) == []


def test_damaged_shards_are_rebuilt_and_whole_ones_kept(tmp_path, monkeypatch):
    files = contents(spare3d.build(tmp_path / "whole", jobs=1, **TINY).path)
    spare3d.build_part(out := tmp_path / "out", 1, 1, jobs=1, **TINY)
    (out / ".work/isometric-to-pose/train-00001.parquet").write_bytes(b"damaged")
    (out / ".work/markers/pose-to-isometric-test-00000.json").write_text('{"stamp')
    build_shard, built = building.build_shard, []
    monkeypatch.setattr(
        building, "build_shard", lambda *a: built.append(a[1].name) or build_shard(*a)
    )
    assert contents(spare3d.build(out, jobs=1, **TINY).path) == files
    assert built == ["isometric-to-pose-train-00001", "pose-to-isometric-test-00000"]


def test_an_unfinished_build_refuses_other_settings_inputs_and_versions(
    step_folder, tmp_path, monkeypatch
):
    parts = shutil.copytree(step_folder, tmp_path / "parts")
    request = TINY | {"solids": parts, "jobs": 1}
    spare3d.build_part(tmp_path / "out", 2, 2, **request)
    with pytest.raises(Spare3dError, match="size 200, not 256"):
        spare3d.build(tmp_path / "out", size=256, **request)
    shutil.copy(parts / "part1.step", parts / "part2.step")
    with pytest.raises(Spare3dError, match="other input files"):
        spare3d.build(tmp_path / "out", **request)
    monkeypatch.setattr(building, "version", lambda _: "99")
    with pytest.raises(Spare3dError, match=r"version .*, not 99"):
        spare3d.build(tmp_path / "out", **request)


def test_a_second_run_on_one_folder_is_refused(tmp_path, monkeypatch):
    inside, leave, build_shard = threading.Event(), threading.Event(), building.build_shard
    monkeypatch.setattr(
        building, "build_shard", lambda *a: inside.set() or (leave.wait() and build_shard(*a))
    )
    first = threading.Thread(
        target=spare3d.build, args=[tmp_path / "out"], kwargs=TINY | {"jobs": 1}
    )
    first.start()
    try:
        inside.wait()
        with pytest.raises(Spare3dError, match="another build is running"):
            spare3d.build(tmp_path / "out", **TINY)
        with pytest.raises(Spare3dError, match="another build is running"):
            spare3d.build_part(tmp_path / "out", 1, 2, **TINY)
    finally:
        leave.set()
        first.join()
    assert spare3d.verify(tmp_path / "out", jobs=1) == []


@pytest.mark.slow
def test_a_node_with_nowhere_to_keep_kernels_still_builds(tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {
        "NUMBA_CACHE_DIR": str(tmp_path / "file/x"),
        "HOME": str(tmp_path / "file"),
    }
    assert run("build", tmp_path / "out", *flags(TINY), env=environment).returncode == 0
    assert contents(tmp_path / "out") == contents(
        spare3d.build(tmp_path / "usual", jobs=1, **TINY).path
    )


@pytest.mark.cluster
def test_make_slurm_gives_the_same_bytes(reference, tmp_path):
    settings, files = reference
    out = tmp_path / "out dir"
    variables = {"OUT": out, "SOLIDS": settings["solids"], "QUESTIONS": 20, "PARTS": 3, "CPUS": 1}
    variables |= {"PARTITION": "trial", "ACCOUNT": "lab", "TIME": "10", "MEMORY": "900M"}
    variables["ARGS"] = f"--points 100 --shard-size 3 --cache {tmp_path / 'cache'}"
    with one_node_slurm() as environment:
        result = run_make("slurm", environment=environment, **variables)
        assert result.returncode == 0, result.stderr
        queue = subprocess.check_output(
            ["squeue", "-h", "-o", "%P %a %l %m"], env=environment, text=True
        )
        assert set(queue.splitlines()) == {"trial lab 10:00 900M"}
        wait_for(lambda: not subprocess.check_output(["squeue", "-h"], env=environment), 600)
    logs = [path.read_text() for path in (tmp_path / "out dir-logs").iterdir()]
    assert len(logs) == (4 if settings["solids"] == "csg" else 7)
    assert sum("going on from 32 finished shards of 32" in log for log in logs) == 1
    assert contents(out) == files
