"""How a page shows drawings."""

from typing import NamedTuple

from spare3d.drawing.styles import style_named
from spare3d.errors import Spare3dError
from spare3d.outputs.release import Release


class Look(NamedTuple):
    style: str | None = None  # by default the release's
    size: int | None = None  # of pixels such as a model gets; by default they are sharp lines

    @classmethod
    def of(cls, release: Release, style: str | None, size: int | str | None) -> "Look":
        """As typed. A size of 0 is none."""
        digits = "" if size is None else str(size).strip().lstrip("0")
        if digits and not (digits.isdecimal() and len(digits) < 10):
            raise Spare3dError(f"a size is a whole number of px, not {size!r}")
        chosen = style_named(style or release.style)
        return cls(chosen.name, chosen.telling(int(digits)) if digits else None)


SHARP = Look()
