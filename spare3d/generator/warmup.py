"""Compiling the kernels once, before any worker starts, so that each worker only loads them."""

import logging
from collections import Counter
from collections.abc import Iterable

from spare3d.compiled import kernel_folder
from spare3d.generator.asking import Asker, attempts
from spare3d.generator.plan import Place
from spare3d.generator.settings import Settings
from spare3d.outputs.release.rows import row_of
from spare3d.sources.grammars import CSG
from spare3d.tasks import PAPER_TASKS

log = logging.getLogger(__name__)


def warm_up(grammars: Iterable[str] = ()) -> None:
    """Those of the drawing engine, and of each of these sources."""
    folder, tasks = kernel_folder(), PAPER_TASKS[:1]
    for name in dict.fromkeys([CSG, *grammars]):
        if folder is None or (marker := folder / f"warm-{name.rpartition(':')[2]}").exists():
            continue
        if name == CSG:
            log.info("compiling the drawing kernels, once; this takes about 15 seconds")
        place = Place(Settings(solids=(name,)), tasks[0].statement, "train", 0, None)
        [question], _ = next(attempts(place, Asker(tasks), None, Counter()))
        row_of(question)
        marker.touch()
