"""A pure function from settings to places: each question's split, answer and strata."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import Generator, SeedSequence

from spare3d.answers import Choice
from spare3d.drawing.styles import STYLES
from spare3d.generator.settings import Settings
from spare3d.sources.families import SPLITS, split_counts
from spare3d.tasks.statement import Statement
from spare3d.tasks.task import Slot, Task

BLOCK = 1024  # slots, at least, that are balanced and shuffled together
# What a random stream is for. No two purposes share one.
BALANCE, ATTEMPT, SAMPLE, ALLOTMENT, MIX, LOOK = range(6)


def random_stream(seed: int, purpose: int, *place: int) -> Generator:
    """Independent for any two arguments, as seed + index would not be."""
    return np.random.default_rng(SeedSequence(seed, spawn_key=(purpose, *place)))


@dataclass(frozen=True)
class Place:
    """Where a question stands, which decides its slot and its random streams."""

    settings: Settings
    statement: Statement
    split: str
    index: int  # within the split
    total: int | None  # in the split, unless it is endless

    def rng(self, attempt: int) -> Generator:
        place = self.statement.lead, SPLITS.index(self.split), self.index, attempt
        return random_stream(self.settings.seed, ATTEMPT, *place)

    @property
    def source(self) -> str:
        """Each run of as many places as there are sources has them all, in an order of its own."""
        sources = self.settings.sources
        if len(sources) == 1:
            return sources[0]
        place = self.statement.lead, SPLITS.index(self.split), self.turn
        order = random_stream(self.settings.seed, MIX, *place).permutation(len(sources))
        return sources[int(order[self.index % len(sources)])]

    @property
    def turn(self) -> int:
        """Its number among the places of its source."""
        return self.index // len(self.settings.solids)

    def slot(self) -> Slot:
        settings, strata, whole = self.settings, self.statement.strata, block_of(self.statement)
        block, place = divmod(self.index, whole)
        length = whole if self.total is None else min(whole, self.total - block * whole)
        key = settings.seed, BALANCE, self.statement.lead, SPLITS.index(self.split), block
        *picks, answer = _balanced(key, _sizes(self.statement), length)[place]
        chosen = {name: strata[name][pick] for name, pick in zip(strata, picks, strict=True)}
        hard, style = settings.profile == "hard", STYLES[settings.style]
        return Slot(answer, chosen, hard, settings.points, settings.size, style)


def _sizes(statement: Statement) -> tuple[int, ...]:
    answers = statement.answer.count if isinstance(statement.answer, Choice) else 1
    return (*map(len, statement.strata.values()), answers)


def block_of(statement: Statement) -> int:
    """It holds each combination of answer and strata equally often."""
    return BLOCK + -BLOCK % math.prod(_sizes(statement))


@lru_cache(maxsize=64)
def _balanced(key: tuple[int, ...], sizes: tuple[int, ...], length: int) -> list[list[int]]:
    """Picks from each of `sizes`, which are even to within one, as their combinations are."""
    rng = random_stream(*key)
    order, columns, period = rng.permutation(length), [], 1
    for size in sizes:
        place = order % (period * size)
        # Counting on repeats a combination after the least common multiple, unless it then skips.
        columns.append(rng.permutation(size)[(place + place // math.lcm(period, size)) % size])
        period *= size
    return list(np.column_stack(columns).tolist())


Group = tuple[Task, ...]  # tasks that share their questions


def task_groups(settings: Settings) -> dict[str, Group]:
    """Under the name of each one's first task."""
    groups: dict[int, Group] = {}
    for task in settings.tasks:
        groups[task.statement.lead] = (*groups.get(task.statement.lead, ()), task)
    return {group[0].statement.name: group for group in groups.values()}


@dataclass(frozen=True)
class Shard:
    """A run of places that one worker fills, with one file for each task that shares them."""

    tasks: Group
    split: str
    number: int
    indices: range  # within the split
    offset: int  # questions of the task in earlier splits
    total: int  # in this split

    @property
    def statements(self) -> list[Statement]:
        return [task.statement for task in self.tasks]

    @property
    def lead(self) -> str:
        return self.tasks[0].statement.name

    @property
    def name(self) -> str:
        return f"{self.lead}-{self.split}-{self.number:05d}"

    def file(self, task: str) -> str:
        return f"{task}/{self.split}-{self.number:05d}.parquet"

    def place(self, settings: Settings, index: int) -> Place:
        return Place(settings, self.tasks[0].statement, self.split, index, self.total)


def shards(settings: Settings) -> Iterator[Shard]:
    for tasks in task_groups(settings).values():
        offset = 0
        for split, total in split_counts(settings.questions, settings.split).items():
            for number, start in enumerate(range(0, total, settings.shard_size)):
                indices = range(start, min(start + settings.shard_size, total))
                yield Shard(tasks, split, number, indices, offset, total)
            offset += total
