"""The core works without any extra, and each other feature names the extra that it needs.

`make test-core` runs this where the extras are absent. Elsewhere their modules are blocked.
"""

import json
import os
import subprocess
import sys
import tarfile
import tomllib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import walk_packages

import pytest

import spare3d
from spare3d.errors import MAX_PYTHON_BY_EXTRA, missing_extra
from tests.support import assert_refused, run

EXTRA_MODULES = ["OCP", "cadquery", "py7zr", "h5py", "pycocotools", "sklearn", "threadpoolctl"]
PROGRAM = {
    "base": {"kind": "box", "size": [80, 50, 40]},
    "steps": [
        {
            "op": "difference",
            "primitive": {"kind": "box", "centre": [20, 0, 20], "size": [40, 20, 20]},
        }
    ],
}


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    """`subprocess.run` options for a directory of inputs, with no extra in any child process."""
    directory = tmp_path_factory.mktemp("core")
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        archive.extractall(directory, filter="data")
    (directory / "program.json").write_text(json.dumps(PROGRAM))
    (directory / "parts.7z").write_bytes(b"7z\xbc\xaf\x27\x1c")
    (directory / "site").mkdir()
    (directory / "site/sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({EXTRA_MODULES}))"
    )
    python_path = os.pathsep.join([str(directory / "site"), str(Path(spare3d.__file__).parents[1])])
    environment = {"PYTHONPATH": python_path, "SPARE3D_CACHE": str(directory / "cache")}
    return {"cwd": directory, "env": os.environ | environment}


def run_python(code, core):
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **core)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.core
def test_no_extra_is_installed_and_every_other_module_imports():
    assert list(filter(find_spec, EXTRA_MODULES)) == []
    optional_modules = {*EXTRA_MODULES, "anyio", "inspect_ai", "timm", "torch", "transformers"}
    # On Python 3.12, importing also evaluates the annotations, which 3.14 defers.
    for module in walk_packages(spare3d.__path__, "spare3d."):
        if not module.name.startswith(("spare3d.__main__", "spare3d.outputs.exports.harness")):
            try:
                import_module(module.name)
            except ModuleNotFoundError as error:
                assert error.name in optional_modules, module.name


@pytest.mark.core
def test_the_core_builds_and_verifies_every_task(core):
    for arguments in ("build new --questions 3 --tasks all --points 100", "verify new --deep"):
        result = run(*arguments.split(), **core)
        assert result.returncode == 0, result.stderr


def test_every_public_name_and_command_imports(core):
    code = "from spare3d import *; import spare3d.cli; print(audit, make_challenge, reward)"
    assert run_python(code, core).count("<function") == 3


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("build from-step --solids parts --questions 2 --jobs 2", "step"),
        pytest.param("build from-7z --solids parts.7z", "step", id="7z"),
        ("draw parts/bracket0.step drawn", "step"),
        ("verify step --deep --solids parts --jobs 2", "step"),
        ("slurm queued --solids parts --dry-run", "step"),
        ("audit csg", "audit"),
        ("challenge make new-challenge", "challenge"),
    ],
)
def test_a_command_names_its_missing_extra(core, arguments, extra):
    assert_refused(run(*arguments.split(), **core), f"needs the {extra} extra", f"'.[{extra}]'")


def test_a_function_raises_for_its_missing_extra(core):
    calls = {
        "reward(question, step_file)": "step",
        "reward(question, step_file.read_bytes())": "step",
        "feedback(question, step_file)": "step",
        "draw(step_file)": "step",
        "draw('program.json', exact=True)": "step",
        "draw_sheet(step_file)": "step",
        "ask(step_file, 'solid-generation')": "step",
        "stream('isometric-generation', solids='parts', all_in='train', jobs=1)[0]": "step",
        "export('csg', 'exported', 'folders', step=True, jobs=2)": "step",
        "audit('csg')": "audit",
        "make_challenge('another')": "challenge",
        "show_challenge('challenge', 'sheet.svg')": "challenge",
        "score_submission('challenge/private/feature-detection/final.json', 'parts')": "challenge",
        "rank_submissions('challenge/private/feature-detection/final.json', 'parts')": "challenge",
    }
    code = f"""
from pathlib import Path
from spare3d import *
from spare3d.errors import MissingDependencyError

step_file = Path("parts/bracket0.step")
question = ask({PROGRAM}, "solid-generation", form="prompt")[0]
assert reward(question, {PROGRAM}) == 1
for call in {list(calls)}:
    try:
        print("returned", type(eval(call)))
    except MissingDependencyError as error:
        print(error)
"""
    for (call, extra), line in zip(calls.items(), run_python(code, core).splitlines(), strict=True):
        assert f"needs the {extra} extra" in line, call


@pytest.mark.parametrize(
    ("minor_version", "extra", "needs_older_python"),
    [(14, "step", False), (15, "step", True), (15, "challenge", True), (15, "audit", False)],
)
def test_the_error_names_python_3_14_only_if_needed(
    monkeypatch, minor_version, extra, needs_older_python
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, minor_version, 0))
        message = str(missing_extra("this", extra))
    assert ("needs Python 3.14" in message) == needs_older_python


def test_the_python_limits_match_the_markers_in_pyproject():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    for extra, requirements in project["optional-dependencies"].items():
        markers = {requirement.partition("; ")[2] for requirement in requirements}
        version = MAX_PYTHON_BY_EXTRA.get(extra)
        assert markers == {f"python_version < '3.{version[1] + 1}'" if version else ""}, extra
