"""`spare3d draw`: the views of one solid, or of each solid in a folder or an archive."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path, PurePosixPath

from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.files import write_pictures
from spare3d.drawing.picture import Picture
from spare3d.drawing.styles import PAPER, style_named
from spare3d.drawing.views import (
    PAGE,
    PAPER_VIEWS,
    VIEWS,
    view_name,
    whole_size,
)
from spare3d.errors import Rejected, Spare3dError
from spare3d.outputs.figures.projection import THIRD_ANGLE, projection_named
from spare3d.outputs.own_sheet import DETAIL, SHEET_SIZE, SHEET_STYLE, SHEET_VIEWS, sheet_of
from spare3d.outputs.printing import SUFFIXES, require_cairo
from spare3d.parallel import core_count
from spare3d.paths import parse_local_path
from spare3d.primitives.program import Program
from spare3d.progress import progress_bar
from spare3d.sources.containers import all_entries, is_archive
from spare3d.sources.library import Library
from spare3d.sources.recipe import Recipe
from spare3d.step.guard import Guard
from spare3d.step.limits import Limits

EXACT_SECONDS = 3600  # exact removal takes minutes on some ordinary parts
SHEET = "sheet"  # the stem of its files


def draw_files(
    solid: str | PathLike[str],
    out: str | PathLike[str],
    views: Iterable[str | int] | None = None,
    size: int | None = None,
    *,
    style: str | None = None,
    sheet: bool = False,
    projection: str | None = None,
    exact: bool = False,
    force: bool = False,
    cache: str | PathLike[str] | None = None,
    limits: Limits | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> dict[str, str | None]:
    """Write `<view>.png` and `.svg`; with `sheet` or a projection, `sheet.pdf`, `.png` and `.svg`.

    Returns each file's name, with why if it was skipped.
    """
    source, out = parse_local_path(solid, "solid"), parse_local_path(out, "out")
    layout = projection_named(projection or THIRD_ANGLE.name)
    if sheet := sheet or bool(projection):
        if views is not None:
            raise Spare3dError("a sheet has its own views, so --views does not apply")
        require_cairo()
    usual = (SHEET_VIEWS, SHEET_SIZE, SHEET_STYLE) if sheet else (PAPER_VIEWS, PAGE, PAPER)
    names = [view_name(view) for view in (usual[0] if views is None else views)]
    side, pen = whole_size(usual[1] if size is None else size), style_named(style or usual[2])
    if not names:
        raise Spare3dError("no view is named")
    if out.exists() and not out.is_dir():
        raise Spare3dError(f"{out} is a file; name a folder")
    library = Library(source, DETAIL if sheet else side, cache, limits, core_count(jobs))
    recipes, outcomes = _recipes(source, library, progress)
    batch = source.is_dir() or is_archive(source.name)
    folders = _folders(recipes, out) if batch else dict.fromkeys(recipes, out)
    earlier = {name: _drawings_in(folder, sheet) for name, folder in folders.items()}
    if (there := [path for paths in earlier.values() for path in paths]) and not force:
        more = f" (and {len(there) - 1} more such files)" * (len(there) > 1)
        raise Spare3dError(f"{there[0]}{more} exists; name another folder, or replace with --force")
    guard = (
        Guard(library.limits.model_copy(update={"max_seconds": EXACT_SECONDS})) if exact else None
    )
    with progress_bar("draw", len(recipes), "solids", progress and batch) as bar:

        def write(files: Iterable[str], content: bytes | None = None) -> None:
            for name in files:
                try:
                    subject = Subject(library.solid(recipe := recipes[name]))
                    drawings = drawings_of(subject, recipe, names, guard, content)
                    if sheet:
                        drawn = sheet_of(subject, recipe, drawings, stem_of(name), layout, pen)
                        drawn.save_all(folders[name] / SHEET, side)
                    else:
                        for path in earlier[name]:  # or two solids' views would be mixed
                            path.unlink()
                        pictures = {view: Picture(drawings[view], side, pen) for view in names}
                        write_pictures(pictures, folders[name])
                except Rejected as rejection:
                    outcomes[name] = rejection.reason
                bar.update(1)

        if exact and (files := [recipe.file for recipe in recipes.values() if recipe.file]):
            copies: dict[str, list[str]] = {}
            for file in files:
                copies.setdefault(file.sha256, []).append(file.name)
            library.fetch(files, lambda file, content: write(copies[file.sha256], content))
        else:
            write(recipes)
    if all(outcomes.values()):
        causes = ", ".join(sorted({str(reason) for reason in outcomes.values()}))
        raise Spare3dError(f"{source} holds no solid to draw: {causes or 'it has no STEP file'}")
    return outcomes


def drawings_of(
    subject: Subject,
    recipe: Recipe,
    views: Sequence[str],
    exact: Guard | None = None,
    content: bytes | None = None,
) -> dict[str, Drawing]:
    """By the fast engine, or by OCCT in the child `exact`, which needs the file's `content`."""
    if not exact:
        return {view: subject[view] for view in views}
    arguments = recipe, content, views, subject.frame, subject.solid.tolerance
    pieces = exact.call("spare3d.sources.exact:recipe_pieces", *arguments)
    return dict(zip(views, map(Drawing.of, pieces), strict=True))


def _recipes(
    source: Path, library: Library, progress: bool
) -> tuple[dict[str, Recipe], dict[str, str | None]]:
    if source.suffix.lower() == ".json" and source.is_file():
        return {source.name: Recipe(program=Program.read(source))}, {source.name: None}
    listed = all_entries(source)
    with progress_bar("read", len(listed), "files", progress and len(listed) > 1) as bar:
        models = library.read(listed, bar.update)
    recipes = {model.name: model.recipe for model in models if not model.skipped}
    return recipes, {model.name: model.skipped or None for model in models}


def _drawings_in(folder: Path, sheet: bool) -> list[Path]:
    stems, suffixes = ([SHEET], SUFFIXES) if sheet else (list(VIEWS), (".png", ".svg"))
    paths = (folder / f"{stem}{suffix}" for stem in stems for suffix in suffixes)
    return [path for path in paths if os.path.lexists(path)] if folder.exists() else []


def stem_of(name: str) -> str:
    path = PurePosixPath(re.sub(r"(?i)\.gz$", "", name.replace("\\", "/")))
    # `path.stem` treats leading dots differently from Python 3.14 on.
    return re.sub(r"\.[^.]*$", "", path.name).strip(".") or "solid"


def _folders(names: Iterable[str], out: Path) -> dict[str, Path]:
    """A folder for each file, from its stem alone. Stems that recur are numbered."""
    folders, taken = {}, Counter[str]()
    for name in names:
        stem = folder = stem_of(name)
        while taken[folder.casefold()]:
            taken[stem.casefold()] += 1
            folder = f"{stem}-{taken[stem.casefold()]}"
        taken[folder.casefold()] += 1
        folders[name] = out / folder
    return folders
