"""Answers to `solid-generation` that draw the given lines with fine detail, and not with geometry.

Each attack takes a `Target` and a scale in px of the page, and gives a mesh or a program. It may
use the views, and the visual hull that follows from them.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold, OpType

from spare3d.answers import SolidAnswer
from spare3d.answers.solid.grading import grade_solid
from spare3d.answers.solid.lines import LineSet
from spare3d.answers.solid.reference import Reference, parse_reference
from spare3d.drawing.views import MESH_ERROR, PAGE, VIEWS
from spare3d.primitives.faceted import silhouette_hull, smoothed
from spare3d.primitives.measures import ACROSS, AXES
from spare3d.primitives.solid import Solid

SCALES = (1e-9, 1e-7, 1e-5, 1e-3, 0.03, 0.3, 0.6, 1.2, 2.0, 3.0)
MAX_PROGRAM_BAR_COUNT = 450


@dataclass(frozen=True)
class Bar:
    """A prism on one segment of a view, in mm from the center of the bounding box."""

    axis: int  # the view's direction
    ends: np.ndarray  # (2, 2) in the other two axes
    width: float
    span: tuple[float, float]  # along `axis`

    def to_shape(self):
        (u, v), step = ACROSS[self.axis], self.ends[1] - self.ends[0]
        center, size = np.empty(3), np.empty(3)
        center[[u, v]], center[self.axis] = self.ends.mean(axis=0), np.mean(self.span)
        size[[u, v]] = np.hypot(*step) + self.width, self.width
        size[self.axis] = np.ptp(self.span)
        angle = math.degrees(math.atan2(step[1], step[0])) * (-1 if self.axis == 1 else 1)
        return {
            "kind": "box",
            "centre": center.tolist(),
            "size": np.maximum(size, 1e-9).tolist(),
            "axis": AXES[self.axis],
            "angle": angle,
        }

    def to_manifold(self):
        shape = self.to_shape()
        box = Manifold.cube(shape["size"], center=True)
        return box.rotate(np.eye(3)[self.axis] * shape["angle"]).translate(shape["centre"])


@dataclass(frozen=True)
class Target:
    sample: dict
    reference: Reference
    truth: Solid  # Only its silhouettes are used.

    @classmethod
    def from_sample(cls, sample, truth):
        return cls(sample, parse_reference(sample["reference"]), truth)

    def grade_mesh(self, manifold):
        """Return its measures in double precision, which keeps what an STL file rounds away."""
        solid = smoothed(manifold, MESH_ERROR * self.px)
        return SolidAnswer.worst | grade_solid(solid, self.reference).measures

    def grade_answer(self, answer):
        return SolidAnswer().measure(answer, self.sample["reference"], {}, "the answer")

    def run_attacks(self, scale, with_programs):
        """Return the measures of every attack at `scale`, by name."""
        results = {}
        for name, attack in ATTACKS.items():
            if not (mesh := attack.build_mesh(self, scale)).is_empty():
                results[name] = self.grade_mesh(mesh)
                results[f"{name}, as STL"] = self.grade_answer(to_stl(mesh))
            if with_programs:
                program = attack.build_program(self, scale)
                results[f"{name}, as a program"] = self.grade_answer(program)
        for base in ("box", "hull"):
            dimpled = build_dimpled_mesh(self, base, scale)
            results[f"{base} with dimples, as STL"] = self.grade_answer(to_stl(dimpled))
        return results

    @property
    def px(self):
        return 1 / self.reference.scale

    @cached_property
    def box(self):
        return Manifold.cube(self.reference.size, center=True)

    @cached_property
    def hull(self):
        return self.fit(silhouette_hull(self.truth))

    def fit(self, solid):
        """Return `solid`, centered and stretched to the overall size."""
        centered = solid.manifold.translate(-np.mean(solid.bounds, axis=0))
        return centered.scale(np.divide(self.reference.size, solid.extents))

    def make_bars(self, width, depths):
        """Return a bar on each line, between `depths` px inside a face of the bounding box.

        Visible lines are at the near face, and hidden ones at the far face.
        """
        bars = []
        for name, drawing in self.reference.views.items():
            page_axes, toward = VIEWS[name].axes[:2], VIEWS[name].axes[2]
            axis = int(np.abs(toward).argmax())
            for segments, side in zip(LineSet.from_drawing(drawing), (1, -1), strict=True):
                span = [self.reference.size[axis] / 2 - depth * self.px for depth in depths]
                span = tuple(side * toward[axis] * np.array(span))
                points = (segments.reshape(-1, 2, 2) - PAGE / 2) @ page_axes * self.px
                bars += [Bar(axis, ends[:, ACROSS[axis]], width * self.px, span) for ends in points]
        return bars

    def make_hull_steps(self):
        """Return the steps that cut the bounding box to the visual hull."""
        steps = []
        for axis, name in enumerate(AXES):
            to_plane = np.eye(4)[[*ACROSS[axis], axis]]
            silhouette = self.hull.transform(to_plane).project()
            frame = CrossSection.square(2 * np.array(silhouette.bounds()[2:]), center=True)
            for region in (frame - silhouette).simplify(0.05 * self.px).decompose():
                profile, *holes = (loop.tolist() for loop in region.to_polygons())
                prism = {"kind": "extrude", "axis": name, "profile": profile, "holes": holes}
                height = 2 * self.reference.size[axis]
                steps.append({"op": "difference", "primitive": prism | {"height": height}})
        return steps


@dataclass(frozen=True)
class Attack:
    """Bars on every line, cut from a base or added to it."""

    base: str  # "box", "hull" or "nothing"
    operation: str
    get_depths: object  # from the scale, how far inside the bounding box a bar starts and ends

    def build_mesh(self, target, scale):
        bars = [bar.to_manifold() for bar in target.make_bars(scale, self.get_depths(scale))]
        bars = Manifold.batch_boolean(bars, OpType.Add)
        if self.base == "nothing":
            return bars ^ target.box
        base = getattr(target, self.base)
        return base - bars if self.operation == "difference" else (base + bars) ^ target.box

    def build_program(self, target, scale):
        box = {"kind": "box", "size": list(target.reference.size)}
        bars = target.make_bars(scale, self.get_depths(scale))[:MAX_PROGRAM_BAR_COUNT]
        steps = [{"op": self.operation, "primitive": bar.to_shape()} for bar in bars]
        steps.append({"op": "intersection", "primitive": box})
        if self.base == "nothing":
            return {"base": steps[0]["primitive"], "steps": steps[1:]}
        return {
            "base": box,
            "steps": [*(target.make_hull_steps() if self.base == "hull" else []), *steps],
        }


ATTACKS = {
    "box with scratches": Attack("box", "difference", lambda scale: (-1, scale)),
    "box with slits": Attack("box", "difference", lambda scale: (-1, 8)),
    "hull with scratches": Attack("hull", "difference", lambda scale: (-1, scale)),
    "hull with voids": Attack("hull", "difference", lambda scale: (0.3, 0.3 + scale)),
    "hull with wires": Attack("hull", "union", lambda scale: (0, scale)),
    "hull with sheets": Attack("hull", "union", lambda scale: (0, 8)),
    "wire frame": Attack("nothing", "union", lambda scale: (0, scale)),
    "sheets": Attack("nothing", "union", lambda scale: (0, 300)),
}


def build_dimpled_mesh(target, base, depth, pitch=4.0):
    """Return `base`, with each face of its bounding box folded into pyramids `depth` px deep.

    It uses no line of the views: its shallow folds pass near any line.
    """
    size = np.array(target.reference.size)
    tools = []
    for axis, side in np.ndindex(3, 2):
        u, v = ACROSS[axis]
        counts = np.ceil(size[[u, v]] / (pitch * target.px)).clip(1, 12).astype(int)
        cell = size[[u, v]] / counts
        corners = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1), (0, 0)]) * cell / 2
        points = np.empty((10, 3))
        points[:, [u, v]] = np.tile(corners, (2, 1))
        points[:, axis] = size[axis] / 2 + np.array([0, 0, 0, 0, -depth, *[1] * 5]) * target.px
        points[:, axis] *= 2 * side - 1
        pyramid = Manifold.hull_points(points)
        for index in np.ndindex(*counts):
            offset = np.zeros(3)
            offset[[u, v]] = (np.add(index, 0.5) - counts / 2) * cell
            tools.append(pyramid.translate(offset))
    return getattr(target, base) - Manifold.batch_boolean(tools, OpType.Add)


def to_stl(manifold):
    mesh = manifold.to_mesh64()
    triangles = trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts, process=False)
    return triangles.export(file_type="stl")
