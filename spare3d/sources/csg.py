"""Random CSG solids that look like parts: a base, perhaps trimmed, then bosses, then cuts."""

from collections import Counter

import numpy as np
from numpy.random import Generator

from spare3d.errors import Rejected
from spare3d.primitives.manifolds import Operation
from spare3d.primitives.program import BASE_SCALE_RANGE, Program, Step
from spare3d.primitives.shapes import AXES, Box, Cone, Cylinder, Primitive, Sphere, Torus
from spare3d.primitives.solid import Solid
from spare3d.sources.features.dice import between, snapped, vector, weighted
from spare3d.sources.features.placement import place
from spare3d.sources.features.soundness import NO_MARK, TOO_MUCH, screened, sound_step
from spare3d.sources.features.survey import Site, Survey

BASE_WEIGHTS = {"box": 0.57, "cylinder": 0.28, "cone": 0.08, "sphere": 0.04, "torus": 0.03}
TRIM_WEIGHTS = {"cylinder": 0.6, "cone": 0.15, "sphere": 0.25}
VOLUME_CHANGE: dict[Operation, tuple[float, float]] = {
    "intersection": (0.04, 0.45),
    "union": (0.012, 0.9),
    "difference": (0.015, 0.4),
}
SMALLEST_MARK = 0.025  # surface that each primitive keeps, as a share of the longest side squared
TRIES_A_STEP = 12


def sample_solid(
    primitives: tuple[int, int], fineness: float, rng: Generator, rejections: Counter[str]
) -> tuple[Program, Solid]:
    """A program of `primitives[0]` to `primitives[1]` primitives, and its solid."""
    count = int(rng.integers(primitives[0], primitives[1] + 1))
    base = _base(rng)
    program, solid = Program(base=base), Solid.of(base, fineness * max(base.extents()))
    for number, operation in enumerate(_operations(count - 1, rng), start=2):
        # The last step is never coaxial, so that few solids are symmetric and no view recurs.
        step, solid = _next_step(program, solid, operation, number < count, rng, rejections)
        program = Program(base=base, steps=(*program.steps, step))
    return program, solid


def _base(rng: Generator) -> Primitive:
    kind, axis = weighted(rng, BASE_WEIGHTS), AXES[min(int(rng.random() * 4), 2)]

    def length(low: float, high: float) -> float:
        return snapped(between(rng, low, high))

    if kind == "box":
        sides = [length(90, 110), length(50, 100), length(22, 75)]
        return Box(size=vector([sides[k] for k in rng.permutation(3)]))
    if kind == "cylinder":
        if rng.random() < 0.55:
            return Cylinder(axis=axis, radius=length(45, 55), height=length(22, 75))
        return Cylinder(axis=axis, radius=length(24, 42), height=length(90, 110))
    if kind == "cone":
        radii = [length(45, 55), length(18, 36)][:: 1 if rng.random() < 0.7 else -1]
        return Cone(axis=axis, radius=radii[0], top_radius=radii[1], height=length(45, 95))
    if kind == "sphere":
        return Sphere(radius=length(45, 55))
    return Torus(axis=axis, radius=length(33, 39), tube_radius=length(13, 19))


def _operations(count: int, rng: Generator) -> list[Operation]:
    """Material is added before any is cut away, so that no boss plugs a hole."""
    operations: list[Operation] = ["intersection"] if count > 1 and rng.random() < 0.2 else []
    unions = min(int(rng.binomial(count - len(operations), 0.42)), 3)
    operations += ["union"] * unions
    operations += ["difference"] * (count - len(operations))
    return operations


def _next_step(
    program: Program,
    solid: Solid,
    operation: Operation,
    may_be_coaxial: bool,
    rng: Generator,
    rejections: Counter[str],
) -> tuple[Step, Solid]:
    survey = Survey(solid, rng)
    earlier = [program.base, *(step.primitive for step in program.steps)]

    def sites() -> Site:
        site = _on_centre_line(survey.site(rng), earlier)
        return _coaxial(site, earlier) if may_be_coaxial and rng.random() < 0.4 else site

    def suits(primitive: Primitive, site: Site) -> bool:
        """A feature keeps away from the others, unless it stands on one or shares its axis."""
        return not any(
            _overlap(primitive, step.primitive)
            and any(primitive.centre[k] != step.primitive.centre[k] for k in site.across)
            for number, step in enumerate(program.steps, start=1)
            if step.op != "intersection" and (step.op, number) != ("union", site.origin)
        )

    for _ in range(TRIES_A_STEP):
        if operation == "intersection":
            primitive = _trim(survey, program.base, rng)
        else:
            primitive, _site = place(survey, sites, operation == "union", rng, suits)
        try:
            step = solid, operation, primitive, VOLUME_CHANGE[operation], rng
            result = sound_step(*step, screened(*step, SMALLEST_MARK * solid.longest_side**2))
            _require_marks(result, max(program.base.extents()))
        except Rejected as rejection:
            rejections[rejection.reason] += 1
        else:
            return Step(op=operation, primitive=primitive), result
    raise Rejected("no sound CSG step found")


def _overlap(first: Primitive, second: Primitive) -> bool:
    reach = zip(first.centre, second.centre, first.extents(), second.extents(), strict=True)
    return all(abs(a - b) < (wide_a + wide_b) / 2 for a, b, wide_a, wide_b in reach)


def _on_centre_line(site: Site, earlier: list[Primitive]) -> Site:
    """On the side of a round primitive, the site moved so that a feature points at its axis."""
    host = earlier[site.origin]
    if isinstance(host, Box) or host.axis == AXES[site.axis]:
        return site
    sideways = 3 - site.axis - AXES.index(host.axis)
    return site._replace(
        point=vector([(host.centre if k == sideways else site.point)[k] for k in range(3)])
    )


def _coaxial(site: Site, earlier: list[Primitive]) -> Site:
    """The site, moved onto the axis of the nearest earlier primitive that points its way."""
    centres = [
        site._replace(point=other.centre).at(site.point[site.axis])
        for other in earlier
        if other.axis == AXES[site.axis] or isinstance(other, Box | Sphere)
    ]

    def distance(centre: tuple[float, ...]) -> float:
        return sum(abs(centre[k] - site.point[k]) for k in range(3))

    return site._replace(point=min(centres, key=distance, default=site.point))


def _trim(survey: Survey, base: Primitive, rng: Generator) -> Primitive:
    """A primitive that holds most of a base: it rounds a box's corners, or else cuts flats."""
    kind, k = weighted(rng, TRIM_WEIGHTS) if isinstance(base, Box) else "box", int(rng.random() * 3)
    if isinstance(base, Cylinder | Cone) and AXES[k] == base.axis:
        k = (k + 1) % 3  # along its axis, a box would only shorten it
    narrow, wide = sorted(survey.extents[(k + i) % 3] / 2 for i in (1, 2))
    radius = snapped(wide + between(rng, -0.2, 0.6) * ((narrow**2 + wide**2) ** 0.5 - wide))
    radius = survey.settled((k + 1) % 3, survey.settled((k + 2) % 3, radius, -1), -1)
    radius, height = max(radius, 20.0), snapped(survey.extents[k] + 4 * survey.clearance)
    if kind == "cylinder":
        return Cylinder(axis=AXES[k], radius=radius, height=height)
    if kind == "sphere":
        return Sphere(radius=snapped(radius * 1.15))
    if kind == "cone":
        wide, narrow = snapped(radius * 1.3), snapped(radius * between(rng, 0.55, 0.8))
        return Cone(axis=AXES[k], radius=wide, top_radius=narrow, height=height)
    size = [snapped(extent + 4 * survey.clearance) for extent in survey.extents]
    size[k] = snapped(between(rng, 0.55, 0.8) * survey.extents[k])
    return Box(size=vector(size))


def _require_marks(solid: Solid, base_size: float) -> None:
    areas = np.bincount(solid.mesh.origin, solid.facets[:, 3], minlength=solid.operands)
    if areas.min() < SMALLEST_MARK * solid.longest_side**2:
        raise Rejected(NO_MARK)
    if not BASE_SCALE_RANGE[0] <= solid.longest_side / base_size <= BASE_SCALE_RANGE[1]:
        raise Rejected(TOO_MUCH)
