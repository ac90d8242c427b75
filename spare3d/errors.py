"""The package's exception types, and constructors of common errors."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

# The newest Python on which these extras install. pyproject.toml has the matching markers.
MAX_PYTHON_BY_EXTRA = {"step": (3, 14), "challenge": (3, 14)}


class Spare3dError(Exception):
    """Input that cannot be used. The message is one line that names the cause."""


class Impossible(Spare3dError):
    """The request can never be met, so what has been built for it is of no use."""


class MissingDependencyError(Spare3dError):
    """An extra or a system library is not installed. Never record this against an input."""


class Rejected(Exception):
    """A file or candidate failed a gate. It is counted under `reason`, and the run goes on."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Stuck(Rejected):
    """Many candidates in a row failed on one solid, so more tries are unlikely to help."""


def unknown(what: str, name: object, known: Iterable[str]) -> Spare3dError:
    """The error for a name that is not in `known`, with the nearest one that is."""
    choices = list(known)
    nearest = get_close_matches(str(name), choices, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return Spare3dError(f"unknown {what} {name!r}; {hint}")


def missing_extra(feature: str, extra: str) -> MissingDependencyError:
    """Return the error for `feature` when `extra` is not installed, with the command to run."""
    requirement = f"{feature} needs the {extra} extra"
    command = f"in spare3d's source directory, run: pip install '.[{extra}]'"
    max_python = MAX_PYTHON_BY_EXTRA.get(extra)
    if max_python and sys.version_info[:2] > max_python:
        supported = "{}.{}".format(*max_python)
        current = "{}.{}".format(*sys.version_info)
        return MissingDependencyError(
            f"{requirement}, which needs Python {supported}, not {current};"
            f" with Python {supported}, {command}"
        )
    return MissingDependencyError(f"{requirement}; {command}")


def require_extra(feature: str, extra: str, *modules: str) -> None:
    """Raise `MissingDependencyError` unless all `modules`, which `extra` installs, are present."""
    if not all(map(find_spec, modules)):
        raise missing_extra(feature, extra)


def listing(words: Iterable[str], last: str = "and") -> str:
    """Such as "A, B and C"."""
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final
