"""Cutters: primitives that remove a visible share of a solid and open onto its surface."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from numpy.random import Generator

from spare3d.errors import Rejected
from spare3d.primitives.mesh import Mesh
from spare3d.primitives.shapes import Primitive
from spare3d.primitives.solid import Solid
from spare3d.sources.features.pieces import holds_together
from spare3d.sources.features.placement import place, relocations
from spare3d.sources.features.soundness import LOOSE, TOO_LITTLE, TOO_MUCH, screened, sound_step
from spare3d.sources.features.survey import Survey

REMOVED_SHARE = (0.015, 0.4)  # of the volume
LEAST_BOLDNESS = 0.45
FEWEST_PLACES = 5  # for a cutter that is to be moved; some of them will fail a gate


Suits = Callable[[Primitive], bool]


def sound_cut(solid: Solid, cutter: Primitive, rng: Generator, tool: Mesh | None = None) -> Solid:
    remainder = sound_step(solid, "difference", cutter, REMOVED_SHARE, rng, tool)
    if not holds_together(solid, remainder):
        raise Rejected(LOOSE)
    return remainder


def cuts(
    solid: Solid,
    tries: int,
    rng: Generator,
    rejections: Counter[str],
    one_cutter: bool = False,
    suits: Suits | None = None,
) -> Iterator[tuple[Primitive, Solid]]:
    """Sound cutters, each with what it leaves of `solid`, from up to `tries` proposals.

    With `one_cutter`, they are all one cutter, moved. Only those are tried that `suits` passes.
    """
    survey, fits = Survey(solid, rng), suits or (lambda _: True)
    proposals = (
        place(survey, lambda: survey.site(rng), False, rng, lambda cutter, _: fits(cutter))
        for _ in range(tries)
    )

    def rejected(rejection: Rejected) -> None:
        rejections[rejection.reason] += 1
        # Spindly parts fall apart under cutters that suit solid ones.
        factor = {LOOSE: 0.8, TOO_MUCH: 0.8, TOO_LITTLE: 1.15}.get(rejection.reason, 1.0)
        survey.boldness = min(max(survey.boldness * factor, LEAST_BOLDNESS), 1.0)

    def promising(cutters: Iterable[Primitive]) -> Iterator[tuple[Primitive, Mesh]]:
        for cutter in filter(fits, cutters):
            try:
                yield cutter, screened(solid, "difference", cutter, REMOVED_SHARE, rng)
            except Rejected as rejection:
                rejected(rejection)

    def one_moved() -> Iterator[tuple[Primitive, Mesh]]:
        """No boolean is spent on a cutter until it shows promise in enough places."""
        for proposal in proposals:
            places = list(filter(fits, relocations(*proposal, survey, rng)))
            passed = promising(places[:tries] if len(places) >= FEWEST_PLACES else [])
            if len(first := list(islice(passed, FEWEST_PLACES))) == FEWEST_PLACES:
                return chain(first, passed)
        return iter(())

    for cutter, tool in one_moved() if one_cutter else promising(each for each, _ in proposals):
        try:
            remainder = sound_cut(solid, cutter, rng, tool)
        except Rejected as rejection:
            rejected(rejection)
        else:
            yield cutter, remainder
