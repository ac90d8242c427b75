"""A mesh's edges, sorted once into creases and smooth ones. No view is involved."""

from typing import NamedTuple

import numpy as np

from spare3d.arrays import Floats, Ints, Vector
from spare3d.compiled import inlined, kernel
from spare3d.primitives.mesh import (
    CREASE_COSINE,
    FIRST_SURFACE,
    ZERO,
    cross,
    dot,
    minus,
    moved,
    normal,
    position,
)


class Edges(NamedTuple):
    """For each side of an edge: the points at its two ends, and the triangle's third point."""

    creases: Ints  # (C, 7), with 1 last if the crease is concave
    smooth: Ints  # (S, 7), with 1 last if two of a STEP file's surfaces meet there


@inlined
def _is_crease(a: Vector, b: Vector, a2: Vector, b2: Vector) -> bool:
    """From one side's normals at an edge's two ends, and the other side's.

    The middle decides, as a crease may fade out at one end. An end at an apex has no say.
    """
    at_a, at_b = dot(a, a) * dot(a2, a2), dot(b, b) * dot(b2, b2)
    here = moved(moved(ZERO, a, at_a), b, at_b)
    there = moved(moved(ZERO, a2, at_a), b2, at_b)
    return bool(dot(here, there) < CREASE_COSINE * np.sqrt(dot(here, here) * dot(there, there)))


@kernel
def find_edges(points: Floats, vertex: Ints, triangles: Ints, origin: Ints) -> Edges:
    count = 3 * len(triangles)
    creases, smooth = np.empty((count // 2, 7), np.int32), np.empty((count // 2, 7), np.int32)
    # Half-edge 3t + k runs from corner k of triangle t to the next. Each one that runs to a
    # higher vertex waits in a list at its start, where its opposite comes to find it.
    head, later = np.full(len(points), -1, np.int32), np.empty(count, np.int32)
    target = np.empty(count, np.int32)
    for t in range(len(triangles)):
        for k in range(3):
            start, end = vertex[triangles[t, k]], vertex[triangles[t, (k + 1) % 3]]
            if start < end:
                later[3 * t + k], target[3 * t + k], head[start] = head[start], end, 3 * t + k
    sharp = flat = 0
    for t in range(len(triangles)):
        for k in range(3):
            a, b, c = triangles[t, k], triangles[t, (k + 1) % 3], triangles[t, (k + 2) % 3]
            half = head[vertex[b]] if vertex[a] > vertex[b] else -1
            while half >= 0 and target[half] != vertex[a]:
                half = later[half]
            if half < 0:
                continue
            target[half] = -1
            u, j = half // 3, half % 3
            b2, a2, c2 = triangles[u, j], triangles[u, (j + 1) % 3], triangles[u, (j + 2) % 3]
            if (a != a2 or b != b2) and _is_crease(
                normal(points, a), normal(points, b), normal(points, a2), normal(points, b2)
            ):
                # By the true normals: a boolean leaves slivers whose own are noise.
                here = moved(normal(points, a), normal(points, b), 1.0)
                there = moved(normal(points, a2), normal(points, b2), 1.0)
                along = minus(position(points, b), position(points, a))
                for column, value in enumerate((a, b, c, a2, b2, c2)):
                    creases[sharp, column] = value
                creases[sharp, 6] = dot(cross(here, there), along) < 0
                sharp += 1
            else:
                lower, higher = min(origin[t], origin[u]), max(origin[t], origin[u])
                smooth[flat, 6] = shows = FIRST_SURFACE <= lower < higher
                for column, value in enumerate((a, b, c, a2, b2, c2)):
                    smooth[flat, column] = value
                    shows |= normal(points, value) != normal(points, a)
                flat += shows  # an edge within a plane never does
    return Edges(creases[:sharp], smooth[:flat])
