"""What came of reading one file, and what its drawings are good for."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

from spare3d.arrays import Vector
from spare3d.drawing.draw import Subject
from spare3d.drawing.legibility import illegibility
from spare3d.drawing.raster import digest, png
from spare3d.drawing.views import PAGE, THREE_VIEWS, fineness
from spare3d.errors import Spare3dError
from spare3d.files import json_digest
from spare3d.primitives.program import Program
from spare3d.sources.families import proportions, shape_family
from spare3d.sources.recipe import ProgramFile, Recipe, SourceFile


class Model(NamedTuple):
    name: str
    sha256: str = ""
    skipped: str = ""  # why it has no mesh
    illegible: str = ""  # what its drawings are, if they are no use for questions
    fingerprint: str = ""
    centre: Vector = (0.0, 0.0, 0.0)
    scale: float = 1.0
    bodies: int = 0
    symmetric: bool = False  # too much so for a pose task
    digests: Sequence[int] = ()  # of its F, T and R
    proportions: Vector = (0.0, 0.0, 0.0)
    program: str = ""  # as JSON, if the file is one
    folder: str = ""  # the name of the source that it is from
    bounds: tuple[Vector, Vector] | None = None  # of its B-rep, as in `SourceFile`

    @property
    def family(self) -> str:
        return shape_family(self.proportions)

    @property
    def source(self) -> SourceFile:
        return SourceFile(**{name: getattr(self, name) for name in SourceFile.model_fields})

    @property
    def recipe(self) -> Recipe:
        if not self.program:
            return Recipe(file=self.source)
        read_from = ProgramFile(name=self.name, proportions=self.proportions)
        return Recipe(program=Program.model_validate_json(self.program), read_from=read_from)


def program_model(name: str, sha256: str, content: bytes, size: int) -> Model:
    try:
        program = Program.parse(content.decode("utf-8-sig", errors="replace"), "it")
        facts = drawing_facts(Subject(program.solid(fineness(size))), size)
    except Spare3dError as error:
        return Model(name, sha256, skipped=str(error))
    fingerprint = json_digest(facts["proportions"])
    return Model(name, sha256, fingerprint=fingerprint, program=program.model_dump_json(), **facts)


def drawing_facts(subject: Subject, size: int) -> dict[str, Any]:
    given = subject.three_views()
    faults = [illegibility(subject[view], size) for view in (*THREE_VIEWS, 2)]
    unmoved = any(
        not any(given[view].differs(turned) for view, turned in subject.three_views(k).items())
        for k in (2, 1, 3)
    )
    alike = not all(subject[a].differs(subject[b]) for a, b in combinations((1, 2, 5, 6), 2))
    return {
        "illegible": next(filter(None, faults), ""),
        "symmetric": unmoved or alike,
        "digests": [digest(png(drawing, PAGE)) for drawing in given.values()],
        "proportions": proportions(subject.solid),
    }
