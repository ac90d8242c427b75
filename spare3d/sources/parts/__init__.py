"""Parts such as a drafting textbook sets, composed by a grammar.

A body offers places: faces, hubs, rings and nooks. A feature takes one, keeps clear of the other
features, and may offer places of its own. Only a finished layout is meshed.
"""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from spare3d.errors import Impossible, Rejected
from spare3d.primitives.program import Program
from spare3d.primitives.solid import Solid
from spare3d.sources.features.soundness import NO_MARK, require_whole
from spare3d.sources.parts.drafts import Turn
from spare3d.sources.parts.grammar import BODIES
from spare3d.sources.parts.growth import family_of, laid_out
from spare3d.sources.parts.layout import NoRoom, require

LAYOUTS, LAYOUTS_A_COUNT = 4000, 100
WANTED = 10  # how much likelier a feature is when the part must have it


def sample_part(
    primitives: tuple[int, int],
    fineness: float,
    rng: Generator,
    rejections: Counter[str],
    admits: Callable[[str], bool] = lambda family: True,
    without: Collection[str] = (),
    with_one_of: Collection[str] = (),
) -> tuple[Program, Solid]:
    """A part of `primitives[0]` to `primitives[1]` features, its body included, and its solid.

    Its family is one that `admits` passes.
    """
    program = sample_program(primitives, rng, admits, without, with_one_of)
    solid = program.solid(fineness)
    require_whole(solid, rng)
    if not np.bincount(solid.mesh.origin, minlength=solid.operands).all():
        raise Rejected(NO_MARK)
    return program, solid


def part_family(program: Program) -> str:
    return family_of(program.base.extents())


def sample_program(
    primitives: tuple[int, int],
    rng: Generator,
    admits: Callable[[str], bool] = lambda family: True,
    without: Collection[str] = (),
    with_one_of: Collection[str] = (),
) -> Program:
    bias = dict.fromkeys(with_one_of, float(WANTED)) | dict.fromkeys(without, 0.0)
    for number in range(LAYOUTS):
        if number % LAYOUTS_A_COUNT == 0:
            count = int(rng.integers(primitives[0], primitives[1] + 1))
        with suppress(NoRoom):
            body, *features = laid = laid_out(count, bias, admits, rng)
            require(not with_one_of or any(each.name in with_one_of for each in laid))
            turn = _turn(BODIES[body.name].upright, rng)
            # Material is added before any is cut away, so that nothing plugs a hole.
            features.sort(key=lambda feature: feature.operation != "union")
            steps = [feature.written(turn) for feature in features]
            return Program.model_validate({"base": body.written(turn)["primitive"], "steps": steps})
    held = ", ".join([*with_one_of, *without])
    raise Impossible(
        f"no part of {primitives[0]} to {primitives[1]} features was found"
        f" {'with' if with_one_of else 'without'} {held}; change --primitives or --hold-out"
    )


def _turn(upright: float, rng: Generator) -> Turn:
    """Any way round about z; and unless it stays upright, laid on its side."""
    x, y, z = (0, 1, 2) if rng.random() < upright else (0, 2, 1)
    flat = (0, 1, 2) if rng.random() < 0.6 else (1, 0, 2)
    signs = [1 if rng.random() < 0.5 else -1 for _ in range(2)] + [1]
    return [(flat[k], signs[flat[k]]) for k in (x, y, z)]
