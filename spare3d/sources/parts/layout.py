"""A part while it is laid out: its features, the space that each takes, and its open places."""

import math
from collections.abc import Sequence

from numpy.random import Generator

from spare3d.primitives.manifolds import Operation
from spare3d.sources.parts.drafts import ONCE, Feature, Pair, Prism, Repeat, Space, Turned
from spare3d.sources.parts.places import Face, Place

WALL = 4  # mm between any two features, and between a feature and an edge


class NoRoom(Exception):
    """The feature does not fit there. A rule raises it before it changes anything."""


def require(condition: object) -> None:
    if not condition:
        raise NoRoom


class Layout:
    def __init__(self, count: int, rng: Generator) -> None:
        self.count, self.random = count, rng.random
        self.name = ""  # of the feature that is being tried
        self.features: list[Feature] = []
        self.places: list[Place] = []
        self._taken: list[tuple[int, Space]] = []
        self._lines: tuple[list[int], ...] = ([], [], [])  # centre lines in use, along each axis

    def pick(self, low: float, high: float) -> int:
        """A whole number from `low` to `high`."""
        require(int(low) <= int(high))
        return int(low) + int(self.random() * (int(high) - int(low) + 1))

    def sized(self, low: int, high: int, most: int) -> int:
        """From `low` to `high`; but nearer `most`, the more features the part must hold."""
        size = self.pick(low, high)
        return size + int((most - size) * min(max(self.count - 5, 0) / 18, 0.7))

    def chance(self, share: float) -> bool:
        return self.random() < share

    def one_of[Choice](self, choices: Sequence[Choice]) -> Choice:
        return choices[self.pick(0, len(choices) - 1)]

    def body(self, form: Prism | Turned, *places: Place) -> None:
        self.features.append(Feature(self.name, "union", form, ONCE))
        self.places += places

    def add(
        self,
        place: Place,
        form: Prism | Turned,
        repeat: Repeat | None = None,
        takes: Prism | None = None,
    ) -> frozenset[int]:
        """Returns the hosts of any place on it. `takes` is its space, if that is not its own."""
        require(
            all(self.features[host].operation == "union" for host in place.hosts)
        )  # cuts go last
        return self._put("union", place, form, repeat or place.repeat, (takes or form).space())

    def cut(
        self,
        place: Place,
        form: Prism | Turned,
        repeat: Repeat | None = None,
        takes: Prism | None = None,
    ) -> frozenset[int]:
        return self._put("difference", place, form, repeat or place.repeat, (takes or form).space())

    def bore(self, place: Place, form: Prism | Turned) -> None:
        """A cut in space that was kept for it."""
        self.features.append(Feature(self.name, "difference", form, place.repeat))

    def _put(
        self, operation: Operation, place: Place, form: Prism | Turned, repeat: Repeat, space: Space
    ) -> frozenset[int]:
        others = [other for owner, other in self._taken if owner not in place.hosts]
        require(not any(space.is_within(WALL, other) for other in others))
        spaces, number = repeat.spaces(space), len(self.features)
        require(not any(each.is_within(WALL, other) for each in spaces[1:] for other in others))
        if repeat.spacing or repeat.copies == 1:  # a circle's copies are spaced by their rule
            require(not any(space.is_within(WALL, other) for other in spaces[1:]))
        self._taken += [(number, each) for each in spaces]
        self.features.append(Feature(self.name, operation, form, repeat))
        for k in place.plane:
            self._lines[k].append(int(space.middle[k]))
        return place.hosts | {number}

    def spot(self, face: Face, half: Pair, radius: int, repeats: float) -> tuple[Pair, Repeat]:
        """Where on the face a feature of these half sides and this corner radius goes.

        Each way it is centred, set in from one edge or from both, or in a row. `repeats` is the
        chance of copies.
        """
        at, reached, repeat, inset = [], [], face.repeat, self.pick(0, 4)
        for k, reach in zip(face.plane, half, strict=True):
            middle, room = face.middle(k), face.half(k) - reach - WALL
            require(room >= 0)
            offset = max(room - inset, 0)
            if radius == reach and WALL + reach <= face.corner <= face.half(k) and self.chance(0.8):
                offset = face.half(k) - face.corner  # on the centre of the corner's arc
            elif self.chance(0.35):
                lines = [abs(line - middle) for line in self._lines[k]]
                offset = self.one_of([each for each in lines if 0 < each <= room] or [offset])
            if offset >= reach + WALL and self.chance(repeats):
                repeat = self._repeated(repeat, k, middle, offset, reach)
                at.append(middle - offset)
                reached.append((middle - offset, middle + offset))
            else:
                aside = offset > reach / 2 and self.chance(0.3 + self.count / 80 - repeats / 4)
                at.append(middle + aside * self.one_of((-offset, offset)))
                reached.append((at[-1], at[-1]))
        require(not face.corner or _clears_corners(face, reached, half, radius))
        return (at[0], at[1]), repeat

    def _repeated(self, repeat: Repeat, k: int, middle: int, offset: int, reach: int) -> Repeat:
        rows = [
            n for n in (3, 4, 5) if 2 * offset % (n - 1) == 0 and offset > (n - 1) * (reach + 4)
        ]
        copies = self.one_of(rows) if rows and repeat.copies == 1 and self.chance(0.2) else 2
        if copies == 2 and k not in dict(repeat.mirrors):
            return repeat._replace(mirrors=(*repeat.mirrors, (k, middle)))
        require(repeat.copies == 1)
        return Repeat(repeat.mirrors, copies, k, 2 * offset // (copies - 1))


def _clears_corners(face: Face, reached: list[Pair], half: Pair, radius: int) -> bool:
    """Whether copies whose centres span `reached` stay a wall's width inside the corners' arcs."""
    past = [
        [
            face.corner - sign * (face.edge((k, sign)) - reached[i][sign > 0]) + half[i] - radius
            for sign in (-1, 1)
            if (k, sign) not in face.square
        ]
        for i, k in enumerate(face.plane)
    ]
    u, v = (max(each, default=0) for each in past)
    return min(u, v) <= 0 or math.hypot(u, v) + radius + WALL <= face.corner
