"""Given F/T/R: give the surface as a point cloud. Its solids are those of isometric-generation."""

import hashlib
from typing import Any

import numpy as np

from spare3d.answers import Cloud
from spare3d.sources.recipe import Recipe
from spare3d.tasks.isometric_generation import IsometricGeneration
from spare3d.tasks.poses import three_views
from spare3d.tasks.statement import ISOMETRIC, THREE_PANELS, Statement
from spare3d.tasks.task import Slot, Task, Workpiece

# Along the longest side: 34 to a px. So few values take 12 bits each in a file, and not 32.
STEPS = 4000


class PointCloudGeneration(Task):
    statement = Statement(
        name="point-cloud-generation",
        number=5,
        asks="Give the surface as a point cloud.",
        givens=THREE_PANELS,
        answer=Cloud(),
        shares=IsometricGeneration.statement.number,
    )

    def build(self, piece: Workpiece, recipe: Recipe, slot: Slot) -> dict[str, Any]:
        slot.require_legible([piece[ISOMETRIC.view]])  # to keep the same solids alone
        # Seeded by the recipe, so that the recipe alone gives the same points again.
        seed = int.from_bytes(hashlib.sha256(recipe.to_json().encode()).digest()[:16])
        points, _ = piece.solid.surface_points(slot.points, np.random.default_rng(seed))
        points = piece.frame.normalised(points)
        if slot.format > 1:
            points = np.rint(points * STEPS) / STEPS + 0.0  # which leaves no -0
        return {**three_views(piece), "points": points.astype(np.float32)}
