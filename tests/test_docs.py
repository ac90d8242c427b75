"""Every example in the manual, run in order as it is written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import spare3d
from spare3d.cli import spare3d as group
from tests import support

DOCS = Path(__file__).parents[1] / "docs"
NEEDS_TORCH = "from torch"


def examples(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", (DOCS / page).read_text(), re.S | re.M)


def run(blocks):
    names = {}
    for language, code in blocks:
        assert language in ("python", "sh")
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            if line.startswith("spare3d "):
                result = CliRunner().invoke(group, shlex.split(line)[1:], catch_exceptions=False)
                assert result.exit_code == 0, result.output
            else:
                subprocess.run(line, shell=True, check=True, timeout=300)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.mark.slow
def test_the_pages_on_building_and_drawing(step_folder):
    shutil.copy(step_folder / "part0.step", "bracket.step")
    pages = (
        "releases.md",
        "drawings.md",
        "programs.md",
        "solids.md",
        "shortcuts.md",
        "clusters.md",
    )
    blocks = [block for page in pages for block in examples(page)]
    run(block for block in blocks if block[0] == "sh" and block[1].startswith("spare3d"))
    for language, text in blocks:
        Path(f"example.{language}").write_text(text)
    run([("sh", "spare3d draw example.json program")])
    run([("sh", "spare3d build set --config example.toml --questions 5")])
    assert spare3d.Release("set").settings["profile"] == "hard"


@pytest.mark.slow
def test_the_tasks_page():
    (_, task), commands = examples("tasks.md")
    assert len(task.splitlines()) < 50
    Path("depth.py").write_text(task)
    run([commands])


def test_the_page_on_solid_generation():
    run(examples("solid-generation.md"))


def test_the_readmes_reward():
    [code] = (code for _, code in examples("../README.md") if "spare3d.reward" in code)
    exec(code, names := {})
    asked = names["question"], names["reply"]
    assert f"# {spare3d.reward(*asked):.1f}:" in code
    assert re.search(r'"\.\.\. (.*) \.\.\."', code)[1] in spare3d.feedback(*asked).text


@pytest.mark.slow
def test_the_styles_page(cairo, step_folder):
    shutil.copy(step_folder / "part0.step", "bracket.step")
    run(examples("styles.md"))


def test_the_scoring_page():
    run(examples("scoring.md"))


@pytest.mark.slow
def test_the_exports_page(occt):
    for library in ("inspect_ai", "mlcroissant"):
        support.require_library(library, f"{library} (make test-slow installs it)")
    run(examples("exports.md"))


@pytest.mark.slow
def test_the_python_page(occt):
    run(block for block in examples("python.md") if NEEDS_TORCH not in block[1])


@pytest.mark.baselines
def test_the_python_pages_data_loader():
    support.require_library("torch", "PyTorch")
    first, *others = examples("python.md")
    [loader] = (block for block in others if NEEDS_TORCH in block[1])
    run([first, loader])


def test_every_public_function_loads_and_is_documented():
    page = (DOCS / "python.md").read_text()
    for name in spare3d.__all__:
        public = getattr(spare3d, name)
        assert callable(public) and (name[0].isupper() or f"`{name}`" in page), name
