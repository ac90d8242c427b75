"""The fast engine: a solid and a view in, a drawing out."""

from collections.abc import Callable, Hashable
from functools import cached_property

from spare3d.arrays import Floats
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.edges import Edges, find_edges
from spare3d.drawing.outline import outline, project
from spare3d.drawing.views import PAGE, THREE_VIEWS, VIEWS, Frame, View
from spare3d.drawing.visibility import occluders, split_by_visibility
from spare3d.primitives.solid import Solid

SILHOUETTE_LIFT = 1.5  # mesh tolerances
_AROUND = ("f", "r", "back", "left")


class Subject:
    """A solid in a frame. `subject["f"]` draws a standard view, once."""

    def __init__(self, solid: Solid, frame: Frame | None = None) -> None:
        self.solid = solid
        self.frame = frame or Frame.around(solid)
        self._drawings: dict[Hashable, Drawing] = {}

    @cached_property
    def _edges(self) -> Edges:
        mesh = self.solid.mesh
        return find_edges(mesh.points, mesh.vertex, mesh.triangles, mesh.origin)

    def pieces(self, view: View) -> Floats:
        """(N, 7) edges and silhouettes: both ends in px with heights, then 1 if hidden."""
        mesh, scale = self.solid.mesh, PAGE / self.frame.side
        lift = SILHOUETTE_LIFT * self.solid.tolerance * scale
        points = project(mesh.points, view.axes, self.frame.centre, scale)
        lines = outline(points, mesh.triangles, *self._edges, lift, view.is_pictorial)
        return split_by_visibility(lines, *occluders(points, mesh.triangles))

    def draw(self, view: View) -> Drawing:
        """The drawing from any direction."""
        return Drawing.of(self.pieces(view))

    def __getitem__(self, view: str | int) -> Drawing:
        name = str(view)
        return self.kept(name, lambda: self.draw(VIEWS[name]))

    def kept(self, key: Hashable, draw: Callable[[], Drawing]) -> Drawing:
        """What `draw` gave, the first time that it was asked for under this key."""
        if key not in self._drawings:
            self._drawings[key] = draw()
        return self._drawings[key]

    def three_views(self, quarters: int = 0) -> dict[str, Drawing]:
        """F, T and R of the solid turned anticlockwise about Z, through the frame's centre."""
        quarters %= 4
        top = self["t"]
        turned = self.kept(("t", quarters), lambda: top.turned(quarters)) if quarters else top
        drawings = self[_AROUND[-quarters]], turned, self[_AROUND[1 - quarters]]
        return dict(zip(THREE_VIEWS, drawings, strict=True))
