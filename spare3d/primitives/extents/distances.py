"""Signed distances to operands and to their surfaces. They are negative inside.

A surface is a pair: an operand's index, and an edge's index or a cap.
"""

import math

import numpy as np

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.primitives.extents.operands import DIFFERENCE, UNION, Tables
from spare3d.primitives.mesh import ZERO, dot, minus, moved, position

BOTTOM_CAP, TOP_CAP = -2, -1  # the planar ends of an extrusion


@inlined
def _to_local(tables: Tables, operand: int, point: Vector) -> Vector:
    """Return `point` as (u, v, w). For a revolution, (u, v) is its radius and height."""
    frame = tables.frames[operand]
    offset = minus(point, position(frame, 3))
    u, v = dot(offset, position(frame, 0)), dot(offset, position(frame, 1))
    w = dot(offset, position(frame, 2))
    return (u, v, w) if tables.half_heights[operand] else (math.sqrt(u * u + v * v), w, 0.0)


@inlined
def _measure_box_distance(tables: Tables, operand: int, point: Vector) -> float:
    """Return a lower bound of the distance from `point` to the operand."""
    box, distance = tables.boxes[operand], -np.inf
    for axis in range(3):
        distance = max(distance, box[0, axis] - point[axis], point[axis] - box[1, axis])
    return distance


@inlined
def _measure_edge_distance(edge: Floats, u: float, v: float) -> float:
    """Return the distance from (u, v) to the (8,) `edge`, between its ends."""
    start_u, start_v, sweep = u - edge[0], v - edge[1], edge[7]
    chord_u, chord_v = edge[2] - edge[0], edge[3] - edge[1]
    if not sweep:
        fraction = (start_u * chord_u + start_v * chord_v) / (chord_u**2 + chord_v**2)
        fraction = min(max(fraction, 0.0), 1.0)
        return math.hypot(start_u - fraction * chord_u, start_v - fraction * chord_v)
    first_u, first_v = edge[0] - edge[4], edge[1] - edge[5]
    angle = _measure_angle(first_u, first_v, u - edge[4], v - edge[5]) * math.copysign(1.0, sweep)
    if angle + (math.tau if angle < 0 else 0.0) <= abs(sweep):
        return math.fabs(math.hypot(u - edge[4], v - edge[5]) - edge[6])
    return min(math.hypot(start_u, start_v), math.hypot(u - edge[2], v - edge[3]))


@inlined
def _measure_angle(from_u: float, from_v: float, to_u: float, to_v: float) -> float:
    return math.atan2(from_u * to_v - from_v * to_u, from_u * to_u + from_v * to_v)


@inlined
def _measure_winding(edge: Floats, u: float, v: float) -> float:
    """Return the signed angle that the (8,) `edge` subtends at (u, v)."""
    angle, sweep = _measure_angle(edge[0] - u, edge[1] - v, edge[2] - u, edge[3] - v), edge[7]
    if sweep and angle * sweep <= 0 and math.hypot(u - edge[4], v - edge[5]) < edge[6]:
        return angle + math.copysign(math.tau, sweep)
    return angle


@kernel
def _measure_profile_distance(tables: Tables, operand: int, u: float, v: float) -> float:
    distance, winding = np.inf, 0.0
    for index in range(tables.edge_ranges[operand, 0], tables.edge_ranges[operand, 1]):
        edge = tables.edges[index]
        distance = min(distance, _measure_edge_distance(edge, u, v))
        winding += _measure_winding(edge, u, v)
        if not tables.half_heights[operand]:  # its mirror image closes a profile at the axis
            winding += _measure_winding(edge, -u, v)
    return -distance if winding > math.pi else distance


@kernel
def measure_solid_distance(tables: Tables, point: Vector) -> float:
    """Return a lower bound of the distance from `point` to any operand's surface, signed.

    It is also zero where a flush cut has removed all material.
    """
    result = np.inf
    for operand in range(len(tables.operations)):
        distance = _measure_box_distance(tables, operand, point)
        if distance < 1e-3:
            u, v, w = _to_local(tables, operand, point)
            distance = _measure_profile_distance(tables, operand, u, v)
            if tables.half_heights[operand]:
                distance = max(distance, abs(w) - tables.half_heights[operand])
        if tables.operations[operand] == UNION:
            result = min(result, distance)
        else:
            result = max(
                result, -distance if tables.operations[operand] == DIFFERENCE else distance
            )
    return result


@kernel
def evaluate_surface(tables: Tables, surface: Ints, point: Vector) -> tuple[float, Vector]:
    """Return the signed distance from `point` to the untrimmed (2,) `surface`, and its gradient."""
    operand, index = surface[0], surface[1]
    frame, half_height = tables.frames[operand], tables.half_heights[operand]
    u, v, w = _to_local(tables, operand, point)
    if index < 0:
        return w - (half_height if index == TOP_CAP else -half_height), position(frame, 2)
    edge = tables.edges[index]
    if edge[7]:
        length = math.hypot(u - edge[4], v - edge[5])
        distance, normal_u, normal_v = length - edge[6], u - edge[4], v - edge[5]
    else:
        normal_u, normal_v = edge[3] - edge[1], edge[0] - edge[2]
        length = math.hypot(normal_u, normal_v)
        distance = ((u - edge[0]) * normal_u + (v - edge[1]) * normal_v) / length
    axis_u, axis_v = position(frame, 0), position(frame, 1)
    if not half_height:
        axis_v = position(frame, 2)
        radial = moved(minus(point, position(frame, 3)), axis_v, -v)
        axis_u = moved(ZERO, radial, 1 / u) if u > 1e-12 else axis_u
    return distance, moved(moved(ZERO, axis_u, normal_u / length), axis_v, normal_v / length)


@kernel
def find_surfaces(tables: Tables, point: Vector, radius: float, surfaces: Ints) -> int:
    """Fill the (M, 2) `surfaces` with the nearest within `radius` of `point`; return the count."""
    distances, count = np.empty(len(surfaces)), 0
    for operand in range(len(tables.operations)):
        if _measure_box_distance(tables, operand, point) > radius:
            continue
        u, v, w = _to_local(tables, operand, point)
        half_height = tables.half_heights[operand]
        for index in range(tables.edge_ranges[operand, 0], tables.edge_ranges[operand, 1]):
            distance = max(_measure_edge_distance(tables.edges[index], u, v), abs(w) - half_height)
            if distance <= radius:
                count = _insert_surface(surfaces, distances, count, operand, index, distance)
        if half_height and abs(w) >= half_height - radius:
            outside = _measure_profile_distance(tables, operand, u, v)
            for cap, level in ((BOTTOM_CAP, -half_height), (TOP_CAP, half_height)):
                distance = max(abs(w - level), outside)
                if distance <= radius:
                    count = _insert_surface(surfaces, distances, count, operand, cap, distance)
    return count


@inlined
def _insert_surface(
    surfaces: Ints, distances: Floats, count: int, operand: int, index: int, distance: float
) -> int:
    """Append a surface, or replace the farthest if `surfaces` is full. Return the new count."""
    row = count
    if count == len(surfaces):
        row = 0
        for other in range(count):
            row = other if distances[other] > distances[row] else row
        if distances[row] <= distance:
            return count
    surfaces[row, 0], surfaces[row, 1], distances[row] = operand, index, distance
    return min(count + 1, len(surfaces))
