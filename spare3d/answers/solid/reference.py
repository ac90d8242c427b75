"""All that the grader knows of the truth. It travels as text, so grading needs no file or mesh."""

import base64
import io
import math
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spare3d.answers.kind import Measures
from spare3d.answers.solid.sizes import SizeRequirement, count_decimal_places
from spare3d.arrays import Bits, Floats, Ints, Vector
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.views import FRAME_RATIO, PAGE, THREE_VIEWS
from spare3d.errors import Spare3dError
from spare3d.primitives.occupancy import CELLS

VERSION_PREFIX = "2:"  # Version 1 has none, and base64 has no colon.
MAX_DECOMPRESSED_BYTES = 1 << 26
HULL_REWARD, MAX_UNSOLVED_REWARD = 0.15, 0.9
# Past either, the visual hull nearly is the solid.
TRIVIAL_CLOSENESS, TRIVIAL_IOU = 0.95, 0.985


class BaselineScores(NamedTuple):
    """What answers that take no reasoning reach."""

    box_f1: float = 0.0  # the line F1 of the bounding box
    hull_f1: float = 0.0  # and of the visual hull: the three silhouettes, intersected
    hull_iou: float = 1.0


class Reference(NamedTuple):
    size: Vector  # of the mesh's bounding box, in mm
    size_requirement: SizeRequirement
    fill: float  # the fraction of that box that the solid takes
    inside: Bits  # its `occupancy` of that box
    views: dict[str, Drawing]  # the given ones
    seams: dict[str, Drawing]  # those of their lines that an answer need not have
    baselines: BaselineScores = BaselineScores()

    @property
    def scale(self) -> float:
        """px of the page for each mm."""
        return PAGE / (FRAME_RATIO * max(self.size))

    @property
    def decimal_places(self) -> int:
        return count_decimal_places(self.size)

    def format_length(self, length: float) -> str:
        return f"{round(length, self.decimal_places) + 0.0:.10g}"

    def compute_closeness(self, line_f1: float, iou: float) -> float:
        """Return how far an answer has come from the bounding box to the truth, from 0 to 1."""
        line_gain = _compute_gain(line_f1, self.baselines.box_f1)
        return math.sqrt(line_gain * _compute_gain(iou, self.fill))

    @property
    def hull_closeness(self) -> float:
        return self.compute_closeness(self.baselines.hull_f1, self.baselines.hull_iou)

    @property
    def is_trivial(self) -> bool:
        return self.hull_closeness > TRIVIAL_CLOSENESS or self.baselines.hull_iou > TRIVIAL_IOU

    def compute_measures(
        self, line_f1: float, iou: float, tolerant_iou: float, solved: bool
    ) -> Measures:
        """Return an answer's measures. The reward rises slowly until the visual hull is passed.

        A thin wall that is slightly off has a low `iou`. So the reward moves from it to
        `tolerant_iou` as the lines surpass the hull's, which leaves the baselines as they are.
        """
        forgiveness = _compute_gain(line_f1, self.baselines.hull_f1) ** 2
        closeness = self.compute_closeness(line_f1, iou + forgiveness * (tolerant_iou - iou))
        reward = MAX_UNSOLVED_REWARD * closeness
        if MAX_UNSOLVED_REWARD * self.hull_closeness > HULL_REWARD and not self.is_trivial:
            knots = [0, self.hull_closeness, 1], [0, HULL_REWARD, MAX_UNSOLVED_REWARD]
            reward = float(np.interp(closeness, *knots))
        reward = 1.0 if solved else reward
        return {"solved": float(solved), "reward": reward, "line_f1": line_f1, "iou": iou}

    def serialize(self) -> str:
        drawings = (*self.views.values(), *self.seams.values())
        layers = [layer for drawing in drawings for layer in (drawing.visible, drawing.hidden)]
        arrays = (
            np.array([*self.size, self.fill, *self.baselines], "<f8"),
            np.array(self.size_requirement, "<f8"),
            self.inside.astype("<u8"),
            np.array([len(layer) for layer in layers], "<u4"),
            np.concatenate(layers).astype("<i2"),
        )
        compressed = zlib.compress(b"".join(array.tobytes() for array in arrays))
        return VERSION_PREFIX + base64.b64encode(compressed).decode()


def _compute_gain(value: float, baseline: float) -> float:
    """Return the fraction of the way from `baseline` to 1 that `value` has come."""
    if baseline > 1 - 1e-6:
        return value
    return min(max(round((value - baseline) / (1 - baseline), 6), 0.0), 1.0)


def is_current_version(text: str) -> bool:
    """Return whether the serialized reference `text` is of the version that builds now write."""
    return text.startswith(VERSION_PREFIX)


@lru_cache(maxsize=256)  # A trainer grades many replies to one question.
def parse_reference(text: str) -> Reference:
    """Parse what `Reference.serialize` wrote, or a reference of version 1.

    Version 1 has no size requirement, and holds unused lines where version 2 holds the seams.
    """
    try:
        compressed = base64.b64decode(text.removeprefix(VERSION_PREFIX))
        stream = io.BytesIO(zlib.decompressobj().decompress(compressed, MAX_DECOMPRESSED_BYTES))
        numbers: Floats = np.frombuffer(stream.read(7 * 8), "<f8")
        x, y, z, fill, *baselines = numbers.tolist()
        if is_current_version(text):
            sizes = np.frombuffer(stream.read(9 * 8), "<f8").reshape(3, 3)
            size_requirement = SizeRequirement(*map(tuple, sizes.tolist()))
        else:
            size_requirement = SizeRequirement.from_mesh_size((x, y, z))
        inside = np.frombuffer(stream.read(8 * CELLS**2), "<u8")
        counts: Ints = np.frombuffer(stream.read(12 * 4), "<u4")
        segments = np.frombuffer(stream.read(), "<i2").astype(np.int32).reshape(counts.sum(), 4)
        layers = np.split(segments, counts.cumsum()[:-1])
        drawings = list(map(Drawing, layers[::2], layers[1::2]))
        views = dict(zip(THREE_VIEWS, drawings[:3], strict=True))
        seams = dict(zip(THREE_VIEWS, drawings[3:], strict=True))
    except (ValueError, TypeError, OverflowError, zlib.error):
        raise Spare3dError("the question's reference is damaged") from None
    seams = {
        name: drawing
        for name, drawing in seams.items()
        if is_current_version(text) and len(drawing.visible) + len(drawing.hidden)
    }
    return Reference(
        (x, y, z), size_requirement, fill, inside, views, seams, BaselineScores(*baselines)
    )
