"""The exact bounding box of B-rep shapes.

OCCT's `AddOptimal` on whole faces costs over half as much as meshing them. Here it measures only
edges, and the triangulation seeds a local search on each doubly curved face near the box.
"""

from typing import Any

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepClass import BRepClass_FaceClassifier
from OCP.GeomAbs import GeomAbs_Cone, GeomAbs_Cylinder, GeomAbs_Plane, GeomAbs_SurfaceOfExtrusion
from OCP.gp import gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_OUT
from OCP.TopExp import TopExp
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS
from OCP.TopTools import TopTools_IndexedMapOfShape

from spare3d.arrays import Floats
from spare3d.step.bodies import Shape, compound, parts

# A ruled face reaches no farther than its edges.
_RULED = (GeomAbs_Plane, GeomAbs_Cylinder, GeomAbs_Cone, GeomAbs_SurfaceOfExtrusion)
_SIGNS = np.array([[-1.0], [1.0]])  # of the low corner and the high one
MAX_SEED_COUNT = 8  # for one face and one direction
MAX_ITERATION_COUNT = 12
MIN_SLOPE = 1e-6  # radians between the normal and the axis, at which a search has converged


def measure_shape_bounds(shapes: list[Shape], mesh_bounds: Floats, margin: float) -> Floats:
    """Return the (2, 3) low and high corners of `shapes`, which must be triangulated.

    `mesh_bounds` are the (2, 3) corners of their mesh, and `margin` exceeds its error.
    """
    threshold, edges, curved_faces = _SIGNS * mesh_bounds - margin, TopTools_IndexedMapOfShape(), []
    for face in map(TopoDS.Face, parts(compound(shapes), TopAbs_FACE)):
        if BRep_Tool.Triangulation_s(face, TopLoc_Location()) is None:
            continue
        BRepBndLib.Add_s(face, face_box := Bnd_Box(), True)
        if not face_box.IsVoid() and (_get_reaches(face_box) > threshold).any():
            TopExp.MapShapes_s(face, TopAbs_EDGE, edges)
            if BRepAdaptor_Surface(face, False).GetType() not in _RULED:
                curved_faces.append(face)
    box = Bnd_Box()
    for index in range(1, edges.Extent() + 1):
        edge = TopoDS.Edge(edges.FindKey(index))
        if BRep_Tool.Degenerated_s(edge):  # an apex or a pole
            box.Add(BRep_Tool.Pnt_s(TopExp.FirstVertex_s(edge)))
        else:
            BRepBndLib.AddOptimal_s(edge, box, False, False)
    for face in curved_faces:
        _add_face_extremes(face, threshold, box)
    return np.asarray(_SIGNS * _get_reaches(box))


def _get_reaches(box: Any) -> Floats:
    """Return (2, 3) minus the low corner of `box`, and its high corner."""
    return np.asarray(_SIGNS * np.reshape(box.Get(), (2, 3)))


def _add_face_extremes(face: Shape, threshold: Floats, box: Any) -> None:
    """Add to `box` the stationary points of `face` near nodes that reach past `threshold`."""
    surface, location = BRepAdaptor_Surface(face), TopLoc_Location()
    triangulation = BRep_Tool.Triangulation_s(face, location)
    transform, numbers = location.Transformation(), range(1, triangulation.NbNodes() + 1)
    nodes = np.array([triangulation.Node(i).Transformed(transform).Coord() for i in numbers])
    for side, axis in np.ndindex(2, 3):
        reaches = _SIGNS[side] * nodes[:, axis]
        seeds = np.argsort(-reaches, kind="stable")[:MAX_SEED_COUNT]
        for seed in seeds[reaches[seeds] > threshold[side, axis]].tolist():
            u, v = _solve_stationary(surface, axis + 1, *triangulation.UVNode(seed + 1).Coord())
            point = surface.Value(u, v)
            if box.IsOut(point):
                state = BRepClass_FaceClassifier(face, gp_Pnt2d(u, v), 1e-9).State()
                if state != TopAbs_OUT:
                    box.Add(point)


def _solve_stationary(surface: Any, coordinate: int, u: float, v: float) -> tuple[float, float]:
    """Return the parameters near (u, v) at which `coordinate` (1 to 3) is stationary.

    Newton's method stays within the face's parameter range, and stops at its border.
    """
    point, vectors = gp_Pnt(), [gp_Vec() for _ in range(5)]
    low_u, high_u = surface.FirstUParameter(), surface.LastUParameter()
    low_v, high_v = surface.FirstVParameter(), surface.LastVParameter()
    for _ in range(MAX_ITERATION_COUNT):
        surface.D2(u, v, point, *vectors)
        du, dv, duu, dvv, duv = (vector.Coord(coordinate) for vector in vectors)
        slope_u, slope_v = (MIN_SLOPE * vector.Magnitude() for vector in vectors[:2])
        if abs(du) <= slope_u and abs(dv) <= slope_v:
            break
        # The Hessian is singular along a ridge, such as the top of a torus.
        step = np.linalg.lstsq([[duu, duv], [duv, dvv]], [du, dv], rcond=1e-9)[0].tolist()
        previous = u, v
        u, v = min(max(u - step[0], low_u), high_u), min(max(v - step[1], low_v), high_v)
        if (u, v) == previous:
            break
    return u, v
