"""Which solid each place in a stream is about."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from spare3d.arrays import Ints
from spare3d.errors import Spare3dError
from spare3d.generator.asking import (
    CSG_ATTEMPTS,
    FILE_ATTEMPTS,
    Maker,
    Source,
    Stocked,
    attempts,
    commonest,
)
from spare3d.generator.plan import ALLOTMENT, Place, block_of, random_stream
from spare3d.generator.pools import sort_out
from spare3d.generator.settings import Settings
from spare3d.outputs.release import Release
from spare3d.progress import progress_bar
from spare3d.sources.containers import all_entries
from spare3d.sources.families import SPLITS, document_of, near_copies
from spare3d.sources.library import Library
from spare3d.sources.model import Model
from spare3d.tasks.statement import MOST_QUESTIONS, Statement

MOST_SOLIDS = CSG_ATTEMPTS // FILE_ATTEMPTS  # tried for one place


class Stock(NamedTuple):
    library: Library
    solids: Sequence[Stocked]


@dataclass(frozen=True)
class Supply:
    """Each source's given solids, taken in a new order on each pass. Other sources grow theirs."""

    stocks: Mapping[str, Stock]

    def fresh[Made](
        self, settings: Settings, statement: Statement, index: int, make: Maker[Made]
    ) -> Made:
        """What stands at this index of a stream."""
        place, rejections = stream_place(settings, statement, index), Counter[str]()
        for source, first in self._sources(place, index // len(settings.solids)):
            for made, _ in attempts(place, make, source, rejections, first):
                return made
        raise Spare3dError(
            f"the solids gave no {statement.name} question; the commonest causes:"
            f" {commonest(rejections)}"
        )

    def _sources(self, place: Place, turn: int) -> Iterator[tuple[Source | None, int]]:
        """The place's solid and then its stand-ins, each with the attempt that it starts from.

        A solid is uncut only at its first turn, unless the task cuts it anyway.
        """
        if place.source not in self.stocks:
            yield None, 0
            return
        (library, solids), seed = self.stocks[place.source], place.settings.seed
        passes, rank = divmod(turn, len(solids))
        chosen = _order(seed, passes, len(solids))[rank]
        rng = random_stream(seed, ALLOTMENT, len(SPLITS) + 1, turn)
        for tried in range(MOST_SOLIDS):
            cut_first = not place.statement.cuts and bool(passes or tried)
            yield Source.given(solids[chosen], library, cut_first), tried * FILE_ATTEMPTS
            chosen = rng.integers(len(solids))


def stream_place(settings: Settings, statement: Statement, index: int) -> Place:
    """Past every release's places, so that none is asked again."""
    first = MOST_QUESTIONS + -MOST_QUESTIONS % block_of(statement)
    return Place(settings, statement, "train", first + index, None)


@lru_cache(maxsize=2)
def _order(seed: int, passes: int, count: int) -> Ints:
    return random_stream(seed, ALLOTMENT, len(SPLITS), passes).permutation(count)


def training_stock(
    settings: Settings, source: str, library: Library, release: Release | None, progress: bool
) -> Stock:
    """Only solids that no release holds out by their shape, and none that `release` holds out."""
    root = settings.roots[source]
    listed = all_entries(root)
    with progress_bar("read", len(listed), "files", progress) as bar:
        models = library.read(listed, bar.update, screened=True)
    usable, dropped = sort_out(models, settings)
    stock = _unrelated(usable["train"], release, models) if release else usable["train"]
    if not stock:
        causes = Counter(dropped.values()) + Counter({"held out": len(models) - len(dropped)})
        listing = ", ".join(f"{count} {cause}" for cause, count in causes.most_common())
        raise Spare3dError(
            f"{root} holds no training solid: {listing or 'no STEP file'};"
            " use spare3d.ask for one solid, or all_in='train' to hold none out"
        )
    return Stock(library, [Stocked.of(model._replace(folder=source)) for model in stock])


def _unrelated(candidates: list[Model], release: Release, read: list[Model]) -> list[Model]:
    """A release may hold out more than shapes do: documents, all its files, or as format 1 did."""
    held = (release.questions(split=split).select(["recipe"]) for split in SPLITS[1:])
    files = {file for questions in held for each in questions if (file := each.recipe.given)}
    measured = {model.sha256: model.proportions for model in read}
    shapes = [s for f in files if (s := f.proportions or measured.get(getattr(f, "sha256", "")))]
    documents = {document_of(file.name) for file in files} - {None}
    twins = near_copies([model.proportions for model in candidates], shapes)
    return [
        model
        for model, twin in zip(candidates, twins, strict=True)
        if twin is None and document_of(model.name) not in documents
    ]
