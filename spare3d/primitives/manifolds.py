"""Meshes into manifold3d, which does every boolean, and out of it again."""

import os
import sys
from typing import Literal

import numpy as np
from manifold3d import Manifold, Mesh64

from spare3d.primitives.mesh import Mesh

Operation = Literal["union", "difference", "intersection"]
_OPERATORS = {
    "union": Manifold.__add__,
    "difference": Manifold.__sub__,
    "intersection": Manifold.__xor__,
}
# Tells manifold3d that the extra channels are normals, to be turned and flipped with the faces.
_HAS_NORMALS = np.array([2], np.uint8)
_ANY_SOURCE = np.zeros(1, np.uint32)  # its process-wide mesh counter must not order our output


def _keep_to_one_thread() -> None:
    """manifold3d's spare threads only spin on meshes like ours, and take cores from other workers.

    It has no setting for them, but counts the cores that it may use once, at its first boolean.
    """
    if sys.platform == "linux":
        cores = os.sched_getaffinity(os.getpid())
        os.sched_setaffinity(os.getpid(), [sorted(cores)[os.getpid() % len(cores)]])
        try:
            (Manifold.cube() - Manifold.tetrahedron()).num_tri()
        finally:
            os.sched_setaffinity(os.getpid(), cores)


_keep_to_one_thread()


def to_manifold(mesh: Mesh) -> Manifold:
    """Raises `manifold3d.ManifoldError` unless the mesh is closed."""
    # Merging a point with itself is allowed, and cheaper than finding the ones that need it.
    return Manifold(
        Mesh64(
            mesh.points,
            mesh.triangles.astype(np.uint64),
            merge_from_vert=np.arange(len(mesh.vertex), dtype=np.uint64),
            merge_to_vert=mesh.vertex.astype(np.uint64),
            run_original_id=_ANY_SOURCE,
            run_flags=_HAS_NORMALS,
            face_id=mesh.origin.astype(np.uint64),
        )
    )


def to_mesh(manifold: Manifold) -> Mesh:
    raw = manifold.to_mesh64()
    points = np.array(raw.vert_properties).reshape(-1, 6)
    vertex = np.arange(len(points), dtype=np.int32)
    vertex[raw.merge_from_vert] = raw.merge_to_vert
    return Mesh(points, vertex, raw.tri_verts.astype(np.int32), raw.face_id.astype(np.int32))


def done(manifold: Manifold) -> Manifold:
    """manifold3d otherwise merges a boolean with later ones, and divides the faces differently."""
    manifold.num_tri()
    return manifold


def boolean(operation: Operation, first: Manifold, second: Manifold) -> Manifold:
    return done(_OPERATORS[operation](first, second))
