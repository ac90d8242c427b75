"""Given F/T/R with a cutting plane marked: which of four hatched sections does the plane cut?"""

from collections import Counter
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

from spare3d.answers import Choice
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.section import Plane
from spare3d.drawing.views import PAGE, THREE_VIEWS, VIEWS, View, view_name
from spare3d.errors import Rejected
from spare3d.primitives.shapes import Primitive
from spare3d.sources.recipe import Recipe
from spare3d.tasks.candidates import CutTask, Search
from spare3d.tasks.statement import THREE_PANELS, Statement
from spare3d.tasks.task import Slot, Spec, Workpiece

TILTS = (-40, -30, -20, 20, 30, 40)  # degrees; under 45, so that one standard view is the nearest
CENTRAL = 0.25  # of the solid's depth, within which the plane passes its centre
CLEARANCE = 3  # px from any surface that runs along the plane, whose side of it could be doubted
PARALLEL = 0.97  # cosine
GRAZES = "the plane grazes a face"
GRID_HEIGHTS = 100  # that are tried on a fine grid, whose faces leave few gaps so wide


class Section(CutTask):
    statement = Statement(
        name="section",
        number=7,
        asks="Which of four sections does the marked plane cut?",
        givens=THREE_PANELS,
        answer=Choice(4),
        facts={"facing": "text", "plane": "text"},
        strata={"facing": tuple(p.name for p in THREE_PANELS), "plane": ("square", "slanted")},
        prompt="In one view, the chain line with two arrows is a cutting plane, seen edge-on."
        " Drawings A to D are sections: each shows only a cut face, hatched, in its true shape."
        " They are seen along the arrows, and lie on the page as the {facing} view does. Which one"
        " is the section of this object?",
        hint="The chain line is the plane. Each option is a cut face, seen along the arrows.",
        cuts=True,
    )

    def sample(
        self, piece: Workpiece, slot: Slot, rng: Generator, rejections: Counter[str]
    ) -> Spec:
        others = [view for view in THREE_VIEWS if view != view_name(slot.strata["facing"])]
        spec = {
            **slot.strata,
            "marked_in": others[rng.integers(2)],
            "tilt": TILTS[rng.integers(len(TILTS))] if slot.strata["plane"] == "slanted" else 0,
            "height": 0.0,
        }
        depth = np.ptp(_plane(spec).heights(piece.solid.mesh.points[:, :3], piece.frame))
        for _ in range(GRID_HEIGHTS if piece.solid.cell else 1):
            spec["height"] = round(float(depth * rng.uniform(-CENTRAL, CENTRAL)), 2)
            if not _grazes(_plane(spec), piece):
                break
        else:  # cutting cannot mend a plane that grazes the solid itself
            raise Rejected(GRAZES)
        suits = partial(_is_crossed, piece, _plane(spec))
        varied = replace(slot, hard=False)  # one cutter seldom crosses the plane in two ways
        cuts = Search(self, piece, spec, varied, rng, rejections, suits).two_features()
        return spec | {"option_cuts": tuple(cuts)}

    def givens(self, candidate: Workpiece, spec: Spec) -> dict[str, Drawing]:
        plane, view = _plane(spec), spec["marked_in"]
        marked = candidate.kept((plane, view), lambda: plane.marked(candidate, view))
        return {p.name: marked if p.view == view else candidate[p.view] for p in THREE_PANELS}

    def option(self, candidate: Workpiece, spec: Spec) -> Drawing:
        plane = _plane(spec)
        return candidate.kept(plane, partial(_cut_face, plane, candidate))

    def build(self, piece: Workpiece, recipe: Recipe, slot: Slot) -> dict[str, Any]:
        return super().build(piece, recipe, slot) | {
            n: recipe.spec[n] for n in self.statement.facts
        }


def _plane(spec: Spec) -> Plane:
    return Plane(_tilted(spec["facing"], spec["marked_in"], spec["tilt"]), spec["height"])


@cache
def _tilted(facing: str, marked_in: str, tilt: int) -> View:
    """A standard view, tilted about the direction of the view that its plane is marked in."""
    axes, pivot = VIEWS[view_name(facing)].axes, VIEWS[marked_in].axes[2]
    angle, kept = np.radians(tilt), np.outer(axes @ pivot, pivot)
    return View(kept + (axes - kept) * np.cos(angle) + np.cross(pivot, axes) * np.sin(angle))


def _cut_face(plane: Plane, piece: Workpiece) -> Drawing:
    if _grazes(plane, piece):
        raise Rejected(GRAZES)
    return plane.section(piece)


def _grazes(plane: Plane, piece: Workpiece) -> bool:
    points = piece.solid.mesh.points
    along = points[np.abs(points[:, 3:] @ plane.view.axes[2]) > PARALLEL, :3]
    return bool((np.abs(plane.heights(along, piece.frame)) < CLEARANCE).any())


def _is_crossed(piece: Workpiece, plane: Plane, cutter: Primitive) -> bool:
    """Whether the plane passes well within the cutter's box."""
    reach = np.abs(plane.view.axes[2]) @ cutter.extents() / 2 * (PAGE / piece.frame.side)
    return bool(abs(plane.heights(np.array(cutter.centre), piece.frame)) < 0.7 * reach)
