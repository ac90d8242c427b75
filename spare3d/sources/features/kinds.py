"""Each kind of primitive as a feature that stands square on a site, added or removed."""

from collections.abc import Callable

from numpy.random import Generator

from spare3d.primitives.shapes import AXES, Box, Cone, Cylinder, Primitive, Sphere, Torus
from spare3d.sources.features.dice import between, vector
from spare3d.sources.features.survey import Site, Survey


def _shaft(survey: Survey, site: Site, adds: bool, rng: Generator) -> tuple[float, float]:
    """Where a primitive's inner and outer ends lie along the site's axis."""
    k, outward, surface = site.axis, site.outward, site.point[site.axis]
    behind = abs(surface - (survey.low[k] if outward > 0 else survey.high[k]))
    if adds:
        top = surface + outward * between(rng, 0.14, 0.42) * survey.side
        root = surface - outward * between(rng, 0.25, 0.5) * behind
        return survey.settled(k, root, -outward), survey.settled(k, top, outward, flush=True)
    if rng.random() < 0.45 * survey.boldness:
        return survey.beyond(k, -outward), survey.beyond(k, outward)
    floor = surface - outward * between(rng, 0.25, 0.65) * behind
    return survey.settled(k, floor, -outward), survey.beyond(k, outward)


def _block(survey: Survey, site: Site, adds: bool, rng: Generator) -> Primitive:
    """A pocket, notch or slot; or a pad, rib or wall."""
    if not adds and rng.random() < 0.2 * survey.boldness**2:
        return _bevel(survey, site, rng)
    ends = {site.axis: sorted(_shaft(survey, site, adds, rng))}
    spanned = site.across[rng.random() < 0.5] if rng.random() < 0.4 * survey.boldness**2 else None
    for k in site.across:
        half = (
            survey.boldness * between(rng, 0.1, 0.27) * max(survey.extents[k], 0.35 * survey.side)
        )
        low, high = site.point[k] - half, site.point[k] + half
        if k == spanned:
            low, high = survey.low[k], survey.high[k]
        elif adds:
            low, high = max(low, survey.low[k]), min(high, survey.high[k])
        ends[k] = [survey.settled(k, low, -1, adds), survey.settled(k, high, 1, adds)]
    return Box(
        centre=vector([sum(ends[k]) / 2 for k in range(3)]),
        size=vector(
            [max(ends[k][1] - ends[k][0], survey.snapped(survey.clearance)) for k in range(3)]
        ),
    )


def _bevel(survey: Survey, site: Site, rng: Generator) -> Primitive:
    """A tilted box that runs through the solid: a chamfer near an edge, a V-groove elsewhere."""
    along, sideways = site.across[:: 1 if rng.random() < 0.5 else -1]
    centre = list(site.point)
    centre[along] = survey.snapped((survey.low[along] + survey.high[along]) / 2)
    if rng.random() < 0.7:
        centre[sideways] = survey.snapped((survey.low, survey.high)[rng.random() < 0.5][sideways])
    size = [survey.snapped(between(rng, 0.3, 0.6) * survey.breadth(site))] * 3
    size[along] = survey.snapped(survey.extents[along] + 4 * survey.clearance)
    angle = (30.0, 45.0, 45.0, 60.0)[int(rng.random() * 4)]
    return Box(centre=vector(centre), size=vector(size), axis=AXES[along], angle=angle)


def _bore(survey: Survey, site: Site, adds: bool, rng: Generator) -> Primitive:
    """A hole, or a boss."""
    inner, outer = _shaft(survey, site, adds, rng)
    return Cylinder(
        centre=site.at((inner + outer) / 2),
        axis=AXES[site.axis],
        radius=survey.snapped(between(rng, 0.11, 0.3) * survey.breadth(site)),
        height=max(abs(outer - inner), survey.snapped(survey.clearance)),
    )


def _taper(survey: Survey, site: Site, adds: bool, rng: Generator) -> Primitive:
    """A countersink, or a tapered boss."""
    inner, outer = _shaft(survey, site, adds, rng)
    wide = survey.snapped(between(rng, 0.22, 0.4) * survey.breadth(site))
    narrow = 0.0 if rng.random() < 0.25 else survey.snapped(between(rng, 0.3, 0.6) * wide)
    widens_upward = (site.outward > 0) != adds
    return Cone(
        centre=site.at((inner + outer) / 2),
        axis=AXES[site.axis],
        radius=narrow if widens_upward else wide,
        top_radius=wide if widens_upward else narrow,
        height=max(abs(outer - inner), survey.snapped(survey.clearance)),
    )


def _ball(survey: Survey, site: Site, adds: bool, rng: Generator) -> Primitive:
    """A dimple, or a dome."""
    radius = survey.snapped(between(rng, 0.2, 0.38) * survey.breadth(site))
    return Sphere(centre=survey.off_face(site, adds), axis=AXES[site.axis], radius=radius)


def _ring(survey: Survey, site: Site, adds: bool, rng: Generator) -> Primitive:
    """A groove; or a bead or a handle."""
    radius = between(rng, 0.2, 0.32) * survey.breadth(site)
    axis = site.across[rng.random() < 0.5] if adds and rng.random() < 0.6 else site.axis
    tube = survey.snapped(between(rng, 0.28, 0.42) * radius)
    centre = survey.off_face(site, adds)
    return Torus(centre=centre, axis=AXES[axis], radius=survey.snapped(radius), tube_radius=tube)


FEATURES: dict[str, Callable[[Survey, Site, bool, Generator], Primitive]] = {
    "box": _block,
    "cylinder": _bore,
    "cone": _taper,
    "sphere": _ball,
    "torus": _ring,
}
