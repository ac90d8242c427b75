"""What the training loop asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from numpy.typing import NDArray
from torch import Tensor, nn

# "drawings" is (B, D, INKS, S, S) bytes, in the task's order, so the given panels come first. As
# the task has them: "answer" (B), "asked" (B), "poses" (B, options), "points" (B, N, 3), and
# "truth", the last drawing at the release's size.
Tensors = dict[str, Tensor]
Output = NDArray[Any]


class Formulation(nn.Module, ABC):
    """A network with its loss, its measure and the form of its predictions."""

    measure: ClassVar[str]  # what `measured` gives
    lower_is_better: ClassVar[bool] = False
    predictions: ClassVar[str] = "predictions"  # the file or folder that `write` makes
    learning_rate = 1e-3
    momentum = 0.9

    @abstractmethod
    def loss(self, batch: Tensors) -> Tensor: ...

    @abstractmethod
    def predict(self, batch: Tensors) -> Tensor:
        """One prediction a question, from what a solver is given."""

    @abstractmethod
    def measured(self, batch: Tensors) -> Tensor:
        """(B): how good each prediction is. The best checkpoint has the best mean."""

    @abstractmethod
    def write(self, path: Path, predictions: Iterable[tuple[str, Output]]) -> None:
        """Each id's prediction, as `spare3d score` reads them."""
