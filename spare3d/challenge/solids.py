"""The CSG solids of the two tracks whose labels come from the primitives."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from spare3d.challenge.plan import Bundles, Plan
from spare3d.drawing.views import fineness
from spare3d.errors import Rejected, Spare3dError
from spare3d.generator.asking import CSG_ATTEMPTS
from spare3d.parallel import run_all, workers_for
from spare3d.primitives.program import Program, Step
from spare3d.primitives.shapes import Box, Cone, Cylinder
from spare3d.primitives.solid import Solid
from spare3d.progress import progress_bar
from spare3d.sources.csg import sample_solid
from spare3d.sources.grammars import CSG, GRAMMARS

KINDS = ("box", "cylinder", "cone", "sphere", "torus")
BATCH = 50
RECESS = 1e-3  # mm by which each boss shrinks more than the one before it
CRACK = 1e-3  # share by which the surface may change when they do

# The int is the image size in pixels.
type Labeller[Example] = Callable[[Program, Solid, int, Generator], Example]


def attributed(program: Program, solid: Solid, size: int) -> Solid:
    """The program's solid, in which `mesh.origin` gives a flush face to the earlier primitive.

    manifold3d may give it to the boss, whose label would then reach as far as its buried root,
    where nothing can be seen. Each boss is therefore made a hair smaller than those before it.
    """

    def recessed(number: int, step: Step) -> Step:
        primitive, less = step.primitive, number * RECESS
        if step.op == "union" and isinstance(primitive, Box):
            primitive = primitive.model_copy(
                update={"size": tuple(side - less for side in primitive.size)}
            )
        elif step.op == "union" and isinstance(primitive, Cylinder | Cone):
            primitive = primitive.model_copy(update={"height": primitive.height - less})
        return Step(op=step.op, primitive=primitive)

    steps = tuple(recessed(number, step) for number, step in enumerate(program.steps, start=1))
    result = Program(base=program.base, steps=steps).solid(fineness(size))
    if abs(result.facets[:, 3].sum() / solid.facets[:, 3].sum() - 1) > CRACK:
        raise Rejected("two primitives only touch")
    return result


def examples[Example](
    label: Labeller[Example], size: int, track: str, phase: str, plan: Plan, bundles: Bundles
) -> Iterator[tuple[int, Example]]:
    """Each of the phase's numbers, with what `label` makes of a solid of its own."""
    numbers, settings = plan.numbers(phase), plan.settings
    for_others = settings.grammars and CSG not in settings.grammars
    primitives = GRAMMARS[CSG].usual if for_others else settings.primitives_of(CSG)
    batches = [numbers[start : start + BATCH] for start in range(0, len(numbers), BATCH)]
    arguments = [
        (label, size, primitives, [plan.seed(track, number) for number in batch])
        for batch in batches
    ]
    made = run_all(_batch, arguments, workers_for(len(numbers), bundles.jobs))
    with progress_bar(f"{track}, {phase}", len(numbers), "solids", bundles.progress) as bar:
        for batch, results in zip(batches, made, strict=True):
            yield from zip(batch, results, strict=True)
            bar.update(len(batch))


def _batch[Example](
    label: Labeller[Example], size: int, primitives: tuple[int, int], seeds: list[int]
) -> list[Example]:
    return [_example(label, size, primitives, np.random.default_rng(seed)) for seed in seeds]


def _example[Example](
    label: Labeller[Example], size: int, primitives: tuple[int, int], rng: Generator
) -> Example:
    """The solid grows from all of the seed's bits, not from a family's, which are fewer."""
    for _ in range(CSG_ATTEMPTS):
        with suppress(Rejected):
            program, solid = sample_solid(primitives, fineness(size), rng, Counter())
            # Nothing tells a trim's faces from the base's: a box trimmed by a box is a box.
            if all(step.op != "intersection" for step in program.steps):
                return label(program, solid, size, rng)
    raise Spare3dError(f"no solid passed in {CSG_ATTEMPTS} attempts; change --primitives")
