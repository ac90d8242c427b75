"""Pairs for self-supervised training: one solid, cut two ways."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
from numpy.random import Generator

from spare3d.drawing.raster import pixels
from spare3d.drawing.styles import Style
from spare3d.drawing.views import POSES
from spare3d.errors import Spare3dError
from spare3d.generator.asking import Source
from spare3d.generator.settings import Settings
from spare3d.generator.stream import share, training
from spare3d.generator.supply import Supply
from spare3d.generator.variety import Names, Variety, Widths
from spare3d.outputs.release import Release
from spare3d.outputs.samples import Sample, Samples, look_of
from spare3d.tasks.candidates import Search
from spare3d.tasks.statement import ISOMETRIC
from spare3d.tasks.task import Slot, Workpiece
from spare3d.tasks.three_view_to_isometric import ThreeViewToIsometric

_TASK = ThreeViewToIsometric()
_PLANNED = replace(_TASK.statement, strata={"pose": POSES})


def pairs(
    *,
    pose: int | None = int(ISOMETRIC.view),
    style: Names | None = None,
    line_width: Widths = 1,
    release: Release | str | PathLike[str] | None = None,
    rank: int | None = None,
    world_size: int | None = None,
    cache: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Samples:
    """An endless stream of pairs. Each drawing is (2, size, size, 3), a row for each cut.

    With `pose=None`, the isometric drawings take all eight poses equally often.
    """
    if pose not in (None, *POSES):
        raise Spare3dError(f"pose must be from 1 to 8, or None for all of them, not {pose!r}")
    if "difficulty" in settings:
        raise Spare3dError("a pair is not a question, so it has no difficulty")
    indices = share(rank, world_size)
    chosen, supply = training(settings, release, cache, jobs, progress)
    variety = Variety.of(chosen, style, line_width, None)
    return Samples(_Pairer(chosen, variety, supply, pose), indices)


@dataclass(frozen=True)
class _Pairer:
    settings: Settings
    variety: Variety
    supply: Supply
    pose: int | None

    def __call__(self, index: int) -> Sample:
        style, _ = self.variety.look(index)
        pair = self.supply.fresh(self.settings, _PLANNED, index, partial(self._pair, style))
        return {"index": index} | look_of(style) | pair

    def _pair(
        self, style: Style, source: Source, slot: Slot, rng: Generator, rejections: Counter[str]
    ) -> Sample:
        """The two differ both in the isometric drawing and in one of the three views."""
        piece, spec = Workpiece(source.solid), {"pose": self.pose or slot.strata["pose"]}
        cutters = Search(_TASK, piece, spec, slot, rng, rejections).one_feature(2)
        both = [
            _TASK.givens(each, spec) | {ISOMETRIC.name: _TASK.option(each, spec)}
            for each in map(piece.cut, cutters)
        ]
        return {"family": source.provenance.family, **spec} | {
            name: np.stack([pixels(each[name], slot.size, style) for each in both])
            for name in both[0]
        }
