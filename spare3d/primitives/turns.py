"""Turns about an axis, and the 24 ways to set a cube on a table."""

import math
from functools import lru_cache
from itertools import permutations, product

import numpy as np

from spare3d.arrays import Floats

_SIGNED_PERMUTATIONS = (
    np.eye(3)[list(order)] * signs + 0.0
    for order in permutations(range(3))
    for signs in product((1, -1), repeat=3)
)
ORIENTATIONS: tuple[Floats, ...] = tuple(
    matrix for matrix in _SIGNED_PERMUTATIONS if np.cross(matrix[0], matrix[1]) @ matrix[2] > 0
)


@lru_cache(maxsize=64)
def rotation(axis: int, degrees: float) -> Floats:
    """The (3, 3) matrix that turns anticlockwise, seen from the axis's high end. It is shared."""
    matrix, u, v = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix[u, u], matrix[u, v], matrix[v, u], matrix[v, v] = cos, -sin, sin, cos
    return matrix
