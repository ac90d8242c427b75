"""Programs, cuts and turns as exact shapes, through cadquery, and shapes as STEP."""

import io
import re

import cadquery as cq
import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common, BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.gp import gp_Trsf
from OCP.Message import Message
from OCP.OSD import OSD_ThreadPool
from OCP.STEPControl import STEPControl_AsIs, STEPControl_Writer
from OCP.TopTools import TopTools_ListOfShape

from spare3d.arrays import Floats, Vector
from spare3d.errors import Rejected
from spare3d.primitives.manifolds import Operation
from spare3d.primitives.program import Program, Step
from spare3d.primitives.shapes import Primitive
from spare3d.step.bodies import compound, fused
from spare3d.step.reading import read_bodies

OSD_ThreadPool.DefaultPool_s(1)  # OCCT's threads hang in child processes
Message.DefaultMessenger_s().ChangePrinters().Clear()  # or the STEP writer reports on stdout

_BOOLEANS = {
    "union": BRepAlgoAPI_Fuse,
    "difference": BRepAlgoAPI_Cut,
    "intersection": BRepAlgoAPI_Common,
}


def primitive_shape(primitive: Primitive) -> cq.Shape:
    shape: cq.Shape = primitive.workplane(cq).val()
    return shape


def combined(shape: cq.Shape, operation: Operation, primitive: Primitive) -> cq.Shape:
    return _boolean(shape, operation, [primitive_shape(primitive)])


def program_shape(program: Program) -> cq.Shape:
    shape = primitive_shape(program.base)
    for operation, run in program.stages():
        tools = [tool for i in run for tool in _copies(program.steps[i])]
        # OCCT takes several tools as their union, which is wrong for an intersection.
        for batch in [[tool] for tool in tools] if operation == "intersection" else [tools]:
            shape = _boolean(shape, operation, batch)
    return shape


def _copies(step: Step) -> list[cq.Shape]:
    shape = primitive_shape(step.primitive)
    return [shape if motion is None else transformed(shape, motion) for motion in step.motions()]


def _boolean(shape: cq.Shape, operation: Operation, tools: list[cq.Shape]) -> cq.Shape:
    boolean = _BOOLEANS[operation]()
    boolean.SetArguments(_listed([shape]))
    boolean.SetTools(_listed(tools))
    boolean.Build()
    if not boolean.IsDone():
        raise Rejected("OCCT's boolean failed")
    return cq.Shape.cast(boolean.Shape())


def _listed(shapes: list[cq.Shape]) -> TopTools_ListOfShape:
    listed = TopTools_ListOfShape()
    for shape in shapes:
        listed.Append(shape.wrapped)
    return listed


def transformed(shape: cq.Shape, matrix: Floats) -> cq.Shape:
    """Under a (3, 4) matrix that turns, mirrors, scales evenly and moves."""
    placement = gp_Trsf()
    placement.SetValues(*matrix.ravel().tolist())
    return cq.Shape.cast(BRepBuilderAPI_Transform(shape.wrapped, placement, True).Shape())


def file_shape(content: bytes, centre: Vector, scale: float) -> cq.Shape:
    """The union of a STEP file's bodies, moved by minus `centre` and then scaled."""
    shape = cq.Shape.cast(compound(fused(read_bodies(content))))
    return transformed(shape, scale * np.column_stack([np.eye(3), np.negative(centre)]))


def step_bytes(shape: cq.Shape) -> bytes:
    """The shape as a STEP file that holds neither the time nor a count of earlier files."""
    writer, stream = STEPControl_Writer(), io.BytesIO()
    writer.Transfer(shape.wrapped, STEPControl_AsIs)
    writer.WriteStream(stream)
    text = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]{8}", b"1970-01-01T00:00:00", stream.getvalue(), count=1)
    return re.sub(rb"Open CASCADE STEP translator [\d.]+ [\d.]+", b"solid", text)
