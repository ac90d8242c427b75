"""The exact engine: OCCT's own hidden-line removal. It is the paper's method, and our judge."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepLib import BRepLib
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt
from OCP.HLRAlgo import HLRAlgo_Projector
from OCP.HLRBRep import HLRBRep_Algo, HLRBRep_HLRToShape
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopoDS import TopoDS

from spare3d.arrays import Floats
from spare3d.drawing.views import PAGE, Frame, View
from spare3d.primitives.mesh import CREASE_COSINE
from spare3d.step.bodies import Shape, parts

ANGLE = 0.7  # radians that one segment of a curve may span


def mark_smooth_edges(shape: Shape) -> None:
    """OCCT draws any edge not marked smooth, even one that a boolean left in a flat face."""
    BRepLib.EncodeRegularity_s(shape, float(np.arccos(CREASE_COSINE)))


def exact_pieces(
    shape: Shape, view: View, frame: Frame, tolerance: float, tangents: bool = False
) -> Floats:
    """(N, 7) pieces as `Drawing.of` takes them. Curves are divided to within `tolerance`."""
    right, _, toward = view.axes.tolist()
    removal = HLRBRep_Algo()
    removal.Add(shape)
    removal.Projector(
        HLRAlgo_Projector(gp_Ax2(gp_Pnt(*frame.centre), gp_Dir(*toward), gp_Dir(*right)))
    )
    removal.Update()
    removal.Hide()
    lines = HLRBRep_HLRToShape(removal)
    groups = (
        (lines.VCompound(), 0.0),
        (lines.OutLineVCompound(), 0.0),
        (lines.HCompound(), 1.0),
        (lines.OutLineHCompound(), 1.0),
        *([(lines.Rg1LineVCompound(), 0.0)] if tangents and view.is_pictorial else []),
    )
    rows = [
        (*start, *end, hidden)
        for edges, hidden in groups
        for curve in _curves(edges, tolerance)
        for start, end in pairwise(curve)
    ]
    pieces = np.array(rows, dtype=float).reshape(-1, 7)
    pieces[:, :6] = pieces[:, :6] * np.tile((1, -1, 1), 2) * (PAGE / frame.side) + PAGE / 2
    return pieces


def _curves(edges: Shape, tolerance: float) -> Iterator[list[tuple[float, float, float]]]:
    if edges.IsNull():
        return
    for edge in parts(edges, TopAbs_EDGE):
        points = GCPnts_TangentialDeflection(BRepAdaptor_Curve(TopoDS.Edge(edge)), ANGLE, tolerance)
        yield [points.Value(i + 1).Coord() for i in range(points.NbPoints())]
