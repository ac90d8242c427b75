"""Whether the last step left a solid that could be made."""

import numpy as np
from numpy.random import Generator

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import kernel
from spare3d.errors import Rejected
from spare3d.primitives.manifolds import Operation
from spare3d.primitives.mesh import (
    Mesh,
    dot,
    facets,
    minus,
    moved,
    normal,
    position,
    spread_points,
)
from spare3d.primitives.shapes import Primitive
from spare3d.primitives.solid import Solid

THINNEST = 0.025  # of the longest side: a thinner wall or slit is a sliver (3 px of 200)
MOST_THIN_SHARE = 0.03  # of a step's new surface; any oblique hole has a little at its rim
SCREENED_THIN_SHARE = 0.02  # less, so that what passes the screen seldom fails the boolean
NARROWEST = 0.018  # of the longest side: closer corners draw as a doubled line
TANGENT = 0.999  # cosine between the normals of surfaces that meet with no line
PROBES = 128
GOLDEN = (5**0.5 - 1) / 2
TOO_LITTLE, TOO_MUCH = "step changes too little", "step changes too much"
SLIVER = "step leaves a sliver"
NO_MARK = "a primitive leaves no visible mark"
LOOSE = "step leaves a loose piece or a sealed void"


def sound_step(
    before: Solid,
    operation: Operation,
    primitive: Primitive,
    change: tuple[float, float],
    rng: Generator,
    tool: Mesh | None = None,
) -> Solid:
    """The solid after a step. `tool` is what `screened` gave, if the caller has it."""
    after = before.with_tool(operation, tool or screened(before, operation, primitive, change, rng))
    require_sound(before, after, change, rng)
    return after


def screened(
    solid: Solid,
    operation: Operation,
    primitive: Primitive,
    change: tuple[float, float],
    rng: Generator,
    least_area: float = 0.0,
) -> Mesh:
    """The primitive's mesh, unless a few rays show that its costly boolean would be rejected."""
    tool, adds = solid.tool(primitive), operation == "union"
    if operation == "intersection" or solid.cell:  # on a grid, faces are meant to be flush
        return tool
    # The costlier the boolean, the more probes it pays to spend on foreseeing it.
    count = PROBES * min(1 + len(solid.mesh.triangles) // 600, 4)
    faces, chance = facets(tool.points, tool.triangles), rng.random((count, 3))
    probes, owner = spread_points(tool.points, tool.triangles, faces[:, 3].copy(), chance)
    within, volumes, area = _within(probes, owner, faces, primitive.centre)
    changed = volumes[solid.skin.holds(within) != adds].sum() / solid.volume
    if not change[0] <= changed <= change[1]:
        raise Rejected(TOO_LITTLE if changed < change[0] else TOO_MUCH)
    stays = solid.skin.holds(probes) != adds
    sides = faces[owner[stays]] if adds else -faces[owner[stays]]
    if area * len(sides) < least_area * count:
        raise Rejected(NO_MARK)
    # Whatever lies on the primitive's own side of its surface will be gone.
    reach = (0.0, _reach(solid)) if adds else (_reach(solid), 0.0)
    if solid.skin.thin(probes[stays], sides, *reach) > SCREENED_THIN_SHARE * len(sides):
        raise Rejected(SLIVER)
    return tool


@kernel
def _within(
    probes: Floats, owner: Ints, faces: Floats, centre: Vector
) -> tuple[Floats, Floats, float]:
    """Points between a shape's centre and its probes, the volume for each, and the shape's area."""
    count, area = len(probes) // 2, 0.0
    for t in range(len(faces)):
        area += faces[t, 3]
    points, volumes = np.empty((count, 3)), np.empty(count)
    for i in range(count):
        spoke = minus(position(probes, 2 * i), centre)
        depth = ((i + 0.5) * GOLDEN % 1) ** (1 / 3)
        points[i, 0], points[i, 1], points[i, 2] = moved(centre, spoke, depth)
        volumes[i] = dot(spoke, position(faces, owner[2 * i])) * area / (3 * count)
    return points, volumes, area


def _reach(solid: Solid) -> float:
    """A sheet's own thickness is no fault of the step."""
    return min(THINNEST * solid.longest_side, 0.9 * min(solid.extents))


def require_sound(before: Solid, after: Solid, change: tuple[float, float], rng: Generator) -> None:
    """Reject a step unless it changes a share of the volume within `change`, and cleanly."""
    share = abs(after.volume - before.volume) / before.volume
    if share < change[0]:
        raise Rejected(TOO_LITTLE)
    if share > change[1]:
        raise Rejected(TOO_MUCH)
    if after.shells != before.shells:
        raise Rejected(LOOSE)
    mesh, gap = after.mesh, NARROWEST * before.longest_side
    # A real part may have fine detail of its own, and any cut through that makes more.
    if _has_close_corners(*mesh, before.operands, gap) and not _has_close_corners(
        *before.mesh, -1, gap
    ):
        raise Rejected("step leaves a narrow ledge")
    new_areas = after.facets[:, 3] * (mesh.origin == before.operands)
    probes, owner = spread_points(mesh.points, mesh.triangles, new_areas, rng.random((PROBES, 3)))
    reach = _reach(before)
    if after.skin.thin(probes, after.facets[owner], reach, reach) > MOST_THIN_SHARE * PROBES:
        raise Rejected(SLIVER)


def require_whole(solid: Solid, rng: Generator) -> None:
    """Reject a finished solid unless it is one piece, with no sealed void and no sliver."""
    if solid.shells != 1:
        raise Rejected(LOOSE)
    mesh, areas, reach = solid.mesh, solid.facets[:, 3].copy(), _reach(solid)
    probes, owner = spread_points(mesh.points, mesh.triangles, areas, rng.random((4 * PROBES, 3)))
    if solid.skin.thin(probes, solid.facets[owner], reach, reach) > 4:
        raise Rejected(SLIVER)


@kernel
def _corners(points: Floats, vertex: Ints) -> Ints:
    """(N, 3) points, with three different normals, of each vertex that has so many."""
    surfaces, sides = np.zeros(len(points), np.int32), np.empty((len(points), 3), np.int32)
    for point in range(len(points)):
        shared = vertex[point]
        is_new = surfaces[shared] < 3
        for k in range(surfaces[shared]):
            is_new &= dot(normal(points, point), normal(points, sides[shared, k])) < TANGENT
        if is_new:
            sides[shared, surfaces[shared]] = point
            surfaces[shared] += 1
    count = 0
    for shared in range(len(points)):
        if surfaces[shared] == 3:
            for k in range(3):
                sides[count, k] = sides[shared, k]
            count += 1
    return sides[:count]


@kernel
def _has_close_corners(
    points: Floats, vertex: Ints, triangles: Ints, origin: Ints, newest: int, gap: float
) -> bool:
    """Whether two corners are within `gap`, but for where one new face crosses two old edges."""
    is_newest, found = np.zeros(len(points), np.int32), _corners(points, vertex)
    for t in range(len(triangles)):
        for k in range(3):
            is_newest[triangles[t, k]] = origin[t] == newest
    for i in range(len(found)):
        for j in range(i):
            apart = minus(position(points, found[i, 0]), position(points, found[j, 0]))
            if 1e-6 * gap**2 < dot(apart, apart) < gap**2:
                first = is_newest[found[i, 0]] + is_newest[found[i, 1]] + is_newest[found[i, 2]]
                second = is_newest[found[j, 0]] + is_newest[found[j, 1]] + is_newest[found[j, 2]]
                if first != 1 or second != 1:
                    return True
    return False
