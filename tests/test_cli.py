import subprocess
import sys

import pytest

from spare3d.cli import spare3d as group
from tests.support import assert_refused, run


@pytest.mark.parametrize("name", sorted(group.commands))
def test_each_command_shows_an_example(name):
    result = run(name, "--help")
    assert result.returncode == 0
    assert f"Example: spare3d {name}" in result.stdout


def test_help_loads_no_heavy_library():
    code = "import sys, spare3d.cli; print({'numpy', 'numba', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_misspelt_option_gets_one_line_with_the_right_one():
    result = run("build", "out", "--question", "3")
    assert_refused(result, "--questions")
    assert result.returncode == 2


@pytest.mark.parametrize("library", ["swallows", "wraps"])
def test_an_interrupt_inside_a_library_still_stops_the_command(library):
    script = f"""
import time
from spare3d import cli

class swallows:
    def __del__(self):
        raise KeyboardInterrupt

def wraps():
    try:
        raise KeyboardInterrupt
    finally:
        raise SystemError("returned a result with an exception set")

@cli.spare3d.command()
def work():
    {library}()
    time.sleep(30)

cli.main()
"""
    result = subprocess.run([sys.executable, "-c", script, "work"], capture_output=True, text=True)
    assert_refused(result, "interrupted")


def test_a_manifold_in_a_reference_cycle_is_not_reported_as_a_leak():
    script = """
from manifold3d import Manifold
from spare3d import cli

@cli.spare3d.command()
def work():
    cycle = [Manifold.cube()]
    cycle.append(cycle)

cli.main()
"""
    result = subprocess.run([sys.executable, "-c", script, "work"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
