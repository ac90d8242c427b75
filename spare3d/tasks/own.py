"""A user's own tasks. Only what the user names is run, and never what a release names."""

import inspect
import runpy
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from spare3d.errors import Spare3dError
from spare3d.files import checksum, json_digest
from spare3d.paths import parse_local_path
from spare3d.tasks.task import Task


def is_code(typed: object) -> bool:
    return not isinstance(typed, str) or typed.lower().endswith(".py") or ":" in typed


def own_tasks(typed: object) -> list[Task]:
    """From a task or its class, "FILE.py", "FILE.py:Class" or "module:Class"."""
    if isinstance(typed, Task):
        return [typed]
    if not isinstance(typed, str | PathLike):
        found: dict[str, Any] = {"": typed}
    else:
        parse_local_path(typed, "tasks")
        source, _, name = str(typed).partition(":")
        path = Path(source).expanduser().absolute()
        try:
            if path.suffix.lower() == ".py":
                found = _run(path, checksum(path))
            else:
                path, found = Path(), vars(import_module(source))
        except Exception as error:  # it is the user's code, so anything may go wrong in it
            raise Spare3dError(f"cannot load {source}: {type(error).__name__}: {error}") from error
        found = {name: found.get(name)} if name else found
    tasks = []
    for name, each in found.items():
        if _is_task(each):
            tasks.append(task := each())
            if name and path.name:
                task.loaded_from = f"{path}:{name}"
    if not tasks:
        raise Spare3dError(f"{typed} defines no subclass of Task with a statement and a build")
    return tasks


def code_digest(tasks: Iterable[Task]) -> str | None:
    """It changes with the files that define those tasks that are the user's own."""
    paths = [
        task.loaded_from.rpartition(":")[0] or inspect.getfile(task.build)
        for task in tasks
        if not type(task).__module__.startswith("spare3d.")
    ]
    return json_digest([checksum(Path(p)) for p in paths if Path(p).is_file()]) if paths else None


def _is_task(value: Any) -> bool:
    is_subclass = inspect.isclass(value) and issubclass(value, Task)
    return is_subclass and "statement" in vars(value) and not inspect.isabstract(value)


@cache
def _run(path: Path, state: str) -> dict[str, Any]:
    """What the file itself defines, not what it imports."""
    names = runpy.run_path(str(path), run_name=(module := "own_tasks"))
    return {name: each for name, each in names.items() if getattr(each, "__module__", "") == module}
