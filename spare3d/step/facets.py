"""OCCT's triangles for some bodies, as one closed manifold with true normals."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from manifold3d import Manifold, OpType
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepLib import BRepLib_ToolTriangulatedShape
from OCP.BRepLProp import BRepLProp_SLProps
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_FACE, TopAbs_REVERSED
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS

from spare3d.arrays import Floats, Ints, Vector
from spare3d.errors import Rejected
from spare3d.primitives.manifolds import to_manifold
from spare3d.primitives.mesh import FIRST_SURFACE, Mesh
from spare3d.primitives.solid import NOMINAL_SIZE
from spare3d.step.bodies import Shape, compound, is_free_form, parts, rough_box
from spare3d.step.mending import mended, welded
from spare3d.step.surfaces import surfaces_of

ANGLE = 1.4  # radians a facet may span; only features of a px or two are held by this
DEFLECTION = 1.5  # tolerances; OCCT keeps to about half of what it is asked for


class Method(NamedTuple):
    fineness: float
    most_triangles: int
    refinement: float = 1.0  # how much finer than usual
    mend: bool = False
    numbered: bool = True  # whether each surface gets its own `Mesh.origin`


class Faceted(NamedTuple):
    """Bodies that have been moved by minus `centre`, and then scaled to the nominal size."""

    union: Manifold
    bodies: list[Manifold]
    centre: Vector
    scale: float


class _Face(NamedTuple):
    shape: Shape
    facets: Any
    points: Floats  # (P, 6)
    triangles: Ints


class _Soup(NamedTuple):
    """One body's faces, not yet joined."""

    faces: list[_Face]
    starts: Ints  # each face's first point, and last the count of points
    points: Floats
    triangles: Ints


def faceted(shapes: list[Shape], method: Method) -> Faceted:
    """Raises `manifold3d.ManifoldError` unless each shape's mesh closes."""
    whole, (fineness, most_triangles, refinement, *_) = compound(shapes), method
    size = np.ptp(rough_box(whole), axis=0).max()
    for _ in range(2):
        BRepTools.Clean_s(whole)
        BRepMesh_IncrementalMesh(
            whole, DEFLECTION * fineness * size / refinement, False, ANGLE / refinement**0.5
        )
        soups = list(_soups(shapes, most_triangles))
        positions = np.concatenate([soup.points[:, :3] for soup in soups])
        low, high = positions.min(axis=0), positions.max(axis=0)
        size, assumed = (high - low).max(), size
        if size > 0.8 * assumed:
            break
    centre, scale, first, bodies = (low + high) / 2, NOMINAL_SIZE / size, FIRST_SURFACE, []
    for soup in soups:
        soup.points[:, :3] = (soup.points[:, :3] - centre) * scale
        mesh = welded(soup.points, soup.triangles)
        mesh = mended(mesh, fineness * NOMINAL_SIZE) if method.mend else mesh
        if method.numbered:
            mesh = mesh._replace(origin=first + _surfaces(mesh, soup, float(scale)))
            first += len(soup.faces)
        bodies.append(to_manifold(mesh))
    union = Manifold.batch_boolean(bodies, OpType.Add)
    if union.volume() <= 0:
        raise Rejected("encloses no volume")
    x, y, z = centre.tolist()
    return Faceted(union, bodies, (x, y, z), float(scale))


def _surfaces(mesh: Mesh, soup: _Soup, scale: float) -> Ints:
    """(T,) each triangle's surface."""
    owner = np.repeat(np.arange(len(soup.faces)), np.diff(soup.starts))

    @cache
    def gauge(face: int) -> tuple[Any, bool]:
        surface = BRepAdaptor_Surface(soup.faces[face].shape, False)
        return BRepLProp_SLProps(surface, 2, 1e-9), is_free_form(surface)

    def curvature(point: int) -> tuple[float | None, bool]:
        face = int(owner[point])
        local, free_form = gauge(face)
        local.SetParameters(*soup.faces[face].facets.UVNode(point - soup.starts[face] + 1).Coord())
        if not local.IsCurvatureDefined():
            return None, free_form
        outward = mesh.points[point, 3:] @ local.Normal().Coord() > 0
        return local.MeanCurvature() / (scale if outward else -scale), free_form

    return surfaces_of(mesh, owner, curvature)[owner[mesh.triangles[:, 0]]]


def _soups(shapes: list[Shape], most_triangles: int) -> Iterator[_Soup]:
    for shape in shapes:
        faces = []
        for each in parts(shape, TopAbs_FACE):
            if face := _meshed(TopoDS.Face(each), most_triangles):
                faces.append(face)
                most_triangles -= len(face.triangles)
        if not faces:
            raise Rejected("a body cannot be meshed")
        starts = np.cumsum([0, *(len(face.points) for face in faces)])
        triangles = [face.triangles + start for face, start in zip(faces, starts, strict=False)]
        points = np.concatenate([face.points for face in faces])
        yield _Soup(faces, starts, points, np.concatenate(triangles))


def _meshed(face: Shape, most_triangles: int) -> _Face | None:
    location = TopLoc_Location()
    facets = BRep_Tool.Triangulation_s(face, location)
    if facets is None or not facets.NbTriangles():
        return None
    if facets.NbTriangles() > most_triangles:
        raise Rejected("over the triangle limit")
    BRepLib_ToolTriangulatedShape.ComputeNormals_s(face, facets)
    node, normal, triangle = facets.Node, facets.Normal, facets.Triangle
    points = np.array([node(i).Coord() + normal(i).Coord() for i in range(1, facets.NbNodes() + 1)])
    triangles = np.array([triangle(i).Get() for i in range(1, facets.NbTriangles() + 1)]) - 1
    reverse = face.Orientation() == TopAbs_REVERSED
    if reverse:
        points[:, 3:] *= -1
    if not location.IsIdentity():
        placement = location.Transformation()
        matrix = np.array([[placement.Value(i, j) for j in (1, 2, 3, 4)] for i in (1, 2, 3)])
        points[:, :3] = points[:, :3] @ matrix[:, :3].T + matrix[:, 3]
        points[:, 3:] = points[:, 3:] @ matrix[:, :3].T / abs(placement.ScaleFactor())
        reverse ^= placement.IsNegative()
    return _Face(face, facets, points, triangles[:, ::-1] if reverse else triangles)
