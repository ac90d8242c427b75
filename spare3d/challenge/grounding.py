"""Scoring grounded part recognition: shapes, their (part, material) pairs, and where those lie."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from spare3d.arrays import Ints
from spare3d.challenge import hdf5
from spare3d.errors import Spare3dError, listing
from spare3d.formatting import format_shape

GROUPS = 30
LEAST_IOU = 0.5
METRICS = ("accuracy", "value", "value_all", "grounded_value", "grounded_value_all")
_LABELS = ("shape_label", "points_part_labels", "points_mat_labels")
_UNSIGNED_NONE = 255  # what a cast makes of -1 in uint8


def submission_layout(count: int, points: int) -> dict[str, tuple[int, ...]]:
    """Each dataset's shape. We write them all as int16: h5py clips -1 to 0 in an unsigned one."""
    return {
        "shape_preds": (count,),
        "part_labels": (count, points),
        "mat_labels": (count, points),
        "part_mat_pairs": (count, GROUPS, 2),
        "point_grouping": (count, points),
    }


@dataclass(frozen=True, eq=False)
class PartTruth:
    shapes: Ints  # (N,)
    parts: Ints  # (N, P)
    materials: Ints  # (N, P)
    names: dict[str, list[str]]  # of "shapes", "parts" and "materials", where the file gives them

    ranked_by = ("grounded_value_all", "grounded_value", "value_all", "value", "accuracy")
    grader_version = 1  # increment it when a submission can get different metrics than before

    @classmethod
    def read(cls, path: Path) -> Self:
        with hdf5.opened(path) as file:
            shapes, parts, materials = (_labels(file, name) for name in _LABELS)
            names = {
                key: [str(name) for name in file.attrs[key]]
                for key in ("shapes", "parts", "materials")
                if isinstance(file.attrs.get(key), np.ndarray)
            }
        if parts.ndim != 2 or materials.shape != parts.shape or shapes.size != len(parts):
            actual = listing(format_shape(labels.shape) for labels in (shapes, parts, materials))
            raise Spare3dError(
                f"{path} has labels of shapes {actual}, not N, N × points and N × points"
            )
        return cls(shapes.ravel(), parts, materials, names)

    def score(self, submission: Path) -> dict[str, Any]:
        with hdf5.opened(submission) as file:
            layout = submission_layout(*self.parts.shape)
            given = {name: hdf5.checked(file, name, shape) for name, shape in layout.items()}
        self._require_known(given, submission)
        rows = np.empty((len(self.shapes), len(METRICS)))
        rows[:, 0] = given["shape_preds"] == self.shapes
        for i, (pairs, grouping) in enumerate(
            zip(given["part_mat_pairs"], given["point_grouping"], strict=True)
        ):
            if (pairs == -1).all():
                pairs, grouping = groups_by_part(given["part_labels"][i], given["mat_labels"][i])
            elif (stray := grouping[(grouping >= GROUPS) | (grouping < -1)]).size:
                if (stray := stray[stray != _UNSIGNED_NONE]).size:
                    raise Spare3dError(
                        f"{submission}: point_grouping[{i}] holds the unknown group {stray[0]};"
                        f" groups run from 0 to {GROUPS - 1}"
                    )
                grouping = np.where(grouping < GROUPS, grouping.astype(np.int16), -1)
            value, grounded = shares(self.parts[i], self.materials[i], pairs, grouping)
            rows[i, 1:] = value, value == 1, grounded, grounded == 1
        metrics = dict(zip(METRICS, rows.mean(axis=0).tolist(), strict=True))
        return metrics | {"grader_version": self.grader_version}

    def _require_known(self, given: dict[str, Ints], path: Path) -> None:
        pairs = given["part_mat_pairs"]
        for name, labels, key in (
            ("shape_preds", given["shape_preds"], "shapes"),
            ("part_labels", given["part_labels"], "parts"),
            ("mat_labels", given["mat_labels"], "materials"),
            ("part_mat_pairs", pairs[..., 0], "parts"),
            ("part_mat_pairs", pairs[..., 1], "materials"),
        ):
            count = len(self.names[key]) if key in self.names else 2**15
            none = _UNSIGNED_NONE if labels.dtype == np.uint8 else -1
            stray = ((labels < 0) | (labels >= count)) & (labels != none)
            if stray.any():
                at = np.unravel_index(stray.argmax(), stray.shape)
                known = f"; the truth's {key} run from 0 to {count - 1}" * (key in self.names)
                raise Spare3dError(
                    f"{path}: {name}[{at[0]}] holds the unknown id {labels[at]}{known}"
                )


def _labels(file: Any, name: str) -> Ints:
    found = hdf5.dataset(file, name)
    if found.dtype.kind in "iuf" and found.size:
        labels = np.asarray(found[()])
        if labels.min() >= 0 and labels.max() < 2**15 and not (labels % 1).any():
            return labels.astype(np.int16)
    raise Spare3dError(f"{file.filename}: {name} must hold whole numbers from 0 to {2**15 - 1}")


def _keys(parts: Ints, materials: Ints) -> Ints:
    """One number for each pair, in the pairs' order. It is negative if either half is."""
    return np.asarray(parts.astype(np.int64) << 16 | materials.astype(np.int64))


def groups_by_part(parts: Ints, materials: Ints) -> tuple[Ints, Ints]:
    """(G, 2) pairs and each point's group. Of materials that tie, the lowest is taken."""
    found, grouping = np.unique(parts, return_inverse=True)
    materials = np.where(materials < 0, _UNSIGNED_NONE, materials).astype(np.int64)
    width = int(materials.max()) + 1
    votes = np.bincount(grouping * width + materials, minlength=len(found) * width)
    return np.column_stack([found, votes.reshape(-1, width).argmax(axis=1)]), grouping


def shares(parts: Ints, materials: Ints, pairs: Ints, grouping: Ints) -> tuple[float, float]:
    """The share of one shape's true pairs that some group names, and that one also overlaps.

    `grouping` gives each point's row of the (G, 2) `pairs`, or -1.
    """
    true, owner = np.unique(_keys(parts, materials), return_inverse=True)
    cells = (grouping.astype(np.int64) + 1) * len(true) + owner
    table = np.bincount(cells, minlength=(len(pairs) + 1) * len(true)).reshape(-1, len(true))
    common, sizes = table[1:], table[1:].sum(axis=1, keepdims=True)
    named = (_keys(pairs[:, 0], pairs[:, 1])[:, None] == true) & (sizes > 0)
    overlaps = common >= LEAST_IOU * (sizes + table.sum(axis=0) - common)
    return float(named.any(axis=0).mean()), float((named & overlaps).any(axis=0).mean())
