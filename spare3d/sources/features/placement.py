"""Choosing a feature that looks meant, without the cost of a boolean."""

import math
from collections.abc import Callable, Iterator

from numpy.random import Generator

from spare3d.primitives.shapes import Box, Cone, Primitive
from spare3d.sources.features.dice import between, vector, weighted
from spare3d.sources.features.kinds import FEATURES
from spare3d.sources.features.survey import SITES, Site, Survey

PROPOSALS = 16  # for one primitive; each costs a twentieth of the boolean that it may save
LIKELY_SHARE = (0.02, 0.35)
KIND_WEIGHTS = {"box": 0.34, "cylinder": 0.36, "cone": 0.13, "sphere": 0.1, "torus": 0.07}


def place(
    survey: Survey,
    sites: Callable[[], Site],
    adds: bool,
    rng: Generator,
    suits: Callable[[Primitive, Site], bool] = lambda primitive, site: True,
) -> tuple[Primitive, Site]:
    """A primitive to add or remove, and its site: the first proposal that looks meant."""
    if survey.grid:
        site = sites()
        for box in survey.grid.cutters(LIKELY_SHARE, rng):
            if suits(box, site):
                return box, site
    kind = weighted(rng, KIND_WEIGHTS)
    # A box cuts a notch where it hangs over an edge, and now and then a round cutter may too.
    may_overhang = not adds and (kind == "box" or rng.random() < 0.2)
    for proposal in range(PROPOSALS):
        site = sites()
        primitive = FEATURES[kind](survey, site, adds, rng)
        if kind != "box" and not may_overhang:
            primitive, site = _drawn_in(primitive, site, survey, rng)
        centre, extents = primitive.centre, primitive.extents()
        share = primitive.fill * survey.overlap(centre, extents) / survey.boldness**2
        if (
            (adds or LIKELY_SHARE[0] <= share <= LIKELY_SHARE[1])
            and (kind == "box" or survey.is_clear(centre, extents, site.across))
            and suits(primitive, site)
            and (may_overhang or survey.surrounds(primitive, site))
        ):
            break
        if proposal == PROPOSALS // 2:  # a crowded solid still has room for a plain feature
            kind = "box" if rng.random() < 0.6 else "cylinder"
            may_overhang = not adds
    return primitive, site


def _drawn_in(
    primitive: Primitive, site: Site, survey: Survey, rng: Generator
) -> tuple[Primitive, Site]:
    """The primitive and its site, moved sideways if need be to lie within the solid's box."""
    point, centre, extents = list(site.point), list(primitive.centre), primitive.extents()
    for k in site.across:
        margin = extents[k] / 2 + 1.1 * survey.clearance
        low, high = survey.low[k] + margin, survey.high[k] - margin
        if low < high and not low <= point[k] <= high:
            point[k] = centre[k] = survey.snapped(between(rng, low, high))
    if tuple(point) == site.point:
        return primitive, site
    moved = primitive.model_copy(update={"centre": vector(centre)})
    return moved, site._replace(point=vector(point))


def relocations(
    primitive: Primitive, site: Site, survey: Survey, rng: Generator
) -> Iterator[Primitive]:
    """The primitive at its own site and at others, well apart and clear of the solid's faces."""
    if survey.grid and isinstance(primitive, Box):
        yield from dict.fromkeys([primitive, *survey.grid.moved(primitive, LIKELY_SHARE, rng)])
        return
    yield primitive
    extents, taken = primitive.extents(), [primitive.centre]
    free = [k for k in range(3) if extents[k] <= survey.extents[k]]
    for other in map(survey.site_at, rng.permutation(SITES).tolist()):
        turned_about = other.outward != site.outward and site.axis in free
        if other.axis != site.axis or (turned_about and isinstance(primitive, Cone)):
            continue
        centre = list(primitive.centre)
        for k in free:
            offset = centre[k] - site.point[k]
            centre[k] = other.point[k] + (-offset if turned_about and k == site.axis else offset)
        if survey.is_clear(centre, extents, free) and all(
            math.dist(centre, each) > 3 * survey.clearance for each in taken
        ):
            taken.append(vector(centre))
            yield primitive.model_copy(update={"centre": taken[-1]})
