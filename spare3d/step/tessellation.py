"""From a STEP file to one closed mesh, by the cheapest way that gives a sound one.

`draft` is all that most files need. `tessellate` goes on from it, for those that it leaves unsure.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from manifold3d import Manifold, ManifoldError
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS

from spare3d.errors import Rejected
from spare3d.primitives.contact import neighbours
from spare3d.primitives.manifolds import to_mesh
from spare3d.primitives.mesh import Mesh
from spare3d.primitives.solid import NOMINAL_SIZE
from spare3d.step.bodies import Shape, compound, fingerprint, fused, is_free_form, parts
from spare3d.step.bounds import measure_shape_bounds
from spare3d.step.facets import Faceted, Method, faceted
from spare3d.step.mending import straying_area
from spare3d.step.reading import read_bodies
from spare3d.step.text import TOO_MANY_FACES

MOST_STRAYING = 2e-4  # surface far off its facets, as a share of the longest side squared
# OCCT may take a fifth of a second for each free-form face that it fuses. Past this many the
# bodies' meshes are joined instead, which can leave lines where two curved faces touch.
MOST_FREE_FORM = 40
BOUNDS_MARGIN = 8  # mesh tolerances by which a face may reach past its triangles
BOUNDS_DECIMALS = 9
OPEN = "surface does not close"


class Trial(NamedTuple):
    """One way's mesh of a file."""

    mesh: Mesh
    faceted: Faceted
    straying: float
    bodies: list[Shape]
    shapes: list[Shape]  # that were meshed: the bodies, or their union

    @property
    def facts(self) -> dict[str, Any]:
        return {
            "centre": self.faceted.centre,
            "scale": self.faceted.scale,
            "bodies": len(self.bodies),
            "fingerprint": fingerprint(self.bodies),
        }


def trial(bodies: list[Shape], shapes: list[Shape], method: Method) -> Trial | None:
    """The mesh of `shapes`, which are the bodies or their union, unless it is open."""
    try:
        found = faceted(shapes, method)
    except ManifoldError:
        return None
    mesh = to_mesh(found.union)
    straying = straying_area(mesh, method.fineness * NOMINAL_SIZE) / NOMINAL_SIZE**2
    return Trial(mesh, found, straying, bodies, shapes)


def _collect_facts(result: Trial, fineness: float) -> dict[str, Any]:
    """Return the facts of `result`, with the B-rep's bounds in the mesh's coordinates."""
    center, scale = result.faceted.centre, result.faceted.scale
    positions = result.mesh.points[:, :3] / scale + center
    mesh_bounds = np.array([positions.min(axis=0), positions.max(axis=0)])
    margin = BOUNDS_MARGIN * fineness * NOMINAL_SIZE / scale
    bounds = (measure_shape_bounds(result.shapes, mesh_bounds, margin) - center) * scale
    return result.facts | {"bounds": bounds.round(BOUNDS_DECIMALS).tolist()}


def draft(
    content: bytes, fineness: float, most_triangles: int, most_faces: int | None = None
) -> tuple[Mesh | None, dict[str, Any], bool]:
    """A mesh if a quick reading closes, its facts, and whether `tessellate` would give the same."""
    bodies = _quickly_read(content)
    if most_faces and sum(1 for body in bodies for _ in parts(body, TopAbs_FACE)) > most_faces:
        raise Rejected(TOO_MANY_FACES)
    first, fuses = _first(content, Method(fineness, most_triangles))
    if first is None:
        return None, {}, False
    is_final = first.straying <= MOST_STRAYING and not fuses
    return first.mesh, _collect_facts(first, fineness), is_final


def tessellate(content: bytes, fineness: float, most_triangles: int) -> tuple[Mesh, dict[str, Any]]:
    """A file's mesh, centred and scaled to the nominal size, and how, with its fingerprint."""
    method = Method(fineness, most_triangles)
    first, fuses = _first(content, method)
    bodies = first.bodies if first and not fuses else read_bodies(content)
    best = first or _best(_refinements(bodies, bodies, method))
    if best is None:
        raise Rejected(OPEN)
    if fuses or (best is not first and _needs_fusing(best, fineness)):
        union = _best(_refinements(bodies, fused(bodies), method))
        # OCCT's booleans can fail silently.
        if union and _volume_agrees(union, best, fineness):
            return union.mesh, _collect_facts(union, fineness)
    if best is first and first.straying > MOST_STRAYING:
        best = _best([first, trial(first.bodies, first.bodies, method._replace(refinement=3.0))])
    assert best
    return best.mesh, _collect_facts(best, fineness)


_quickly_read = lru_cache(1)(lambda content: read_bodies(content, thorough=False))


@lru_cache(1)
def _first(content: bytes, method: Method) -> tuple[Trial | None, bool]:
    bodies = _quickly_read(content)
    first = trial(bodies, bodies, method)
    return first, bool(first and _needs_fusing(first, method.fineness))


def _refinements(
    bodies: list[Shape], shapes: list[Shape], method: Method
) -> Iterator[Trial | None]:
    yield (usual := trial(bodies, shapes, method))
    yield (finer := trial(bodies, shapes, method._replace(refinement=3.0)))
    if not (usual or finer):
        yield trial(bodies, shapes, method._replace(mend=True))


def _best(trials: Iterable[Trial | None]) -> Trial | None:
    """The first that is true to the surface, or else the truest."""
    closed = []
    for each in filter(None, trials):
        closed.append(each)
        if each.straying <= MOST_STRAYING:
            break
    return min(closed, key=lambda each: each.straying, default=None)


def _volume_agrees(a: Trial, b: Trial, fineness: float) -> bool:
    slack = b.faceted.union.surface_area() * fineness * NOMINAL_SIZE
    return bool(abs(a.faceted.union.volume() - b.faceted.union.volume()) <= slack)


def _needs_fusing(found: Trial, fineness: float) -> bool:
    """Whether some bodies touch, and OCCT can make them one in reasonable time."""
    if not _touch(found.faceted.bodies, fineness * NOMINAL_SIZE):
        return False
    faces = map(TopoDS.Face, parts(compound(found.bodies), TopAbs_FACE))
    return sum(is_free_form(BRepAdaptor_Surface(face, False)) for face in faces) <= MOST_FREE_FORM


def _touch(bodies: list[Manifold], gap: float) -> bool:
    return any(bodies[i].min_gap(bodies[j], gap) < gap for i, j in neighbours(bodies, gap))
