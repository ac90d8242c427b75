"""Exporting a release. A format is one module and one line in `FORMATS`."""

import copy
import logging
from os import PathLike
from pathlib import Path

from spare3d.claims import new_folder
from spare3d.errors import Spare3dError, unknown
from spare3d.files import require_vacant
from spare3d.outputs.exports import (
    chat,
    croissant,
    folders,
    inspect_ai,
    lmms_eval,
    verl,
    views,
    vlmevalkit,
    webdataset,
)
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.figures.projection import projection_named
from spare3d.outputs.prompts import Manner, model_size, require_blind
from spare3d.outputs.release import Release, as_release
from spare3d.parallel import run_all, workers_for
from spare3d.paths import parse_local_path
from spare3d.progress import progress_bar

log = logging.getLogger(__name__)

COPIES_A_BUILD = 20  # questions that are copied in about the time that it takes to build one
FORMATS: dict[str, Format] = {
    "folders": folders.FORMAT,
    "views": views.FORMAT,
    "webdataset": webdataset.FORMAT,
    "croissant": croissant.FORMAT,
    "vlmevalkit": vlmevalkit.FORMAT,
    "lmms-eval": lmms_eval.FORMAT,
    "inspect": inspect_ai.FORMAT,
    "verl": verl.FORMAT,
    "chat": chat.FORMAT,
}


def export(
    release: Release | str | PathLike[str],
    out: str | PathLike[str],
    format: str,
    *,
    task: str | None = None,
    split: str | None = None,
    style: str | None = None,
    size: int | None = None,
    composite: bool = False,
    projection: str | None = None,
    rotations: bool = False,
    blind: bool = False,
    cadquery: bool = False,
    step: bool = False,
    solids: str | PathLike[str] | None = None,
    cache: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Path:
    """Write the release to the new folder `out`, which appears only once it is whole.

    Drawings are in the release's style and size unless told otherwise; but a format for language
    models has a size that suits them. A projection makes each composite a sheet.
    """
    out = parse_local_path(out, "out")
    release, name = as_release(release), format.strip().lower().replace("_", "-")
    if name not in FORMATS:
        raise unknown("format", format, FORMATS)
    chosen = FORMATS[name]
    if step and not chosen.takes_step:
        raise Spare3dError(f"the {name} format holds no solids, so --step does not apply")
    layout = projection_named(projection) if projection else None
    manner = Manner(composite or bool(layout), blind, cadquery, layout)
    for flag, wanted in {"projection": layout, "rotations": rotations, **manner._asdict()}.items():
        if wanted and not chosen.prompts:
            raise Spare3dError(f"the {name} format holds no prompts, so --{flag} does not apply")
    require_vacant(out)
    if size is None and chosen.prompts:
        size = model_size(release.size)
    release = _part_of(release.styled(style, size), task, split, chosen)
    release.style.warm_up()
    for each in release.tasks if blind else ():
        require_blind(release.statement(each))
    rebuilds = step or chosen.needs_solids
    library = release.prepared_library(solids, cache) if rebuilds else release.library()
    with new_folder(out) as folder:
        (spool := folder.with_name("solids")).mkdir()
        target = Target(
            folder,
            release.style,
            release.size,
            library,
            spool if step else None,
            manner,
            rotations,
        )
        if step:
            sources = (recipe.file for recipe in release.recipes() if recipe.file)
            library.fetch(
                sources, lambda file, content: Path(spool, file.sha256).write_bytes(content)
            )
        results = []
        if not (rebuilds or manner.composite or release.is_restyled):
            jobs = workers_for(len(release.questions()) // COPIES_A_BUILD, jobs)
        with progress_bar("export", len(release.questions()), "questions", progress) as bar:
            written = run_all(chosen.write_file, [(file, target) for file in release.files], jobs)
            for file, result in zip(release.files, written, strict=True):
                results.append(result)
                bar.update(file.rows)
        if chosen.finish:
            chosen.finish(release, target, results)
    return out


def _part_of(release: Release, task: str | None, split: str | None, chosen: Format) -> Release:
    """The release as if it held only what is to be exported."""
    part, files = copy.copy(release), release.questions(task, split).files
    part.files = [file for file in files if isinstance(file.statement.answer, chosen.holds)]
    if not files:
        raise Spare3dError(f"{release.path} has no {split} questions")
    if left_out := " and ".join(dict.fromkeys(f.task for f in files if f.task not in part.tasks)):
        if not part.files:
            raise Spare3dError(
                f"this format has no place for the answers, so it cannot hold {left_out}"
            )
        log.info("leaving out %s, since this format has no place for the answers", left_out)
    return part
