"""The width, depth and height of a recipe's solid, in millimetres."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spare3d.arrays import Floats
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.drawn_bounds import (
    MAX_FACET_ERROR,
    Outline,
    Reach,
    measure_reaches,
    reaches_outside,
)
from spare3d.drawing.views import FRAME_RATIO, PAGE, Frame, fineness
from spare3d.primitives.extents import measure_bounds
from spare3d.primitives.extents.operands import Operand, bound_operand, list_operands
from spare3d.primitives.solid import Solid
from spare3d.sources.recipe import Recipe

SIGNIFICANT_DIGITS = 5
MIN_SIGNIFICANT_DIGITS = 3  # or 25.4 could be shown as 25, and 12.4 as 10
EXACT_DECIMALS = 3  # a length that ends within these, such as 111.125, keeps them all
EXACT_TOLERANCE = 1e-6  # mm
HALF_LONGEST_SIDE = PAGE / FRAME_RATIO / 2  # px
SIGNS = np.array([[-1.0], [1.0]])  # of a box's low corner and its high one


class Extent(NamedTuple):
    """A length from `low` to `high` mm. They are equal where the exact geometry is known."""

    low: float
    high: float

    @property
    def value(self) -> float:
        return (self.low + self.high) / 2

    @property
    def decimals(self) -> int | None:
        """How many decimals suit its size and are known; None if too few digits are known."""
        exponent = math.floor(math.log10(self.value))
        decimals = max(SIGNIFICANT_DIGITS - 1 - exponent, 0)
        if self.low == self.high:
            is_short = abs(round(self.value, EXACT_DECIMALS) - self.value) < EXACT_TOLERANCE
            return max(decimals, EXACT_DECIMALS) if is_short else decimals
        for candidate in range(decimals, -1, -1):
            rounded = round(self.low, candidate)
            is_precise = exponent + 1 + candidate >= MIN_SIGNIFICANT_DIGITS
            is_possible = self.low <= rounded <= self.high
            if 0 < rounded == round(self.high, candidate) and (is_precise or is_possible):
                return candidate
        return None

    @property
    def rounded(self) -> float:
        """Its value to `decimals`; or, without those, to the first digit that is uncertain."""
        return round(self.value, self._range_decimals if self.decimals is None else self.decimals)

    @property
    def _range_decimals(self) -> int:
        return math.ceil(-math.log10(self.high - self.low))

    def format_label(self) -> str:
        """Return its known digits, such as "25.4"; or, if they are too few, a range: "24-27"."""
        if self.decimals is not None:
            return _format_number(self.rounded)
        scale = 10**self._range_decimals
        low, high = max(math.floor(self.low * scale), 0), math.ceil(self.high * scale)
        return f"{_format_number(low / scale)}-{_format_number(high / scale)}"


def _format_number(value: float) -> str:
    return str(np.format_float_positional(value, precision=12, trim="-"))


def get_millimetres_per_px(frame: Frame, recipe: Recipe) -> float:
    """Return the length in mm of one px of the page, for the solid of `recipe` in `frame`."""
    return frame.side / PAGE / (recipe.file.scale if recipe.file else 1)


def measure_extents(
    recipe: Recipe,
    frame: Frame,
    views: Mapping[str, Drawing],
    option: int | None = None,
    solid: Solid | None = None,
) -> tuple[Extent, Extent, Extent]:
    """Return the extents along x, y and z of the solid of `recipe`, after `option`'s cuts.

    They are exact for a program, and for a STEP file whose recipe holds its bounds, unless a cut
    has moved one. There, they come from `views`: the solid's F, T and R in `frame`. `solid` is
    its mesh, which spares meshing a program again.
    """
    cutters = _list_cutters(recipe, option)
    if recipe.program:
        bounds = _measure_program(recipe, option, cutters, solid)
        low = high = bounds[1] - bounds[0]
    else:
        reaches = _measure_file(recipe, frame, views, cutters)
        low, high = reaches.sum(axis=0).T * get_millimetres_per_px(frame, recipe)
    x, y, z = map(Extent, low.tolist(), high.tolist())
    return x, y, z


def _get_rotation(recipe: Recipe) -> Floats:
    return np.array(recipe.turn) if recipe.turn else np.eye(3)


def _list_cutters(recipe: Recipe, option: int | None) -> list[Operand]:
    earlier = [Operand("difference", cut).rotate(_get_rotation(recipe)) for cut in recipe.cuts]
    later = () if option is None else recipe.cutters(option)
    return [*earlier, *(Operand("difference", cut) for cut in later)]


def _measure_program(
    recipe: Recipe, option: int | None, cutters: list[Operand], solid: Solid | None
) -> Floats:
    assert recipe.program
    if solid is None:
        solid = recipe.applied(recipe.program.solid(fineness(PAGE)))
        for cutter in () if option is None else recipe.cutters(option):
            solid = solid.cut(cutter)
    operands = list_operands(recipe.program)
    if recipe.turn:
        operands = [operand.rotate(_get_rotation(recipe)) for operand in operands]
    return measure_bounds([*operands, *cutters], solid)


def _measure_file(
    recipe: Recipe, frame: Frame, views: Mapping[str, Drawing], cutters: list[Operand]
) -> Floats:
    """Return (2, 3, 2): for each side and axis, the least and the greatest reach in px."""
    assert recipe.file

    def convert_to_px(box: Floats) -> Floats:
        return np.asarray((box - frame.centre) * (PAGE / frame.side))

    uncut = np.full((2, 3), np.inf)
    if recipe.file.bounds:
        uncut = SIGNS * convert_to_px(np.sort(recipe.file.bounds @ _get_rotation(recipe).T, axis=0))
        if not cutters:
            return np.stack([uncut, uncut], axis=2)
    cutter_boxes = [convert_to_px(bound_operand(cutter)) for cutter in cutters]
    drawn_reaches = measure_reaches(views)
    result = np.tile([0, HALF_LONGEST_SIDE], (2, 3, 1))  # stays for an axis that no view shows
    for key, drawn in drawn_reaches.items():
        near = [box for box in cutter_boxes if (SIGNS * box)[key] > drawn.low - MAX_FACET_ERROR]
        if not near and recipe.file.bounds:
            result[key] = uncut[key]
            continue
        corners = np.reshape(near, (-1, 3))
        is_intact = not near or reaches_outside(views, *key, np.sort(corners, axis=0)[[0, -1]])
        result[key] = _narrow_reach(drawn, uncut[key], is_intact)
    if not recipe.file.bounds:
        for key in _find_longest_sides(drawn_reaches):
            result[key] = HALF_LONGEST_SIDE
    return result


def _find_longest_sides(reaches: Mapping[tuple[int, int], Reach]) -> list[tuple[int, int]]:
    """Return each (side, axis) whose planar face the frame was fitted to, which makes it exact."""
    keys = [key for key, reach in reaches.items() if reach.high >= HALF_LONGEST_SIDE]
    if len({axis for _, axis in keys}) > 1:
        return []
    return [key for key in keys if reaches[key].outline is Outline.FLAT]


def _narrow_reach(drawn: Reach, uncut: float, is_intact: bool) -> tuple[float, float]:
    """Return the range of a reach that is `uncut` in the file, or infinite if that is unknown.

    `is_intact` says that the drawn extreme lies clear of every cutter.
    """
    if drawn.low <= uncut <= drawn.high and (is_intact or drawn.outline is not Outline.CURVE):
        return uncut, uncut
    # A corner that a cutter made lies on facets, on either side of the true one.
    margin = 0 if is_intact or drawn.outline in (Outline.FLAT, Outline.ARC) else MAX_FACET_ERROR
    high = min(drawn.high + margin, uncut)
    return min(drawn.low - margin, high), high
