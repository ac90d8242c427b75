"""A drawing."""

import io
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
import PIL.Image
import pyarrow as pa

from spare3d.answers.kind import AnswerKind, Facts, Measures, harmonic_mean
from spare3d.arrays import Bools, Bytes
from spare3d.drawing.masks import near
from spare3d.drawing.picture import Picture
from spare3d.drawing.styles import STYLES, Style, style_in
from spare3d.drawing.views import LARGEST_SIZE, PAGE, SMALLEST_ASKED
from spare3d.errors import Spare3dError
from spare3d.formatting import format_shape

REACH = 1.5  # px of the release's images, within which lines match


@dataclass(frozen=True)
class Image(AnswerKind):
    """The solid from `view`, stored as `name`."""

    name: str
    view: str
    kind: Literal["image"] = field(default="image", kw_only=True)

    suffixes = (".png",)
    handed_in = "an <id>.png"
    instructions = (
        "Only training samples have the drawing that is asked for. Submit a zip of `<id>.png`,\n"
        "each the size of the given drawings. Ranked by the F1 of visible lines at 1.5 px, then\n"
        "by that of hidden lines.\n"
    )
    worst: ClassVar[Measures] = {"visible_f1": 0.0, "hidden_f1": 0.0, "pixel_l2": 1.0}
    ranked_by = rewarded = ("visible_f1", "hidden_f1")
    shows_solid = True

    @property
    def column(self) -> str:
        return self.name

    @property
    def columns(self) -> dict[str, pa.DataType | None]:
        return {self.name: None}

    def measure(
        self, prediction: Any, truth: Any, facts: Facts, place: str, rotation: int = 0
    ) -> Measures:
        """A picture that has its lines is drawn again, at the prediction's size and style."""
        if isinstance(truth, Picture) and truth.svg():
            predicted = as_image(prediction, truth.size, place, or_another=True)
            style, size = style_in(predicted, truth.style), len(predicted)
            if size < style.smallest:  # its hidden lines could not be told
                if size != truth.size:
                    raise Spare3dError(f"{place}: {style.name} needs {style.smallest} px or more")
                style = truth.style
            reach = REACH * size / truth.size
            return drawing_metrics(
                predicted, truth.styled(style, size).pixels(), (style, style), reach
            )
        true = truth.pixels() if isinstance(truth, Picture) else np.asarray(truth)
        predicted = as_image(prediction, len(true), place)
        # A sample says how it is drawn, unless it has lost that on its way through a trainer.
        own = STYLES.get(str(facts.get("style"))) or style_in(true)
        own = own.weighted(float(facts.get("line_width", 1)))
        return drawing_metrics(predicted, true, (style_in(predicted, own), own))


def drawing_metrics(
    predicted: Bytes,
    truth: Bytes,
    styles: tuple[Style, Style] | None = None,
    reach: float = REACH,
) -> Measures:
    """For two (size, size, 3) RGB images, in the styles that they show unless those are given.

    `pixel_l2` is the mean squared error, with white as 1.
    """
    styles = styles or (style_in(predicted, own := style_in(truth)), own)
    (visible, hidden), (true_visible, true_hidden) = (
        styles[0].read(predicted),
        styles[1].read(truth),
    )
    gap = max(style.gap * style.weight for style in styles) * len(truth) / PAGE
    across_gaps = max(reach, 1 + gap / 2) if gap else reach  # wherever the dashes fall
    error = predicted.astype(np.int32) - truth
    return {
        "visible_f1": _line_f1(visible, true_visible, reach),
        "hidden_f1": _line_f1(hidden, true_hidden, across_gaps),
        "pixel_l2": float(np.mean(error * error)) / 255**2,
    }


def _line_f1(predicted: Bools, truth: Bools, reach: float) -> float:
    if not (predicted.any() and truth.any()):
        return float(predicted.any() == truth.any())
    return harmonic_mean(near(truth, reach)[predicted].mean(), near(predicted, reach)[truth].mean())


def as_image(value: Any, size: int, place: str, or_another: bool = False) -> Bytes:
    """(size, size, 3) RGB, from a PNG's bytes or from such an array. `or_another` size will do."""
    others = range(SMALLEST_ASKED, LARGEST_SIZE + 1) if or_another else range(0)
    if isinstance(value, bytes):
        return _decoded(value, size, others, place)
    image = np.asarray(value)
    size = len(image) if image.ndim and len(image) in others else size
    if image.shape != (size, size, 3) or image.dtype != np.uint8:
        actual = f"{image.dtype} of shape {format_shape(image.shape)}"
        raise Spare3dError(f"{place}: {actual}, not uint8 of shape {size} × {size} × 3")
    return image


def _decoded(content: bytes, size: int, others: range, place: str) -> Bytes:
    try:
        with PIL.Image.open(io.BytesIO(content), formats=["PNG"]) as image:
            if image.width != image.height or (image.width != size and image.width not in others):
                found = f"{image.width} × {image.height}"
                raise Spare3dError(f"{place}: the image is {found} px, not {size} × {size}")
            if image.mode == "I;16":  # Pillow would clip it
                return np.repeat(np.asarray(image)[..., None] >> 8, 3, axis=2).astype(np.uint8)
            if not image.has_transparency_data:
                return np.asarray(image.convert("RGB"))
            page = PIL.Image.new("RGBA", image.size, "white")
            return np.asarray(PIL.Image.alpha_composite(page, image.convert("RGBA")).convert("RGB"))
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        raise Spare3dError(f"{place} is not a readable PNG image") from None
