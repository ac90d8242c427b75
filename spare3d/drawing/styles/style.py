"""What every style provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from numbers import Real
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np

from spare3d.arrays import Bools, Bytes, Ints
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.views import SMALLEST_ASKED, whole_size
from spare3d.errors import Spare3dError


class Stroke(NamedTuple):
    """All that one pen draws. Lengths are in hundredths of a px of the page."""

    name: str  # its class in an SVG
    segments: Ints  # (N, 4)
    width: float
    colour: Literal["black", "red", "blue", "none"] = "black"


@dataclass(frozen=True)
class Style(ABC):
    weight: float = 1.0  # times the usual width of every line

    name: ClassVar[str]
    visible: ClassVar[str]  # the word for how such lines look
    hidden: ClassVar[str]
    gap: ClassVar[float] = 0  # px of the page, at which a hidden line breaks off
    smallest: ClassVar[int] = SMALLEST_ASKED  # px, at which questions can still be answered

    @abstractmethod
    def strokes(self, drawing: Drawing) -> list[Stroke]:
        """From the bottom up. One that is named for a layer must hold that layer as it is."""

    @abstractmethod
    def read(self, image: Bytes) -> tuple[Bools, Bools]:
        """The pixels of visible line, and of hidden line, in a square RGB image in this style."""

    @abstractmethod
    def is_shown_in(self, image: Bytes) -> bool:
        """Whether the image has hidden lines such as this style draws."""

    def telling(self, size: float) -> int:
        """The size, if a question in this style can be asked at it."""
        if isinstance(size, Real) and size < self.smallest:
            raise Spare3dError(
                f"at a size under {self.smallest} px, options that differ can look alike in the"
                f" {self.name} style; to train on smaller images, scale them down"
            )
        return whole_size(size)

    def warm_up(self) -> None:
        """Compile any kernels of its own now, and not in each worker."""
        nothing = np.empty((0, 4), np.int32)
        self.strokes(Drawing(nothing, nothing))

    def weighted(self, weight: float) -> Self:
        return replace(self, weight=weight)

    @property
    def legend(self) -> str:
        """What its lines mean, for a person or a model."""
        return (
            f"{self.visible.capitalize()} lines are the edges and outlines that can be seen."
            f" {self.hidden.capitalize()} lines are hidden ones, which lie behind material."
        )
