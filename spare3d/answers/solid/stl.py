"""Reading an STL file as a closed mesh. Its faults raise `Rejected`, with the reason."""

import re
from collections.abc import Iterator

import numpy as np
from manifold3d import Manifold, ManifoldError
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from spare3d.arrays import Floats, Ints
from spare3d.errors import Rejected, Spare3dError
from spare3d.primitives.budget import Budget
from spare3d.primitives.manifolds import to_manifold
from spare3d.primitives.mesh import Mesh
from spare3d.step.mending import mended, welded

HEADER_BYTES = 84  # of a binary file; the last four count its facets
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
_VERTEX = re.compile(rb"^[ \t]*+vertex\s++(\S++)\s++(\S++)\s++(\S++)", re.I | re.M)


def parse_stl(content: bytes) -> Floats:
    """Return the (T, 3, 3) corners of a binary or ASCII file, ignoring any bytes after them."""
    facet_count = int.from_bytes(content[HEADER_BYTES - 4 : HEADER_BYTES], "little")
    # Four bytes of text give a count that no file within the size limit holds.
    if facet_count and HEADER_BYTES + facet_count * _FACET.itemsize <= len(content):
        facets = np.frombuffer(content, _FACET, facet_count, HEADER_BYTES)
        with np.errstate(invalid="ignore"):
            return facets["corners"].astype(float)
    try:
        vertices = _VERTEX.findall(content.replace(b"\r", b"\n"))
        corners = np.array([list(map(float, vertex)) for vertex in vertices]).reshape(-1, 3, 3)
    except ValueError:
        raise Rejected("the STL file has a facet without three numeric vertices") from None
    if not len(corners):
        raise Rejected("the file is neither STEP nor STL, or is truncated, or has no triangle")
    return corners


def build_manifold(corners: Floats, tolerance: float) -> Manifold:
    """Join (T, 3, 3) triangles into a solid, repairing what leaves no doubt about its surface.

    That is a repeated or reversed facet, and a crack up to a few times `tolerance` wide.
    """
    points = np.pad(corners.reshape(-1, 3), ((0, 0), (0, 3)))
    mesh = welded(points, np.arange(len(points)).reshape(-1, 3))
    triangles = mesh.vertex[mesh.triangles]
    if not len(triangles):
        raise Rejected("the STL file encloses no volume")
    try:
        return to_manifold(mesh._replace(triangles=triangles))
    except ManifoldError:
        triangles = _orient_triangles(_remove_repeated_triangles(triangles))
    try:
        mesh = welded(mesh.points, triangles)  # A reversed facet may have hidden the outside.
        return to_manifold(mended(mesh, tolerance))
    except ManifoldError:
        raise Rejected("the STL file's surface is not closed") from None


def _index_edges(triangles: Ints) -> tuple[Ints, Ints]:
    """Return (T, 3) undirected edge ids, and (T, 3) directions: 1 if ascending, or else -1."""
    starts, ends = triangles.astype(np.int64), np.roll(triangles, -1, axis=1).astype(np.int64)
    keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    return np.unique(keys, return_inverse=True)[1].reshape(-1, 3), np.sign(ends - starts)


def _remove_repeated_triangles(triangles: Ints) -> Ints:
    """Remove copies of a triangle, in either orientation.

    Bodies that touch have coincident triangles too, but their edges are balanced.
    """
    edge_ids, directions = _index_edges(triangles)
    surplus = np.bincount(edge_ids.ravel(), directions.ravel())
    is_unbalanced = (surplus[edge_ids] != 0).any(axis=1)
    _, first_indices = np.unique(np.sort(triangles, axis=1), axis=0, return_index=True)
    is_kept = ~is_unbalanced
    is_kept[first_indices] = True
    return np.ascontiguousarray(triangles[is_kept])


def _orient_triangles(triangles: Ints) -> Ints:
    """Reverse the triangles that disagree with most of their connected surface."""
    count = len(triangles)
    edge_ids, directions = (array.ravel() for array in _index_edges(triangles))
    half_edges = np.flatnonzero(np.bincount(edge_ids)[edge_ids] == 2)
    first, second = half_edges[np.argsort(edge_ids[half_edges])].reshape(-1, 2).T
    # Node t is triangle t as it is, and node count + t is its reverse. Links join those that agree.
    neighbors = second // 3 + count * (directions[first] == directions[second])
    sources = np.concatenate([first // 3, first // 3 + count])
    targets = np.concatenate([neighbors, (neighbors + count) % (2 * count)])
    labels = _label_components(sources, targets, 2 * count)
    votes = np.bincount(labels[:count], minlength=2 * count)
    kept_labels, reversed_labels = labels[:count], labels[count:]
    margin = votes[reversed_labels] - votes[kept_labels]
    is_reversed = (margin > 0) | ((margin == 0) & (reversed_labels < kept_labels))
    return np.where(is_reversed[:, None], triangles[:, ::-1], triangles)


def _label_components(sources: Ints, targets: Ints, node_count: int) -> Ints:
    """Return each node's connected component, in the graph with those (E,) undirected edges."""
    graph = coo_array((np.ones(len(sources), bool), (sources, targets)), (node_count, node_count))
    labels: Ints = connected_components(graph, directed=False)[1]
    return labels


def fuse_bodies(manifold: Manifold) -> Manifold:
    """Unite bodies that touch or overlap, as in a STEP file, unless that is too costly."""
    bodies = list(_split_shells(manifold))
    if len(bodies) < 2 or any(body.volume() <= 0 for body in bodies):  # Such a shell is a void.
        return manifold
    try:
        return Budget().merged("union", bodies)
    except Spare3dError:
        return manifold


def _split_shells(manifold: Manifold) -> Iterator[Manifold]:
    """Yield each closed surface. `Manifold.decompose` takes time quadratic in their number."""
    raw_mesh = manifold.to_mesh64()
    points, triangles = np.array(raw_mesh.vert_properties), raw_mesh.tri_verts.astype(np.int32)
    labels = _label_components(triangles[:, :2].ravel(), triangles[:, 1:].ravel(), len(points))
    triangle_labels = labels[triangles[:, 0]]
    order = np.argsort(triangle_labels, kind="stable")
    for shell in np.split(triangles[order], np.flatnonzero(np.diff(triangle_labels[order])) + 1):
        vertices, indices = np.unique(shell, return_inverse=True)
        vertex_ids, face_ids = np.arange(len(vertices)), np.zeros(len(shell), np.int32)
        yield to_manifold(Mesh(points[vertices], vertex_ids, indices.reshape(-1, 3), face_ids))
