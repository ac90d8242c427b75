"""What is wrong with a solid, so that a model can try again."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from spare3d.answers import SolidAnswer
from spare3d.answers.kind import Measures
from spare3d.answers.solid.words import in_words
from spare3d.arrays import Bytes
from spare3d.drawing.views import PAGE, whole_size
from spare3d.errors import Rejected, Spare3dError
from spare3d.evaluation.score.reward import kind_and_truth
from spare3d.outputs.figures.marked import LEGEND, marked_views


class Feedback(NamedTuple):
    measures: Measures  # solved, reward, line_f1, iou and invalid
    text: str  # it tells nothing that the given views do not
    image: Bytes | None = None  # RGB; an invalid answer has none
    legend: str = ""  # what the image's colours mean


def feedback(sample: Mapping[str, Any], answer: Any, size: int = PAGE) -> Feedback:
    """The lines that each view lacks or has too many of, for a sample of `solid-generation`."""
    (kind, truth), size = kind_and_truth(sample), whole_size(size)
    if not isinstance(kind, SolidAnswer):
        raise Spare3dError(f"only a solid gets feedback, and {sample['task']} asks for none")
    try:
        verdict = kind.verdict(answer, truth)
    except Rejected as rejection:
        return Feedback(kind.invalid(rejection), f"Invalid: {rejection.reason}.")
    measures = kind.worst | verdict.measures
    return Feedback(measures, in_words(verdict), marked_views(verdict, size), LEGEND)
