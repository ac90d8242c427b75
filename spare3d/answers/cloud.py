"""Points on the solid's surface."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from tokenize import TokenError
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa

from spare3d.answers.kind import AnswerKind, Facts, Measures, harmonic_mean
from spare3d.arrays import Floats
from spare3d.errors import Spare3dError
from spare3d.formatting import format_shape
from spare3d.parallel import core_count

POINT_REACH = 0.02  # of the solid's longest side; two samples of one surface mostly lie this near
MOST_POINTS = 1_000_000
LARGEST_COORDINATE = 1e12  # so that no distance overflows
MOST_THREADS = 8  # each query starts its own, so a large node must not start one a core


@dataclass(frozen=True)
class Cloud(AnswerKind):
    """(N, 3), centred on the frame and divided by the solid's longest side."""

    kind: Literal["cloud"] = field(default="cloud", kw_only=True)

    suffixes = (".npy", ".npz")
    handed_in = "an <id>.npy, or an array in an .npz"
    instructions = (
        "Training samples have `points.npy`. Submit a zip of `<id>.npy`, each N × 3, or one\n"
        "`.npz` by id. Ranked by F-score, then by Chamfer distance.\n"
    )
    # No answer within the unit cube does worse.
    worst: ClassVar[Measures] = {"chamfer": 2 * math.sqrt(3), "f_score": 0.0}
    ranked_by, rewarded = ("f_score", "chamfer"), ("f_score",)
    shows_solid = True

    @property
    def column(self) -> str:
        return "points"

    @property
    def columns(self) -> dict[str, pa.DataType | None]:
        return {"points": pa.list_(pa.list_(pa.float32(), 3))}

    def measure(
        self, prediction: Any, truth: Any, facts: Facts, place: str, rotation: int = 0
    ) -> Measures:
        return cloud_metrics(as_cloud(prediction, place), np.asarray(truth))


def cloud_metrics(predicted: Floats, truth: Floats) -> Measures:
    """For (N, 3) and (M, 3) points. `chamfer` adds the mean nearest distances, one each way."""
    astray, missed = _nearest(predicted, truth)
    return {
        "chamfer": float(astray.mean() + missed.mean()),
        "f_score": harmonic_mean((astray <= POINT_REACH).mean(), (missed <= POINT_REACH).mean()),
    }


def _nearest(first: Floats, second: Floats) -> Iterator[Floats]:
    """The distance from each point of the first to the second, and then the reverse."""
    from scipy.spatial import KDTree  # which would delay every command

    trees, copies = [], []
    for points in (first, second):
        # A tree cannot split copies of one point, so a collapsed cloud would take quadratic time.
        whole = np.ascontiguousarray(points, np.float64).view("V24")
        distinct, which = np.unique(whole.ravel(), return_inverse=True)
        places = distinct.view(np.float64).reshape(-1, 3)
        trees.append(KDTree(places, leafsize=48, balanced_tree=False, compact_nodes=False))
        copies.append(which)
    for own, other, which in zip(trees, trees[::-1], copies, strict=True):
        order = own.indices  # neighbours in turn, which walk the other tree alike
        found, _ = other.query(own.data[order], workers=min(core_count(None), MOST_THREADS))
        yield found[np.argsort(order)[which]]


def as_cloud(value: Any, place: str) -> Floats:
    """(N, 3) points, from an .npy file's bytes or from an array."""
    try:
        stored = isinstance(value, bytes)
        cloud = np.lib.format.read_array(io.BytesIO(value)) if stored else np.asarray(value)
    except (ValueError, OverflowError, MemoryError, SyntaxError, TypeError, TokenError):
        raise Spare3dError(f"{place} is not a readable array of numbers") from None
    if cloud.dtype.kind not in "fiu":
        raise Spare3dError(f"{place} holds {cloud.dtype}, not real numbers")
    if cloud.ndim != 2 or cloud.shape[1] != 3 or not 1 <= len(cloud) <= MOST_POINTS:
        wanted = f"N × 3 with N from 1 to {MOST_POINTS:,}"
        raise Spare3dError(f"{place}: the shape is {format_shape(cloud.shape)}, not {wanted}")
    points = cloud.astype(np.float64)
    if not (sound := (np.abs(points) < LARGEST_COORDINATE).all(axis=1)).all():
        raise Spare3dError(f"{place}: point {np.argmin(sound)} is NaN, infinite or vast")
    return points
