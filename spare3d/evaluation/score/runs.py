"""What runs are called."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from spare3d.errors import Spare3dError
from spare3d.paths import parse_local_path

Run = str | PathLike[str] | Mapping[Any, Any]  # a file, a folder, or predictions by id


def named(runs: Iterable[str | PathLike[str]] | Mapping[str, Run]) -> dict[str, Run]:
    """A path is called by its last part, and by as many before that as set it apart.

    A suffix is left out where it can be, and so is a last part that says only "predictions".
    """
    if isinstance(runs, Mapping):
        return dict(runs)
    runs = [runs] if isinstance(runs, str | PathLike) else runs
    paths = [parse_local_path(run, "run") for run in runs]
    whole = [Path(os.path.abspath(path)) for path in paths]
    for spelling in (list(map(_plain, whole)), whole):
        for count in range(1, max((len(path.parts) for path in spelling), default=0) + 1):
            names = [Path(*path.parts[-count:]).as_posix() for path in spelling]
            if len(set(names)) == len(names):
                return dict(zip(names, paths, strict=True))
    twice = [path for path, each in zip(paths, whole, strict=True) if whole.count(each) > 1]
    raise Spare3dError(f"the run {twice[0]} is named twice" if twice else "no run is named")


def _plain(path: Path) -> Path:
    bare = path.with_suffix("") if path.is_file() else path
    return bare.parent if bare.name == "predictions" else bare


@contextmanager
def blaming(name: str, runs: int) -> Iterator[None]:
    """Several runs' files may have one name, so an error in one of them names its run."""
    try:
        yield
    except Spare3dError as error:
        raise Spare3dError(f"in the run {name}: {error}") if runs > 1 else error from None
