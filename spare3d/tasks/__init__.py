"""One module a task, and its line in `TASKS`."""

import re
from collections.abc import Iterable

from spare3d.errors import Spare3dError, unknown
from spare3d.tasks.isometric_generation import IsometricGeneration
from spare3d.tasks.isometric_to_pose import IsometricToPose
from spare3d.tasks.missing_view import MissingView
from spare3d.tasks.own import is_code, own_tasks
from spare3d.tasks.point_cloud_generation import PointCloudGeneration
from spare3d.tasks.pose_to_isometric import PoseToIsometric
from spare3d.tasks.section import Section
from spare3d.tasks.solid_generation import SolidGeneration
from spare3d.tasks.task import Task
from spare3d.tasks.three_view_to_isometric import ThreeViewToIsometric

TASKS: dict[str, Task] = {
    task.statement.name: task
    for task in (
        ThreeViewToIsometric(),
        IsometricToPose(),
        PoseToIsometric(),
        IsometricGeneration(),
        PointCloudGeneration(),
        MissingView(),
        Section(),
        SolidGeneration(),
    )
}
PAPER_TASKS = tuple(task for task in TASKS.values() if task.statement.number <= 5)
FIRST_OWN_NUMBER = 9  # the others are kept for spare3d's tasks

# A task's name, "all", a Python file or a module's class that defines tasks, or a task itself.
Named = str | Task | type[Task]


def hyphenated(typed: str) -> str:
    """A name as we spell it, whatever its letter case, spaces and underscores."""
    return "-".join(str(typed).lower().replace("_", " ").split())


def listed(typed: Named | Iterable[Named]) -> list[Named]:
    """The parts of a list, however it is typed."""
    if isinstance(typed, str):
        return [part.strip() for part in re.split("[,;]", typed) if part.strip()]
    if isinstance(typed, Iterable):
        return [part for each in typed for part in listed(each)]
    return [typed]


def tasks_named(typed: Named | Iterable[Named]) -> tuple[Task, ...]:
    """Each once, in the order of their numbers."""
    found: dict[int, Task] = {}
    for task in (task for each in listed(typed) for task in _meant_by(each)):
        name, number = task.statement.name, task.statement.number
        if type(TASKS.get(name)) is not type(task) and (name in TASKS or number < FIRST_OWN_NUMBER):
            raise Spare3dError(
                f"the task {name} needs a name of its own, and a number from {FIRST_OWN_NUMBER}"
            )
        for other in (each.statement for each in found.values()):
            if (other.name == name) != (other.number == number):
                raise Spare3dError(f"the tasks {other.name} and {name} share a name or a number")
        found[number] = task
    return tuple(found[number] for number in sorted(found))


def task_named(typed: Named) -> Task:
    if len(tasks := tasks_named(typed)) != 1:
        raise Spare3dError(f"{typed!r} names {len(tasks)} tasks, where one is wanted")
    return tasks[0]


def _meant_by(typed: Named) -> Iterable[Task]:
    if is_code(typed):
        return own_tasks(typed)
    if (name := hyphenated(str(typed))) == "all":
        return TASKS.values()
    if name not in TASKS:
        raise unknown("task", typed, [*TASKS, "all"])
    return [TASKS[name]]
