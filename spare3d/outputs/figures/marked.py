"""An answer's three views over the given ones, with what differs in colour."""

from spare3d.answers.solid.grading import GradingResult
from spare3d.answers.solid.views import ViewComparison
from spare3d.arrays import Bytes
from spare3d.drawing.styles import STYLES
from spare3d.drawing.styles.style import Stroke
from spare3d.drawing.views import PAGE
from spare3d.outputs.figures.composite import Shown, tiles
from spare3d.tasks.statement import THREE_PANELS

LEGEND = (
    "In the picture, black lines match, blue ones are missing from your solid, and red ones are"
    " extra. Hidden lines are dashed."
)
_PEN = STYLES["drafting"]  # which leaves colour free


def marked_strokes(view: ViewComparison) -> list[Stroke]:
    lacking = view.missing.concatenate(view.faked)
    black = _PEN.strokes(view.given.subtract(lacking).to_drawing())
    return black + [
        stroke._replace(colour=colour)  # type: ignore[arg-type]
        for lines, colour in ((lacking, "blue"), (view.extra, "red"))
        for stroke in _PEN.weighted(1.3).strokes(lines.to_drawing())
    ]


def marked_views(verdict: GradingResult, size: int) -> Bytes:
    """One labelled RGB image, with each view at `size` px."""
    views = {Shown(p.name, p.label, p.place): verdict.views[p.view] for p in THREE_PANELS}
    return tiles({each: marked_strokes(view) for each, view in views.items()}).pixels(size / PAGE)
