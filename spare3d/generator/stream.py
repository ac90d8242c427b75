"""Fresh questions without end, each a function of the settings, the seed and its index.

A stream is a very long sequence rather than an iterator. A DataLoader then shares the indices out
among its workers by itself, and the order does not depend on how many there are.
"""

import os
import sys
from dataclasses import dataclass
from os import PathLike
from typing import Any

from spare3d.errors import Spare3dError
from spare3d.files import json_digest
from spare3d.generator.asking import Asker, Stocked
from spare3d.generator.settings import Settings
from spare3d.generator.supply import Stock, Supply, training_stock
from spare3d.generator.trial import try_difficulty
from spare3d.generator.variety import Names, Variety, Widths
from spare3d.generator.warmup import warm_up
from spare3d.outputs.own_solid import OwnSolid, recipe_of
from spare3d.outputs.prompts import get_default_prompt_size
from spare3d.outputs.release import Release, as_release
from spare3d.outputs.samples import Form, Presenter, Sample, Samples
from spare3d.parallel import core_count
from spare3d.paths import parse_local_path
from spare3d.sources.grammars import PARTS
from spare3d.sources.library import Library
from spare3d.tasks import Named, task_named
from spare3d.tasks.task import Task

ENDLESS = range(2**62)
BUILD_ONLY = ("questions", "tasks", "uses", "shard_size")


def stream(
    task: Named,
    *,
    form: Form = "arrays",
    blind: bool = False,
    cadquery: bool = False,
    style: Names | None = None,
    line_width: Widths = 1,
    projection: Names | None = None,
    release: Release | str | PathLike[str] | None = None,
    rank: int | None = None,
    world_size: int | None = None,
    cache: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Samples:
    """Endless training questions. The settings are those of `build`; `release` gives defaults.

    Of several styles or projections, or a range of line widths, each sample takes one.
    Each rank gets its own share. Unless given, the rank is that of the running PyTorch job.
    """
    asked, indices = task_named(task), share(rank, world_size)
    present = Presenter(asked.statement, form, blind, cadquery, bool(projection))
    chosen, supply = training(settings, release, cache, jobs, progress)
    variety = Variety.of(chosen, style, line_width, projection)
    try_difficulty(chosen, [(asked, supply)], 1)
    image_size = _get_image_size(present, chosen, settings)
    return Samples(_Fresh(chosen, supply, asked, present, variety, image_size), indices)


def ask(
    solid: OwnSolid,
    task: Named,
    *,
    form: Form = "arrays",
    blind: bool = False,
    cadquery: bool = False,
    style: Names | None = None,
    line_width: Widths = 1,
    projection: Names | None = None,
    cache: str | PathLike[str] | None = None,
    **settings: Any,
) -> Samples:
    """Endless questions about one solid. The first shows it uncut, where the task allows that."""
    if "solids" in settings:
        raise Spare3dError("ask takes one solid, so the setting solids does not apply")
    asked, chosen = task_named(task), _settings(settings, None)
    present = Presenter(asked.statement, form, blind, cadquery, bool(projection))
    variety = Variety.of(chosen, style, line_width, projection)
    warm_up()
    recipe, _ = recipe_of(solid, library := Library(None, chosen.size, cache, chosen.limits))
    own = Stocked.named(recipe, f"own-{json_digest(recipe.to_json())[:16]}", "own")
    supply = Supply({chosen.sources[0]: Stock(library, [own._replace(chosen=True)])})
    image_size = _get_image_size(present, chosen, settings)
    return Samples(_Fresh(chosen, supply, asked, present, variety, image_size), ENDLESS)


def _get_image_size(
    presenter: Presenter, settings: Settings, raw_settings: dict[str, Any]
) -> int | None:
    """Return the size in px at which to draw samples, or None for that of `settings`."""
    if presenter.form == "arrays" or "size" in raw_settings:
        return None
    return get_default_prompt_size(presenter.statement, settings.size)


def training(
    typed: dict[str, Any],
    release: Release | str | PathLike[str] | None,
    cache: str | PathLike[str] | None,
    jobs: int | None,
    progress: bool,
) -> tuple[Settings, Supply]:
    cache = parse_local_path(cache, "cache") if cache else None
    opened = None if release is None else as_release(release)
    settings = _settings(typed, opened)
    warm_up(settings.grammars)  # here, or each worker would compile the kernels
    stocks = {}
    for name, root in settings.roots.items():
        library = Library(root, settings.size, cache, settings.limits, core_count(jobs))
        stocks[name] = training_stock(settings, name, library, opened, progress)
    return settings, Supply(stocks)


def _settings(typed: dict[str, Any], release: Release | None) -> Settings:
    for name in BUILD_ONLY:
        if name in typed:
            raise Spare3dError(f"the setting {name} is for build; slice a stream to shorten it")
    if release is None:
        return Settings.of(**typed)
    if release.manifest["catalogue"] and "solids" not in typed:
        raise Spare3dError("the release is made from files; give their place with solids=")
    # Its tasks are left out, since what a release names is never run.
    own = (*BUILD_ONLY, "split", "all_in")
    inherited = {k: v for k, v in release.settings.items() if k not in own}
    if "solids" in typed and PARTS not in Settings.of(solids=typed["solids"]).solids:
        inherited.pop("hold_out", None)
    return Settings.of(**inherited | typed)


def share(rank: int | None, world_size: int | None) -> range:
    """The indices of one process among several."""
    if rank is None and world_size is None:
        distributed = sys.modules.get("torch.distributed")  # only if the caller has loaded it
        if distributed and distributed.is_available() and distributed.is_initialized():
            rank, world_size = distributed.get_rank(), distributed.get_world_size()
        elif (size := os.getenv("WORLD_SIZE") or "1") == "1":
            rank, world_size = 0, 1
        elif (place := os.getenv("RANK", "")).isdecimal() and size.isdecimal():
            rank, world_size = int(place), int(size)
        else:  # a guess would give every process the same questions
            raise Spare3dError(
                f"WORLD_SIZE is {size} but RANK is {place or 'unset'}; give rank and world_size"
            )
    if rank is None or world_size is None or not 0 <= rank < world_size:
        raise Spare3dError(f"rank must be from 0 to world_size - 1, not {rank} of {world_size}")
    return ENDLESS[rank::world_size]


@dataclass(frozen=True)
class _Fresh:
    settings: Settings
    supply: Supply
    task: Task
    present: Presenter
    variety: Variety
    image_size: int | None

    def __call__(self, index: int) -> Sample:
        ask = Asker((self.task,), self.settings.difficulty)
        [question] = self.supply.fresh(self.settings, self.task.statement, index, ask)
        style, projection = self.variety.look(index)
        return {"index": index, **self.present(question.styled(style, self.image_size), projection)}
