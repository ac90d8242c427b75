"""The make targets, their variables, and the choice of interpreter."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import spare3d
from scripts import releases
from spare3d import cli
from spare3d.errors import Spare3dError
from tests.make import PROJECT, run_make
from tests.support import assert_refused

BUILD_TARGETS = ("dataset", "release", "slurm")
CURRENT_VERSION = "{}.{}".format(*sys.version_info)


@pytest.fixture
def get_commands(monkeypatch, tmp_path):
    """A function that returns the `spare3d` commands of a make invocation, without running them."""
    monkeypatch.chdir(tmp_path)

    def get_commands(target, **variables):
        result = run_make("--dry-run", target, **variables)
        assert result.returncode == 0, result.stderr
        arguments = shlex.split(result.stdout.partition("scripts.releases")[2])
        commands = []
        monkeypatch.setattr(cli.spare3d, "main", lambda command, **_: commands.append(command))
        releases.run_target.main(arguments, standalone_mode=False)
        return commands

    return get_commands


def parse_command(command):
    """Return the output directory and the build options of a `build` or `slurm` command."""
    name, output_directory, *arguments = command
    return output_directory, releases.parse_build_options(name, arguments)


@pytest.mark.parametrize("target", BUILD_TARGETS)
def test_every_variable_reaches_every_build_target(get_commands, target):
    command, *_ = get_commands(
        target,
        SOLIDS="csg:parts",
        OUT="Bob's release",
        QUESTIONS=7,
        TASKS="section",
        PROFILE="hard",
        SEED=0,
        JOBS=3,
        ARGS="--size 256",
    )
    expected = {"solids": ("csg:parts",), "questions": "7", "tasks": "section", "profile": "hard"}
    expected |= {"seed": "0", "jobs": 3, "size": "256"}
    assert parse_command(command) == ("Bob's release", expected)


def test_release_verifies_and_audits_what_it_built(get_commands):
    assert get_commands("release", OUT="mine", JOBS=1)[1:] == [
        ["verify", "mine", "--jobs", "1"],
        ["audit", "mine", "--save", "--jobs", "1"],
    ]


@pytest.mark.parametrize(
    ("target", "count"), [("dataset", 500), ("release", 5000), ("slurm", 5000)]
)
def test_default_directory_names(get_commands, target, count):
    assert get_commands(target)[0][1] == f"releases/csg-paper-{count}-seed0"
    [command, *_] = get_commands(target, ABC="abc")
    output_directory, build_options = parse_command(command)
    assert output_directory == f"releases/abc-paper-{count}-seed0"
    assert build_options["solids"] == ("abc",)


def test_release_adds_the_csg_release_to_abc_unless_out_is_set(get_commands):
    directories = [command[1] for command in get_commands("release", ABC="abc")]
    assert directories == [f"releases/{n}-paper-5000-seed0" for n in ["abc"] * 3 + ["csg"] * 3]
    assert [command[1] for command in get_commands("release", ABC="abc", OUT="x")] == ["x"] * 3


@pytest.mark.parametrize("variables", [{"SOLIDS": "csg"}, {"ARGS": "--solids=csg"}])
def test_abc_with_another_source_is_an_error(get_commands, variables):
    with pytest.raises(Spare3dError, match="ABC and SOLIDS"):
        get_commands("dataset", ABC="abc", **variables)


@pytest.mark.parametrize("target", BUILD_TARGETS)
def test_a_settings_file_overrides_defaults_but_not_variables(get_commands, target):
    Path("my.toml").write_text('solids = "csg:blocks"\nprofile = "hard"\nseed = 9\nquestions = 12')
    command, *_ = get_commands(target, ARGS="--config my.toml")
    expected = {"solids": ["csg:blocks"], "profile": "hard", "seed": 9, "questions": 12}
    assert parse_command(command) == ("releases/csg-blocks-hard-12-seed9", expected)
    command, *_ = get_commands(target, ARGS="--config my.toml", SEED=1)
    assert command[1] == "releases/csg-blocks-hard-12-seed1"


def test_solids_in_args_is_not_mixed_with_csg(get_commands):
    [command] = get_commands("dataset", ARGS="--solids csg:parts")
    assert parse_command(command) == (
        "releases/csg-parts-paper-500-seed0",
        {"solids": ("csg:parts",)},
    )


def test_builds_share_a_directory_only_if_they_give_the_same_release(get_commands, tmp_path):
    def get_directory(variables):
        return get_commands("dataset", **variables)[0][1]

    sources = ["csg", "csg:parts", "csg:blocks", "models", "a/models", "b/models", "models.7z"]
    variants = [{"SOLIDS": source} for source in sources]
    variants += [{"TASKS": "section"}, {"TASKS": "all"}, {"ARGS": "--size 256"}]
    variants += [{"SOLIDS": "csg", "ARGS": "--solids csg:parts"}]
    assert len(set(map(get_directory, variants))) == len(variants)
    assert get_directory({"JOBS": 1, "ARGS": "--size 200"}) == get_directory({})
    assert get_directory({"SOLIDS": f"{tmp_path}/models/"}) == get_directory({"ABC": "models"})


@pytest.mark.parametrize(
    ("target", "name"), [("dataset", "QUESTION"), ("dataset", "DRY_RUN"), ("abc", "SOLIDS")]
)
def test_an_unused_variable_is_an_error(target, name):
    result = run_make("--dry-run", target, **{name: 1})
    assert result.returncode != 0
    assert f"does not use {name};" in result.stderr


def test_every_accepted_variable_changes_its_targets_commands():
    declarations = re.findall(
        r"^([\w-]+)\.variables := (.*)", run_make("--print-data-base", "help").stdout, re.M
    )
    assert len(declarations) > 10
    for target, names in declarations:
        default_commands = run_make("--dry-run", target).stdout
        for name in names.split():
            commands = run_make("--dry-run", target, **{name: 77}).stdout
            assert commands and commands != default_commands, (target, name)


def test_help_lists_every_target_and_variable():
    makefile = (PROJECT / "Makefile").read_text()
    declarations = re.findall(
        r"^(?:\.PHONY:|\S+(?:\.variables|D_VARIABLES) :=) (.*)", makefile, re.M
    )
    names = {
        name
        for line in declarations
        for name in line.split()
        if name.replace("-", "_").isidentifier()
    }
    assert {"clean", "SOLIDS", "THROTTLE"} <= names
    assert names - set(re.findall(r"[\w-]+", run_make("help").stdout)) == {"python-environment"}


def test_clean_deletes_environments_and_caches_but_no_release(tmp_path):
    for name in ("Makefile", ".python-version"):
        shutil.copy(PROJECT / name, tmp_path)
    deleted = [".venv/pyvenv.cfg", ".core/3.12/pyvenv.cfg", "spare3d/step/__pycache__/a.pyc"]
    retained = ["releases/a/release.json", "releases/b/.work/shard", "build/c/release.json"]
    retained += [".conda/d/release.json", "abc/0.7z", "runs/a/log", "mine/pyvenv.cfg"]
    for name in deleted + retained:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    assert run_make("clean", directory=tmp_path, VENV="mine").returncode == 0
    assert [name for name in deleted + retained if (tmp_path / name).exists()] == retained


@pytest.mark.slow
def test_make_release_builds_verifies_and_audits(tmp_path):
    variables = {"SOLIDS": "csg:parts", "TASKS": "isometric-to-pose", "QUESTIONS": 30, "JOBS": 1}
    result = run_make("release", OUT=tmp_path / "my release", **variables)
    assert result.returncode == 0, result.stderr
    assert "passes every check" in result.stdout
    assert spare3d.Release(tmp_path / "my release").settings["solids"] == "csg:parts"
    assert json.loads((tmp_path / "my release/audit.json").read_text())
    assert_refused(run_make("release", OUT=tmp_path / "other", PROFILE="easy"), "profile")


@pytest.fixture
def create_venv(tmp_path):
    """A function that runs scripts/create-venv with a PATH of the given shell scripts."""
    bin_directory = tmp_path / "bin"
    bin_directory.mkdir()
    for name in ("mktemp", "rm"):
        (bin_directory / name).symlink_to(shutil.which(name))

    def create_venv(version, interpreter="", **executables):
        for name, body in executables.items():
            (bin_directory / name).write_text(f"#!/bin/sh\n{body}\n")
            (bin_directory / name).chmod(0o755)
        command = [PROJECT / "scripts/create-venv", tmp_path / "env", version, interpreter]
        environment = os.environ | {"PATH": str(bin_directory)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return create_venv


def test_a_failing_shim_and_another_version_give_one_line(create_venv):
    other_python = f'[ "$1" = -c ] && exec {shlex.quote(sys.executable)} "$@"'
    result = create_venv("3.99", **{"python3.99": "echo no >&2; exit 127", "python3": other_python})
    assert_refused(result, "Python 3.99", "pyenv install 3.99", "PYTHON=")
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.slow
def test_a_shim_is_found_and_an_environment_of_another_version_is_refused(create_venv, tmp_path):
    shim = f'[ "$PYENV_VERSION" = {CURRENT_VERSION} ] && exec {shlex.quote(sys.executable)} "$@"'
    executables = {f"python{CURRENT_VERSION}": "exit 127", "python3": shim}
    assert create_venv(CURRENT_VERSION, **executables).returncode == 0
    assert (tmp_path / "env/bin/pip").exists()
    assert create_venv(CURRENT_VERSION).returncode == 0
    assert_refused(create_venv("3.99"), f"has Python {CURRENT_VERSION}, not 3.99")


def test_uv_downloads_a_missing_version(create_venv, tmp_path):
    log, downloaded = tmp_path / "log", tmp_path / "bin/downloaded"
    uv = f'echo "$*" >> {log}; [ "$2" != find ] || echo {downloaded}'
    assert create_venv("3.99", uv=uv, downloaded=f'echo "python $*" >> {log}').returncode == 0
    assert log.read_text().splitlines()[1:] == [
        "python install --no-bin 3.99",
        "python find --managed-python 3.99",
        f"python -m venv {tmp_path}/env",
    ]


def test_an_interpreter_that_does_not_run_is_named(create_venv):
    assert_refused(create_venv("3.14", "nowhere"), "PYTHON=nowhere does not run")
