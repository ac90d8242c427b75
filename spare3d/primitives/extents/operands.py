"""Every primitive as a profile that is extruded or revolved, in arrays that kernels can read."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, assert_never

import numpy as np

from spare3d.arrays import Floats, Ints
from spare3d.primitives.manifolds import Operation
from spare3d.primitives.measures import ACROSS, AXES
from spare3d.primitives.profile import TINY, Edge
from spare3d.primitives.program import Program
from spare3d.primitives.shapes import (
    Box,
    Cone,
    Cylinder,
    Extrude,
    Primitive,
    Revolve,
    Sphere,
    Torus,
)

UNION, DIFFERENCE, INTERSECTION = range(3)
_OPERATION_CODES = {"union": UNION, "difference": DIFFERENCE, "intersection": INTERSECTION}


class Operand(NamedTuple):
    operation: Operation
    primitive: Primitive
    transform: Floats | None = None  # (3, 4): rotates or mirrors, and translates

    def rotate(self, rotation: Floats) -> "Operand":
        """Return the operand rotated about the origin by the (3, 3) `rotation`."""
        transform = np.eye(3, 4) if self.transform is None else self.transform
        return self._replace(transform=rotation @ transform)


class Tables(NamedTuple):
    """N operands with E profile edges. A profile lies in (u, v), and w is the operand's axis."""

    operations: Ints  # (N,) UNION, DIFFERENCE or INTERSECTION
    frames: Floats  # (N, 4, 3) the unit vectors u, v and w, then the origin
    half_heights: Floats  # (N,) of an extrusion; zero for a revolution
    boxes: Floats  # (N, 2, 3) corners of a box that contains the operand
    edge_ranges: Ints  # (N, 2) start and stop index in `edges`
    edges: Floats  # (E, 8) start (u, v), end (u, v), center (u, v), radius, sweep; 0 for a line


class _Sweep(NamedTuple):
    edges: Sequence[Edge]  # counterclockwise; a revolution has none on its axis
    half_height: float
    low: Sequence[float]  # corners of its box in (u, v, w)
    high: Sequence[float]


def list_operands(program: Program) -> list[Operand]:
    """Return the base and every copy of every step of `program`, in order."""
    copies = (
        Operand(step.op, step.primitive, transform)
        for step in program.steps
        for transform in step.motions()
    )
    return [Operand("union", program.base), *copies]


def is_polyhedron(primitive: Primitive) -> bool:
    """Return whether `primitive` has only planar faces, so that its mesh is exact."""
    if isinstance(primitive, Extrude):
        return not any(edge.sweep for loop in primitive.region.loops for edge in loop)
    return isinstance(primitive, Box)


def bound_operand(operand: Operand) -> Floats:
    """Return the (2, 3) corners of a box that contains `operand`."""
    return build_tables([operand], np.zeros(3), 1.0)[1]


def build_tables(operands: Sequence[Operand], center: Floats, size: float) -> tuple[Tables, Floats]:
    """Return the tables of `operands`, and the (2, 3) corners of a box that contains the result.

    Both are translated by minus `center` and divided by `size`.
    """
    rows: list[tuple[float, ...]] = []
    sweeps, edge_ranges, frames = [], [], np.empty((len(operands), 4, 3))
    for index, (_, primitive, transform) in enumerate(operands):
        if index == 0 or primitive is not operands[index - 1].primitive:
            sweep, frame, first_row = _describe_sweep(primitive), _get_frame(primitive), len(rows)
            rows += map(_flatten_edge, sweep.edges)
        sweeps.append(sweep)
        edge_ranges.append((first_row, len(rows)))
        frames[index] = frame
        if transform is not None:
            frames[index] = frame @ transform[:, :3].T
            frames[index, 3] += transform[:, 3]
    frames[:, 3] = (frames[:, 3] - center) / size
    local_boxes = np.array([(sweep.low, sweep.high) for sweep in sweeps]) / size
    terms = local_boxes[..., None] * frames[:, None, :3]
    boxes = np.stack([terms.min(axis=1), terms.max(axis=1)], axis=1).sum(axis=2) + frames[:, 3:]
    edges = np.array(rows)
    edges[:, :7] /= size
    tables = Tables(
        np.array([_OPERATION_CODES[operand.operation] for operand in operands], np.int32),
        frames,
        np.array([sweep.half_height for sweep in sweeps]) / size,
        boxes,
        np.array(edge_ranges, np.int32),
        edges,
    )
    return tables, _combine_boxes(operands, boxes)


def _combine_boxes(operands: Sequence[Operand], boxes: Floats) -> Floats:
    low, high = boxes[0]
    for operand, box in zip(operands, boxes, strict=True):
        if operand.operation == "union":
            low, high = np.minimum(low, box[0]), np.maximum(high, box[1])
        elif operand.operation == "intersection":
            low, high = np.maximum(low, box[0]), np.minimum(high, box[1])
    return np.array([low, high])


def _flatten_edge(edge: Edge) -> tuple[float, ...]:
    start, end, center, sweep = edge
    return start.real, start.imag, end.real, end.imag, center.real, center.imag, edge.radius, sweep


def _get_frame(primitive: Primitive) -> Floats:
    axis = AXES.index(primitive.axis)
    axes = primitive.rotation().T if isinstance(primitive, Box) else np.eye(3)
    return np.vstack([axes[[*ACROSS[axis], axis]], primitive.centre])


def _describe_sweep(primitive: Primitive) -> _Sweep:
    match primitive:
        case Box(size=size):
            axis = AXES.index(primitive.axis)
            u, v, w = (size[index] / 2 for index in (*ACROSS[axis], axis))
            corners = _connect_points((-u, -v), (u, -v), (u, v), (-u, v), (-u, -v))
            return _Sweep(corners, w, (-u, -v, -w), (u, v, w))
        case Extrude(region=region, height=height):
            edges = [edge for loop in region.loops for edge in loop]
            return _Sweep(edges, height / 2, (*region.low, -height / 2), (*region.high, height / 2))
        case Revolve(region=region):
            edges = [edge for loop in region.loops for edge in loop]
            return _revolve_edges(edges, region.high[0], region.low[1], region.high[1])
        case Sphere(radius=radius):
            arc = Edge(-1j * radius, 1j * radius, 0j, math.pi)
            return _revolve_edges([arc], radius, -radius, radius)
        case Torus(radius=radius, tube_radius=tube_radius):
            start = complex(radius + tube_radius)
            circle = Edge(start, start, complex(radius), math.tau)
            return _revolve_edges([circle], start.real, -tube_radius, tube_radius)
        case Cylinder(radius=radius, height=height):
            return _describe_frustum(radius, radius, height / 2)
        case Cone(radius=radius, top_radius=top_radius, height=height):
            return _describe_frustum(radius, top_radius, height / 2)
        case _:
            assert_never(primitive)


def _describe_frustum(bottom_radius: float, top_radius: float, half_height: float) -> _Sweep:
    low, high = -half_height, half_height
    edges = _connect_points((0, low), (bottom_radius, low), (top_radius, high), (0, high))
    return _revolve_edges(edges, max(bottom_radius, top_radius), low, high)


def _connect_points(*points: tuple[float, float]) -> list[Edge]:
    return [Edge(complex(*start), complex(*end)) for start, end in pairwise(points)]


def _revolve_edges(edges: Sequence[Edge], radius: float, low: float, high: float) -> _Sweep:
    off_axis = [e for e in edges if e.sweep or max(e.start.real, e.end.real) > TINY * radius]
    return _Sweep(off_axis, 0.0, (-radius, -radius, low), (radius, radius, high))
