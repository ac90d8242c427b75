"""From settings to a model."""

from collections.abc import Callable

from spare3d.baselines.choice import Binary, Classification, Metric
from spare3d.baselines.clouds import AtlasNet, FoldingNet
from spare3d.baselines.formulation import Formulation
from spare3d.baselines.pix2pix import Pix2Pix
from spare3d.baselines.settings import DRAWING, Training
from spare3d.outputs.release import Release

_CHOICE: dict[str, Callable[..., Formulation]] = {
    "binary": Binary,
    "metric": Metric,
    "classification": Classification,
}
_CLOUD = {"foldingnet": FoldingNet, "atlasnet": AtlasNet}


def model_for(training: Training, release: Release) -> Formulation:
    """Untrained. It takes drawings of the training's size, and predicts at the release's."""
    size, statement = training.size or release.size, release.statement(training.task)
    panels = len(statement.givens)
    if training.formulation in _CHOICE:
        return _CHOICE[training.formulation](training, statement, size)
    if training.formulation in _CLOUD:
        return _CLOUD[training.formulation](training, panels, size, release.settings["points"])
    return Pix2Pix(panels, size, release.size, DRAWING[training.model])
