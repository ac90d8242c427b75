"""A solid that a user hands over in Python, and its drawings in memory."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from os import PathLike
from typing import TYPE_CHECKING, Any

from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.picture import Picture
from spare3d.drawing.styles import PAPER, style_named
from spare3d.drawing.views import (
    PAGE,
    PAPER_VIEWS,
    view_name,
    whole_size,
)
from spare3d.errors import Rejected, Spare3dError
from spare3d.outputs.figures.projection import THIRD_ANGLE, projection_named
from spare3d.outputs.own_sheet import DETAIL, SHEET_STYLE, SHEET_VIEWS, Sheet, sheet_of
from spare3d.outputs.pictures import EXACT_SECONDS, drawings_of, stem_of
from spare3d.paths import parse_local_path
from spare3d.primitives.program import Program
from spare3d.sources.archives import unpacked
from spare3d.sources.library import Library
from spare3d.sources.recipe import Recipe
from spare3d.step.guard import Guard
from spare3d.step.limits import Limits

if TYPE_CHECKING:
    import cadquery as cq

type OwnSolid = (
    str | PathLike[str] | Program | Mapping[str, Any] | cq.Workplane | cq.Shape | cq.Assembly
)


def draw(
    solid: OwnSolid,
    views: Iterable[str | int] = PAPER_VIEWS,
    size: int = PAGE,
    *,
    style: str = PAPER.name,
    exact: bool = False,
    cache: str | PathLike[str] | None = None,
    limits: Limits | None = None,
) -> dict[str, Picture]:
    """Each view of a STEP file, a CSG program or a cadquery or pythonocc shape, by its name."""
    typed = views.replace(",", " ").split() if isinstance(views, str) else views
    names = {str(view): view_name(view) for view in typed}
    size, pen = whole_size(size), style_named(style)
    *_, lines = _drawn(solid, [*names.values()], Library(None, size, cache, limits), exact)
    return {name: Picture(lines[view], size, pen) for name, view in names.items()}


def draw_sheet(
    solid: OwnSolid,
    projection: str = THIRD_ANGLE.name,
    *,
    title: str | None = None,
    style: str = SHEET_STYLE,
    exact: bool = False,
    cache: str | PathLike[str] | None = None,
    limits: Limits | None = None,
) -> Sheet:
    """Such a solid on a sheet of A4, with its overall dimensions. A file's stem is the title."""
    layout, pen = projection_named(projection), style_named(style)
    if title is None:
        title = stem_of(str(solid)) if isinstance(solid, str | PathLike) else ""
    drawn = _drawn(solid, SHEET_VIEWS, Library(None, DETAIL, cache, limits), exact)
    with _refusing():
        return sheet_of(*drawn, str(title), layout, pen)


def _drawn(
    solid: OwnSolid, views: Sequence[str], library: Library, exact: bool
) -> tuple[Subject, Recipe, dict[str, Drawing]]:
    recipe, content = recipe_of(solid, library)
    limits = library.limits.model_copy(update={"max_seconds": EXACT_SECONDS})
    with closing(Guard(limits)) as guard, _refusing():
        subject = Subject(library.solid(recipe))
        lines = drawings_of(subject, recipe, views, guard if exact else None, content)
    return subject, recipe, lines


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Rejected as rejection:
        raise Spare3dError(f"the solid cannot be drawn: {rejection.reason}") from None


def recipe_of(solid: OwnSolid, library: Library) -> tuple[Recipe, bytes | None]:
    """A recipe that `library` can now build, and the solid's STEP if it has any."""
    if isinstance(solid, Program | Mapping):
        return Recipe(program=solid if isinstance(solid, Program) else Program.of(**solid)), None
    if isinstance(solid, str | PathLike):
        path = parse_local_path(solid, "solid").expanduser()
        if not path.is_file():
            raise Spare3dError(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
        if path.suffix.lower() == ".json":
            return Recipe(program=Program.read(path)), None
        if path.stat().st_size > library.limits.most_bytes:
            raise Spare3dError(f"{path} is over the limit of {library.limits.max_file_mb:g} MB")
        try:
            name, content = path.name, unpacked(path.read_bytes(), library.limits.most_bytes)
        except Rejected as rejection:
            raise Spare3dError(f"{path.name} holds no solid to draw: {rejection.reason}") from None
    else:
        name, content = "the shape", _step_of(solid)
    with closing(Guard(library.limits)) as guard:
        model = library.model(name, content, guard)
    if model.skipped:
        raise Spare3dError(f"{name} holds no solid to draw: {model.skipped}")
    return Recipe(file=model.source), content


def _step_of(solid: object) -> bytes:
    from spare3d.step.occt import require_occt

    require_occt()
    import cadquery as cq

    from spare3d.step.brep import step_bytes

    if type(solid).__module__ == "OCC.Core.TopoDS":
        solid = _from_pythonocc(solid)
    if isinstance(solid, cq.Workplane):
        try:
            solid = solid.findSolid()  # its own objects may be faces or edges that were selected
        except ValueError:
            raise Spare3dError("the cadquery object holds no solid") from None
    if isinstance(solid, cq.Assembly):
        solid = solid.toCompound()
    if not isinstance(solid, cq.Shape):
        raise Spare3dError(
            f"give a STEP path, a CSG program, or a cadquery or pythonocc-core shape,"
            f" not {type(solid).__name__}"
        )
    return step_bytes(solid)


def _from_pythonocc(shape: Any) -> "cq.Shape":
    """The two bindings share no objects, but both know OCCT's own file format."""
    import cadquery as cq
    from OCC.Core.BRepTools import breptools

    if not hasattr(shape, "IsNull") or shape.IsNull():
        raise Spare3dError("the pythonocc-core shape is empty")
    return cq.Shape.importBrep(io.BytesIO(breptools.WriteToString(shape).encode()))
