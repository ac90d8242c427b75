"""Running the Makefile with the interpreter that runs the tests."""

import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[1]
# What an enclosing `make test JOBS=2` exports.
INHERITED_VARIABLES = {"MAKELEVEL", "MAKEFLAGS", "MFLAGS", "JOBS", "PYTEST_ARGS", "PYTHON"}


def run_make(*arguments, directory=PROJECT, environment=os.environ, **variables):
    """Run make with `arguments` and `variables` in `directory`. It installs nothing."""
    command = ["make", f"--old-file={sys.prefix}/.runs", f"VENV={sys.prefix}", *arguments]
    command += [f"{name}={value}" for name, value in variables.items()]
    environment = {
        name: value for name, value in environment.items() if name not in INHERITED_VARIABLES
    }
    return subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True, timeout=600
    )
