"""A drawing in a style and at a size, whether fresh or read from a release."""

from functools import cached_property

from spare3d.arrays import Bytes
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.raster import decode_png, pixels, png
from spare3d.drawing.styles import PAPER, Style, style_named
from spare3d.drawing.svg import read_svg, svg
from spare3d.drawing.views import whole_size


class Picture:
    """One drawing. Each form of it is made when first asked for. A notebook shows it."""

    def __init__(self, lines: Drawing, size: int, style: Style = PAPER) -> None:
        self.lines, self.size, self.style = lines, size, style

    def styled(self, style: Style | str | None = None, size: int | None = None) -> "Picture":
        """The same lines in that style and at that size. None leaves either as it is."""
        style = self.style if style is None else style_named(style)
        size = self.size if size is None else whole_size(size)
        is_same = (style, size) == (self.style, self.size)
        return self if is_same else Picture(self.lines, size, style)

    def pixels(self) -> Bytes:
        """(size, size, 3) RGB."""
        return pixels(self.lines, self.size, self.style)

    def png(self) -> bytes:
        return self._png

    def svg(self) -> str:
        return self._svg

    @cached_property
    def _png(self) -> bytes:
        return png(self.lines, self.size, self.style)

    @cached_property
    def _svg(self) -> str:
        return svg(self.lines, self.size, self.style)

    _repr_png_ = png


class StoredPicture(Picture):
    def __init__(self, image: bytes, text: str, style: Style = PAPER) -> None:
        self._png, self._svg = image, text
        self.size, self.style = int.from_bytes(image[16:20]), style

    @cached_property
    def lines(self) -> Drawing:  # type: ignore[override]
        return read_svg(self._svg)

    def pixels(self) -> Bytes:
        return decode_png(self._png)
