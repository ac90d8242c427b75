"""The extreme point of a solid along an axis. Lengths are fractions of its longest side.

That point is stationary on one surface or on the curve where two intersect, or is where three
meet. Newton's method finds such points from the mesh's vertices, and each counts only if material
adjoins it, so a search that diverges does no harm.
"""

import math

import numpy as np

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.primitives.extents.distances import (
    evaluate_surface,
    find_surfaces,
    measure_solid_distance,
)
from spare3d.primitives.extents.operands import Tables
from spare3d.primitives.mesh import ZERO, cross, dot, minus, moved, position

EPSILON = 1e-9
SURFACE_RADIUS = 4  # mesh tolerances from a vertex, within which a surface may pass through it
SEED_DEPTH = 50  # mesh tolerances; faceting shortens a sharp edge by many of them
MAX_SURFACE_COUNT = 14  # at one point
MAX_ITERATION_COUNT = 40  # convergence is only linear where surfaces are tangent
MAX_STEP = 0.5
DIFFERENCE_STEP = 1e-6
MIN_ROW_NORM = 1e-8  # below which an equation repeats the earlier ones
PROBE_DISTANCE = 1e-5

Matrix = tuple[Vector, Vector, Vector]  # rows


@kernel
def find_extreme(
    tables: Tables,
    seeds: Floats,
    axis: int,
    sign: float,
    limit: float,
    tolerance: float,
    min_depth: float,
) -> float:
    """Return the maximum of `sign` × the coordinate on `axis`, or -inf if there is no material.

    `seeds` are the (V, 3) vertices of a mesh within `tolerance`, in descending order of that
    value, and `limit` is an upper bound of it. Material counts from a depth of `min_depth`.
    """
    best, surfaces = -np.inf, np.empty((MAX_SURFACE_COUNT, 2), np.int32)
    for row in range(len(seeds)):
        seed = position(seeds, row)
        if sign * seed[axis] > best and _touches_material(tables, seed, min_depth):
            best = sign * seed[axis]
        if best > limit - EPSILON:
            return limit
        if sign * seed[axis] < best - SEED_DEPTH * tolerance:
            break
        count = find_surfaces(tables, seed, SURFACE_RADIUS * tolerance, surfaces)
        for first in range(count):
            for second in range(first, count):
                # A repeated index stands for no surface: (a, a, a) is one, and (a, b, b) two.
                for third in range(second, count if second > first else second + 1):
                    point = _solve_stationary(tables, surfaces, (first, second, third), axis, seed)
                    value = sign * point[axis]
                    if value > best + EPSILON and _touches_material(tables, point, min_depth):
                        best = value
    return best


@kernel
def _compute_residual(
    tables: Tables, surfaces: Ints, rows: tuple[int, int, int], axis: int, point: Vector
) -> Vector:
    """Return three values that are zero at a stationary point on those `rows` of `surfaces`."""
    first, first_normal = evaluate_surface(tables, surfaces[rows[0]], point)
    if rows[1] == rows[0]:
        return first, first_normal[(axis + 1) % 3], first_normal[(axis + 2) % 3]
    second, second_normal = evaluate_surface(tables, surfaces[rows[1]], point)
    if rows[2] == rows[1]:
        return first, second, cross(first_normal, second_normal)[axis]
    return first, second, evaluate_surface(tables, surfaces[rows[2]], point)[0]


@inlined
def _differentiate_residual(
    tables: Tables,
    surfaces: Ints,
    rows: tuple[int, int, int],
    axis: int,
    point: Vector,
    direction: Vector,
) -> Vector:
    ahead = moved(point, direction, DIFFERENCE_STEP)
    behind = moved(point, direction, -DIFFERENCE_STEP)
    change = minus(
        _compute_residual(tables, surfaces, rows, axis, ahead),
        _compute_residual(tables, surfaces, rows, axis, behind),
    )
    return moved(ZERO, change, 0.5 / DIFFERENCE_STEP)


@kernel
def _solve_stationary(
    tables: Tables, surfaces: Ints, rows: tuple[int, int, int], axis: int, point: Vector
) -> Vector:
    """Return the last iterate of Newton's method on `_compute_residual`, from `point`."""
    for _ in range(MAX_ITERATION_COUNT):
        x = _differentiate_residual(tables, surfaces, rows, axis, point, (1.0, 0.0, 0.0))
        y = _differentiate_residual(tables, surfaces, rows, axis, point, (0.0, 1.0, 0.0))
        z = _differentiate_residual(tables, surfaces, rows, axis, point, (0.0, 0.0, 1.0))
        jacobian = (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])
        step = _solve_linear(jacobian, _compute_residual(tables, surfaces, rows, axis, point))
        length = math.sqrt(dot(step, step))
        if not length < MAX_STEP:
            break
        point = minus(point, step)
        if length < EPSILON:
            break
    return point


@kernel
def _solve_linear(matrix: Matrix, values: Vector) -> Vector:
    """Return the shortest x with `matrix` × x = `values`, ignoring each dependent row."""
    solution, previous, before_previous = ZERO, ZERO, ZERO
    for index in range(3):
        row = matrix[index]
        free = moved(row, previous, -dot(row, previous))
        free = moved(free, before_previous, -dot(free, before_previous))
        norm = math.sqrt(dot(free, free))
        if norm > MIN_ROW_NORM:
            before_previous, previous = previous, moved(ZERO, free, 1 / norm)
            solution = moved(solution, previous, (values[index] - dot(row, solution)) / norm)
    return solution


@kernel
def _touches_material(tables: Tables, point: Vector, min_depth: float) -> bool:
    """Return whether `point` is in the closure of the solid's interior.

    A flush cut leaves faces of zero thickness, which are not. So where operands meet, a probe at
    `PROBE_DISTANCE` must lie `min_depth` inside: in any direction, between two surfaces, or along
    the corner of three.
    """
    if not measure_solid_distance(tables, point) < EPSILON:
        return False
    surfaces = np.empty((MAX_SURFACE_COUNT, 2), np.int32)
    count = find_surfaces(tables, point, 10 * EPSILON, surfaces)
    if count == 0 or surfaces[:count, 0].min() == surfaces[:count, 0].max():
        return True
    for code in range(27):
        direction = code % 3 - 1.0, code // 3 % 3 - 1.0, code // 9 - 1.0
        probe = moved(point, direction, PROBE_DISTANCE)
        if measure_solid_distance(tables, probe) < -min_depth:
            return True
        for first in range(count):
            for second in range(first + 1, count):
                between = _move_between(tables, surfaces[first], surfaces[second], probe)
                if measure_solid_distance(tables, between) < -min_depth:
                    return True
                for third in range(second + 1, count if code < 8 else 0):
                    corner = _probe_corner(tables, surfaces, (first, second, third), code, point)
                    if measure_solid_distance(tables, corner) < -min_depth:
                        return True
    return False


@inlined
def _move_between(tables: Tables, first: Ints, second: Ints, point: Vector) -> Vector:
    """Return `point` moved onto the surface that bisects the acute angle of two surfaces."""
    first_distance, first_normal = evaluate_surface(tables, first, point)
    second_distance, second_normal = evaluate_surface(tables, second, point)
    cosine = dot(first_normal, second_normal)
    offset = (first_distance + math.copysign(1.0, cosine) * second_distance) / (1 + abs(cosine))
    return moved(point, first_normal, -offset)


@inlined
def _probe_corner(
    tables: Tables, surfaces: Ints, rows: tuple[int, int, int], octant: int, point: Vector
) -> Vector:
    """Return a probe equally far from three surfaces, on the sides that `octant`'s bits give."""
    normals = (
        evaluate_surface(tables, surfaces[rows[0]], point)[1],
        evaluate_surface(tables, surfaces[rows[1]], point)[1],
        evaluate_surface(tables, surfaces[rows[2]], point)[1],
    )
    sides = (octant & 1) - 0.5, (octant >> 1 & 1) - 0.5, (octant >> 2 & 1) - 0.5
    direction = _solve_linear(normals, sides)
    return moved(point, direction, PROBE_DISTANCE / math.sqrt(dot(direction, direction)))
