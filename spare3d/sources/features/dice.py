"""Quick random choices of lengths and kinds."""

from collections.abc import Mapping, Sequence

from numpy.random import Generator

from spare3d.arrays import Vector

STEP = 1 / 128


def snapped(length: float) -> float:
    """To a grid that floats hold exactly, so that flush faces stay flush.

    It is as fine as a drawing's coordinates, so that even a plain view seldom recurs.
    """
    return round(length / STEP) * STEP


def between(rng: Generator, low: float, high: float) -> float:
    return low + (high - low) * rng.random()


def weighted[Choice](rng: Generator, weights: Mapping[Choice, float]) -> Choice:
    left = rng.random() * sum(weights.values())
    for name, weight in weights.items():  # noqa: B007
        left -= weight
        if left < 0:
            break
    return name


def vector(values: Sequence[float]) -> Vector:
    return values[0], values[1], values[2]
