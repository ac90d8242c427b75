"""Small programs, and questions about them, for the tests of `solid-generation`."""

import numpy as np

import spare3d
from spare3d.answers.solid import views
from spare3d.drawing.cross_sections import LineClass, find_segments_of_class

TASK = "solid-generation"


def make_box(low, high):
    center, size = np.add(low, high) / 2, np.subtract(high, low)
    return {"kind": "box", "centre": center.tolist(), "size": size.tolist()}


def make_program(base, *cuts, add=()):
    steps = [("union", shape) for shape in add] + [("difference", shape) for shape in cuts]
    return {"base": base, "steps": [{"op": op, "primitive": shape} for op, shape in steps]}


def make_prism(axis, profile, start, stop):
    center = [(start + stop) / 2 * (axis == name) for name in "xyz"]
    return {
        "kind": "extrude",
        "axis": axis,
        "profile": profile,
        "height": stop - start,
        "centre": center,
    }


def make_cylinder(radius, bottom, top, x=0, y=0):
    center = [x, y, (bottom + top) / 2]
    return {"kind": "cylinder", "radius": radius, "height": top - bottom, "centre": center}


def ask_question(solid):
    return spare3d.ask(solid, TASK, form="prompt")[0]


def get_measures(sample, answer):
    return spare3d.feedback(sample, answer, size=32).measures


def treat_every_line_as_real(monkeypatch):
    def classify(mesh, segments, line_class):
        flags = find_segments_of_class(mesh, segments, line_class)
        return flags | (line_class in (LineClass.REAL_EDGE, LineClass.PLANAR_WEDGE))

    monkeypatch.setattr(views, "find_segments_of_class", classify)


CUBE = make_box((0, 0, 0), (100, 100, 100))
HOLE = make_cylinder(10, 10, 20, x=60, y=30)
BRACKET = make_program(
    make_box((0, 0, 0), (100, 60, 20)), HOLE, add=[make_box((0, 0, 0), (20, 60, 70))]
)
