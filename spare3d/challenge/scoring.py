"""`spare3d challenge score`: one submission's metrics, or a folder of submissions in order."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from spare3d.challenge.archives import is_clutter
from spare3d.challenge.dependencies import require_challenge_extra
from spare3d.errors import MissingDependencyError, Spare3dError
from spare3d.paths import parse_local_path
from spare3d.progress import progress_bar

LOWER_IS_BETTER = ("chamfer",)
LOOSE = (".png", ".npy", ".step", ".stp", ".stl")  # files that each hold one prediction
TIE_DIGITS = 10  # sums in another order must not split a tie


class Truth(Protocol):
    @property
    def ranked_by(self) -> tuple[str, ...]:
        """The metric that ranks, and then those that break its ties."""

    def score(self, submission: Path) -> dict[str, Any]: ...


def read_truth(path: Path) -> Truth:
    """The file's content tells its track."""
    require_challenge_extra()
    import h5py

    from spare3d.challenge.detection import DetectionTruth
    from spare3d.challenge.grounding import PartTruth

    if path.is_dir():
        raise Spare3dError(
            f"{path} is a folder; name one truth file, such as private/feature-detection/final.json"
        )
    _require_present(path)
    if h5py.is_hdf5(path):
        return PartTruth.read(path)
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return DetectionTruth.read(path)
    from spare3d.challenge.answers import TaskTruth  # which loads numba

    return TaskTruth.read(path)


def _require_present(path: Path) -> None:
    if not path.exists():
        raise Spare3dError(f"{path} does not exist")


def score_submission(truth: str | PathLike[str], submission: str | PathLike[str]) -> dict[str, Any]:
    """The track's metrics. A submission that is not valid raises `Spare3dError`."""
    truth, submission = parse_local_path(truth, "truth"), parse_local_path(submission, "submission")
    _require_present(submission)
    return read_truth(truth).score(submission)


def holds_submissions(truth: Path, path: Path) -> bool:
    """Whether this is a folder of submissions, and not one submission of loose files."""
    if not path.is_dir():
        return False
    names = (each.name.lower() for each in _entries(path))
    loose = any(name.endswith(LOOSE) and name[:1].isdigit() for name in names)
    return not (loose and truth.suffix.lower() == ".parquet")


def _entries(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if not is_clutter(each.name))


def rank_submissions(
    truth: str | PathLike[str], folder: str | PathLike[str], *, progress: bool = False
) -> list[dict[str, Any]]:
    """Each submission's `rank`, `submission` and metrics, the best first. Ties share a rank.

    Those that are not valid come last, with no rank and an `error`.
    """
    truth, folder = parse_local_path(truth, "truth"), parse_local_path(folder, "folder")
    judge = read_truth(truth)
    if not folder.is_dir() or not (entries := _entries(folder)):
        raise Spare3dError(f"{folder} is not a folder with submissions in it")
    scored, refused = [], []
    with progress_bar("score", len(entries), "submissions", progress) as bar:
        for entry in entries:
            row: dict[str, Any] = {"rank": None, "submission": entry.name}
            try:
                scored.append(row | judge.score(entry))
            except MissingDependencyError:
                raise
            except (Spare3dError, OSError) as error:
                refused.append(row | {"error": str(error)})
            bar.update(1)
    standing, ranks = _standing(judge.ranked_by), dict[tuple[float, ...], int]()
    scored.sort(key=standing)
    for place, row in enumerate(scored, start=1):
        row["rank"] = ranks.setdefault(standing(row), place)
    return scored + refused


def _standing(names: tuple[str, ...]) -> Callable[[dict[str, Any]], tuple[float, ...]]:
    return lambda row: tuple(
        round(row[name] or 0, TIE_DIGITS) * (1 if name in LOWER_IS_BETTER else -1) for name in names
    )
