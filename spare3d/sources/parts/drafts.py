"""Features while they are only proposed: plain tuples in whole millimetres, cheap to throw away."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from spare3d.primitives.manifolds import Operation
from spare3d.primitives.measures import ACROSS, AXES

Pair = tuple[int, int]
Turn = Sequence[Pair]  # for each axis of a draft, the program's axis and its sign


class Point(NamedTuple):
    """Of a profile: a corner, or with a `radius` the circle about it."""

    u: int
    v: int
    round: int = 0
    chamfer: int = 0
    radius: int = 0


Loop = Sequence[Point | Pair]


class Space(NamedTuple):
    """A box, whose edges along `axis` are rounded to `radius`."""

    low: Sequence[float]
    high: Sequence[float]
    axis: int
    radius: float

    def is_within(self, gap: float, other: "Space") -> bool:
        for k in range(3):
            if self.low[k] - other.high[k] >= gap or other.low[k] - self.high[k] >= gap:
                return False
        axis = self.axis if self.radius else other.axis
        radii = self.radius + (other.radius if other.axis == axis else 0)
        apart = (
            max(self.low[k] - other.high[k], other.low[k] - self.high[k], -radii) + radii
            for k in ACROSS[axis]
        )
        return math.hypot(*apart) < radii + gap

    def about(self, middle: Sequence[float]) -> "Space":
        halves = [(high - low) / 2 for low, high in zip(self.low, self.high, strict=True)]
        low, high = ([middle[k] + sign * halves[k] for k in range(3)] for sign in (-1, 1))
        return Space(low, high, self.axis, self.radius)

    @property
    def middle(self) -> list[float]:
        return [(low + high) / 2 for low, high in zip(self.low, self.high, strict=True)]


def rectangle(at: Pair, half: Pair, round: int = 0, chamfer: int = 0) -> list[Point]:
    return [
        Point(at[0] + a * half[0], at[1] + b * half[1], round, chamfer)
        for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]


def between(first: Pair, second: Pair) -> list[Pair]:
    """The rectangle with these opposite corners."""
    return [first, (second[0], first[1]), second, (first[0], second[1])]


def symmetric(half: Loop, middle: int = 0) -> list[Point]:
    """Points whose u is measured from `middle`, and then their mirror images."""
    points = [Point(*point) for point in half]
    images = [point._replace(u=-point.u) for point in reversed(points) if point.u]
    return [point._replace(u=middle + point.u) for point in points + images]


def _written(u: float, v: float, point: Point) -> Any:
    if point.radius:
        return {"centre": (u, v), "radius": point.radius}
    if point.round or point.chamfer:
        return {"at": (u, v), "round": point.round, "chamfer": point.chamfer}
    return u, v


def _turned(turn: Turn, values: dict[int, float], signed: bool = True) -> list[float]:
    result = [0.0, 0.0, 0.0]
    for k, value in values.items():
        result[turn[k][0]] = value * (turn[k][1] if signed else 1) + 0.0
    return result


class Prism(NamedTuple):
    """A loop whose points lie along the axes `plane`, between two levels of the third."""

    plane: Pair
    span: Pair
    loop: Loop
    hole: Loop = ()

    @property
    def axis(self) -> int:
        return 3 - sum(self.plane)

    def space(self) -> Space:
        (u, v), rounded = self.plane, math.inf
        low, high = [math.inf] * 3, [-math.inf] * 3
        low[3 - u - v], high[3 - u - v] = sorted(self.span)
        for point in self.loop:
            a, b, round, _, radius = point if isinstance(point, Point) else (*point, 0, 0, 0)
            low[u], high[u] = min(low[u], a - radius), max(high[u], a + radius)
            low[v], high[v] = min(low[v], b - radius), max(high[v], b + radius)
            rounded = min(rounded, radius or round)
        return Space(low, high, 3 - u - v, rounded)

    def written(self, turn: Turn) -> dict[str, Any]:
        """As the simplest shape that it is."""
        points, space = [Point(*point) for point in self.loop], self.space()
        centre = _turned(turn, dict(enumerate(space.middle)))
        height, axis = abs(self.span[1] - self.span[0]), turn[self.axis][0]
        shape = {"centre": centre, "axis": AXES[axis], "height": height}
        if len(points) == 1 and not self.hole:
            return shape | {"kind": "cylinder", "radius": points[0].radius}
        if not self.hole and _is_rectangle(points):
            sides = {k: space.high[k] - space.low[k] for k in range(3)}
            return {"kind": "box", "centre": centre, "size": _turned(turn, sides, signed=False)}

        def profile(loop: Loop) -> list[Any]:
            places = (_turned(turn, dict(zip(self.plane, each, strict=False))) for each in loop)
            u, v = ACROSS[axis]
            return [_written(at[u], at[v], Point(*p)) for at, p in zip(places, loop, strict=True)]

        return shape | {
            "kind": "extrude",
            "centre": _turned(turn, {self.axis: sum(self.span) / 2}),
            "profile": profile(self.loop),
            "holes": [profile(self.hole)] if self.hole else [],
        }


def _is_rectangle(points: list[Point]) -> bool:
    return (
        len(points) == 4
        and not any(any(point[2:]) for point in points)
        and len({point.u for point in points}) == len({point.v for point in points}) == 2
    )


def rod(axis: int, at: Pair, radius: int, span: Pair) -> Prism:
    return Prism(ACROSS[axis], span, [Point(*at, radius=radius)])


class Turned(NamedTuple):
    """A loop of radii and levels, revolved about the line along `axis` through `at`."""

    axis: int
    at: Pair
    loop: Loop

    def space(self) -> Space:
        levels = [point[1] for point in self.loop]
        radius = max([point[0] for point in self.loop])
        return rod(self.axis, self.at, radius, (min(levels), max(levels))).space()

    def written(self, turn: Turn) -> dict[str, Any]:
        axis, sign = turn[self.axis]
        return {
            "kind": "revolve",
            "centre": _turned(turn, dict(zip(ACROSS[self.axis], self.at, strict=True))),
            "axis": AXES[axis],
            "profile": [_written(each[0], sign * each[1], Point(*each)) for each in self.loop],
        }


class Repeat(NamedTuple):
    """`copies` in a line along `axis`, `spacing` apart, or else round it through `at`."""

    mirrors: tuple[Pair, ...] = ()  # an axis and a level for each
    copies: int = 1
    axis: int = 0
    spacing: int = 0
    at: Pair = (0, 0)

    def spaces(self, space: Space) -> list[Space]:
        """Round a circle, a copy's space is moved but not turned."""
        if self == ONCE:
            return [space]
        middles = [space.middle for _ in range(self.copies)]
        for number, middle in enumerate(middles[1:], start=1):
            if self.spacing:
                middle[self.axis] += number * self.spacing
            else:
                (u, v), hub = ACROSS[self.axis], complex(*self.at)
                at = hub + (complex(middle[u], middle[v]) - hub) * 1j ** (4 * number / self.copies)
                middle[u], middle[v] = round(at.real, 6), round(at.imag, 6)
        for k, level in self.mirrors:
            middles += [[*each[:k], 2 * level - each[k], *each[k + 1 :]] for each in middles]
        return [space, *map(space.about, middles[1:])]

    def written(self, turn: Turn) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        if self.copies > 1 and self.spacing:
            spacing = _turned(turn, {self.axis: self.spacing})
            keys["pattern"] = {"count": self.copies, "spacing": spacing}
        elif self.copies > 1:
            centre = _turned(turn, dict(zip(ACROSS[self.axis], self.at, strict=True)))
            axis = AXES[turn[self.axis][0]]
            keys["pattern"] = {"count": self.copies, "axis": axis, "centre": centre}
        if self.mirrors:
            keys["mirror"] = {AXES[turn[k][0]]: turn[k][1] * level for k, level in self.mirrors}
        return keys


ONCE = Repeat()


class Feature(NamedTuple):
    name: str
    operation: Operation
    form: Prism | Turned
    repeat: Repeat

    def written(self, turn: Turn) -> dict[str, Any]:
        shape = self.form.written(turn) | {"name": self.name}
        return {"op": self.operation, "primitive": shape} | self.repeat.written(turn)
