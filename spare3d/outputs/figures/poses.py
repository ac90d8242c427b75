"""Where the eight poses are: the corners of a cage around the solid."""

import math
from collections.abc import Collection, Iterable
from itertools import combinations

import numpy as np

from spare3d.arrays import Floats
from spare3d.drawing.views import PAGE, POSES, VIEWS, View
from spare3d.outputs.figures.figure import ACCENT, INK, MUTED, Figure, badge, element, text

_SCALE = 54  # px for half a side of the cage
_SOLID = 0.26  # the block in the middle, as a share of the cage
_FACES = {"f": "#dfe5ee", "t": "#f6f8fb", "r": "#bfc9d8"}


def orbit(azimuth: float, elevation: float) -> View:
    """The view from these degrees to the right of the front view, and above it."""
    turn, rise = math.radians(azimuth), math.radians(elevation)
    toward = math.sin(turn) * math.cos(rise), -math.cos(turn) * math.cos(rise), math.sin(rise)
    return View.looking(toward, (math.cos(turn), math.sin(turn), 0.0))


def angles(view: View) -> tuple[float, float]:
    """The azimuth and elevation that `orbit` takes, for a view with Z up."""
    right, _, toward = view.axes
    return math.degrees(math.atan2(right[1], right[0])), math.degrees(math.asin(toward[2]))


_EYE = orbit(17, 15)  # from here the block leaves room for the arrows of poses 2 and 8
_CORNERS = {pose: np.sign(VIEWS[str(pose)].axes[2]) for pose in POSES}


def _on_page(point: Floats) -> Floats:
    return np.asarray(_EYE.axes[:2] @ point * _SCALE + (PAGE / 2, PAGE / 2 + 3))


def _path(points: Iterable[Floats], closed: bool = False, /, **style: object) -> str:
    steps = "L".join("{:.1f} {:.1f}".format(*_on_page(point)) for point in points)
    return element("path", d=f"M{steps}{'Z' * closed}", stroke_linejoin="round", **style)


def _cage() -> str:
    edges = []
    for a, b in combinations(POSES, 2):
        if _CORNERS[a] @ _CORNERS[b] == 1:
            behind = {"stroke_dasharray": "2 3"} if 8 in (a, b) else {}
            edges.append(_path([_CORNERS[a], _CORNERS[b]], stroke="#b4bdcb", **behind))
    return element("g", "".join(edges), fill="none", stroke_width=0.9)


def _block() -> str:
    faces, letters = [], []
    for name, shade in _FACES.items():
        right, down, out = VIEWS[name].axes * _SOLID
        corners = [out + a * right + b * down for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        faces.append(_path(corners, True, fill=shade, stroke=INK, stroke_width=1))
        x, y = _on_page(out)
        letters.append(text(name.upper(), x, y, 15 if name == "f" else 8, INK, "middle", True))
    return "".join(faces + letters)


def _draw_back_face() -> str:
    """Return the cage's back face, shaded and labeled so that its corners read as the far ones."""
    face = _path([_CORNERS[pose] for pose in (3, 4, 8, 7)], True, fill="#e6ecf5")
    x, y = _on_page(np.array([0.0, 1.0, 1.0]))
    return face + text("back", x, y - 8, 12, MUTED, "middle")


def _draw_arrow(corner: Floats) -> str:
    """Return an arrow from `corner`, a (3,) vertex of the cage, that stops short of the block."""
    (x, y), direction = _on_page(corner), _EYE.axes[:2] @ -corner
    length = min(30.0, _SCALE * float(np.hypot(*direction)) * (1 - _SOLID) - 11)
    angle = math.degrees(math.atan2(direction[1], direction[0]))
    outline = f"M0 -1H{length - 7:.1f}V-4L{length:.1f} 0L{length - 7:.1f} 4V1H0Z"
    transform = f"translate({x:.1f} {y:.1f}) rotate({angle:.1f})"
    return element("path", d=outline, fill=ACCENT, transform=transform, class_="arrow")


def poses_figure(marked: Collection[int] = POSES) -> Figure:
    """Return the diagram with an arrow at each pose in `marked`, and a caption if there is one.

    F, T and R are the faces that the three views look at.
    """
    parts = [_draw_back_face(), _cage(), _block()]
    parts += [_draw_arrow(_CORNERS[pose]) for pose in marked]
    for pose, corner in _CORNERS.items():
        x, y = _on_page(corner)
        if pose in marked:
            parts.append(badge(str(pose), x, y, 9.5 if len(marked) > 1 else 10.5, ACCENT))
        else:
            parts.append(badge(str(pose), x, y, 8.5, "#d9dee6", MUTED))
    if len(marked) == 1:
        caption = f"from {pose_words(*marked)}"
        parts.append(text(caption, PAGE / 2, PAGE - 10, 12.5, ACCENT, "middle", bold=True))
    return Figure(PAGE, PAGE, "".join(parts))


def pose_words(pose: int) -> str:
    """Such as "above, front right"."""
    x, y, z = _CORNERS[pose] > 0
    return f"{'above' if z else 'below'}, {'back' if y else 'front'} {'right' if x else 'left'}"
