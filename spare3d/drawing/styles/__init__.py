"""How lines are rendered. A style is one module and one line in `STYLES`."""

from spare3d.arrays import Bytes
from spare3d.drawing.styles.drafting import Drafting
from spare3d.drawing.styles.paper import Paper
from spare3d.drawing.styles.style import Style
from spare3d.errors import unknown

PAPER = Paper()
STYLES: dict[str, Style] = {style.name: style for style in (PAPER, Drafting())}

__all__ = ["PAPER", "STYLES", "Style", "look", "style_in", "style_named"]


def style_in(image: Bytes, usual: Style = PAPER) -> Style:
    """The first whose hidden lines the image has, with lines as wide as the usual one's."""
    styles = (style.weighted(usual.weight) for style in STYLES.values())
    return next((style for style in styles if style.is_shown_in(image)), usual)


def look(style: Style | str | None, size: int | None, own: tuple[Style, int]) -> tuple[Style, int]:
    """The style and size to ask a question in. None keeps its own, as far as the other allows."""
    chosen = own[0] if style is None else style_named(style)
    if size is not None:
        return chosen, chosen.telling(size)
    return chosen, own[1] if chosen.name == own[0].name else max(own[1], chosen.smallest)


def style_named(typed: Style | str) -> Style:
    if isinstance(typed, Style):
        return typed
    if (name := str(typed).strip().lower()) not in STYLES:
        raise unknown("style", typed, STYLES)
    return STYLES[name]
