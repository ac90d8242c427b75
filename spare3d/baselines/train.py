"""Training one baseline on a release."""

from dataclasses import dataclass
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from spare3d.baselines.run import Run
from spare3d.baselines.settings import Training
from spare3d.errors import Spare3dError, missing_extra
from spare3d.generator.stream import stream
from spare3d.outputs.release import Release, as_release
from spare3d.parallel import core_count
from spare3d.paths import parse_local_path
from spare3d.sources.grammars import GRAMMARS
from spare3d.tasks import Named, task_named
from spare3d.tasks.own import is_code

RUNS = Path("runs")


@dataclass(frozen=True)
class Trained:
    """A finished run. `record` is its run.json: settings, hardware and best validation."""

    folder: Path
    record: dict[str, Any]

    @property
    def predictions(self) -> Path:
        """For the test split, as `score` reads them."""
        return self.folder / self.record["predictions"]


def train(
    release: Release | str | PathLike[str],
    task: Named,
    model: str | None = None,
    *,
    out: str | PathLike[str] | None = None,
    device: str | None = None,
    solids: str | PathLike[str] | None = None,
    cache: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Trained:
    """Train a baseline in `out`, or go on with one. The settings are those of `spare3d train`."""
    release = as_release(release)
    solids = parse_local_path(solids, "solids") if solids else None
    cache = parse_local_path(cache, "cache") if cache else None
    name = task_named(task).statement.name if is_code(task) else str(task)
    training = Training.typed(release.statement(name), model, **settings)
    from_files = bool(release.manifest["catalogue"])
    grammars = [source for source in release.sources if source in GRAMMARS]
    if training.stream and from_files and not solids:
        raise Spare3dError(f"{release.path} is made from STEP files; --stream needs --solids")
    for split in ("train", "validation", "test"):
        unread = split == "train" and training.stream and training.steps
        if not unread and not release.questions(training.task, split):
            raise Spare3dError(f"{release.path} has no {split} questions, which training needs")
    folder = (
        parse_local_path(out, "out") if out else RUNS / release.path.resolve().name / training.name
    )
    run = Run(release, training, folder)
    if record := run.finished():
        return Trained(folder, record)
    if not (find_spec("torch") and find_spec("timm")):
        raise missing_extra("training", "train")
    from spare3d.baselines.fit import fit

    cores, samples = core_count(jobs), None
    if training.stream:
        samples = stream(
            task,
            blind=training.blind,
            release=release,
            solids=[*grammars, solids] if solids and from_files else grammars,
            seed=training.seed,
            rank=0,
            world_size=1,
            cache=cache,
            jobs=cores,
            progress=progress,
        )
    return Trained(folder, fit(run, samples, device, cores, progress))
