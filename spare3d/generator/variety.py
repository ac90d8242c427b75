"""How each sample of a stream looks: that follows from its seed and index, and moves no line."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Self

from spare3d.drawing.styles import Style, style_named
from spare3d.errors import Spare3dError
from spare3d.generator.plan import LOOK, random_stream
from spare3d.generator.settings import Settings
from spare3d.outputs.figures.projection import Projection, projection_named
from spare3d.tasks import listed

Names = str | Sequence[str]
Widths = float | tuple[float, float]
# Wider lines could cover a difference, and thinner ones fade at 200 px.
THINNEST, THICKEST = 0.8, 1.25


@dataclass(frozen=True)
class Variety:
    seed: int
    styles: tuple[Style, ...]
    widths: tuple[float, float]
    projections: tuple[Projection | None, ...]

    @classmethod
    def of(
        cls, settings: Settings, style: Names | None, line_width: Widths, projection: Names | None
    ) -> Self:
        """Each is one, or several to choose from; widths are a range."""
        span = tuple(line_width) if isinstance(line_width, list | tuple) else (line_width,) * 2
        are_numbers = len(span) == 2 and all(isinstance(each, Real) for each in span)
        if not (are_numbers and THINNEST <= span[0] <= span[1] <= THICKEST):
            raise Spare3dError(
                f"line_width must be a number or (low, high), from {THINNEST} to {THICKEST},"
                f" not {line_width!r}"
            )
        styles = tuple(
            style_named(str(each)) for each in listed(settings.style if style is None else style)
        )
        if not styles:
            raise Spare3dError("name at least one style")
        for each in styles:
            each.telling(settings.size)
            each.warm_up()
        projections = tuple(projection_named(str(each)) for each in listed(projection or ()))
        return cls(settings.seed, styles, (float(span[0]), float(span[1])), projections or (None,))

    def look(self, index: int) -> tuple[Style, Projection | None]:
        if len(self.styles) == len(self.projections) == len({*self.widths}) == 1:
            return self.styles[0].weighted(self.widths[0]), self.projections[0]
        style, width, projection = random_stream(self.seed, LOOK, index).random(3).tolist()
        low, high = self.widths
        return (
            self.styles[int(style * len(self.styles))].weighted(low + width * (high - low)),
            self.projections[int(projection * len(self.projections))],
        )
