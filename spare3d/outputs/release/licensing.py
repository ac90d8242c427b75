"""The licence terms that follow from where a release's solids came from."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from spare3d.outputs.release import Release
from spare3d.sources.families import document_of
from spare3d.tasks.question import Question


class Origin(Enum):
    """Where a solid came from, as far as that decides its terms."""

    GENERATED = auto()
    ABC = auto()
    USER_STEP = auto()
    USER_PROGRAM = auto()


_TERMS = {
    Origin.GENERATED: """\
The randomly generated solids derive from no one's models, and their data is offered under CC0 1.0.
""",
    Origin.ABC: """\
Models of the ABC dataset (Koch and others, CVPR 2019) stay their creators', under Onshape's Terms
of Use, not spare3d's licence. Drawings and points derived from them are included, but no model.
""",
    Origin.USER_STEP: """\
STEP files supplied by this dataset's author stay their creators', who set the terms for the
drawings and points derived from them. spare3d assigns that data no licence. No file is included.
""",
    Origin.USER_PROGRAM: """\
A solid that was read from a CSG program stays its author's, and the `recipe` holds that program.
""",
}
# ABC numbers its million models with eight digits, and keeps each in a directory of that name.
# The number alone could be anyone's part number, so such a directory, or one named ABC, must match.
_ABC_NUMBERED_PATH = re.compile(
    r"(?:^|/)(?:(00\d{6})/\1|abc(?![a-z]).*/00\d{6})\.ste?p[^/]*$", re.IGNORECASE
)


def get_origin(question: Question) -> Origin:
    """Classify the solid of `question`, which needs the columns `recipe` and `source`."""
    recipe = question.recipe
    if recipe.file is None:
        return Origin.USER_PROGRAM if recipe.read_from else Origin.GENERATED
    path = f"{question.source or ''}/{recipe.file.name}"
    is_abc = document_of(path) or _ABC_NUMBERED_PATH.search(path)
    return Origin.ABC if is_abc else Origin.USER_STEP


def find_origins(release: Release) -> set[Origin]:
    """Return the origins of the solids that the questions of `release` use."""
    if not release.manifest["catalogue"]:
        return {Origin.GENERATED}
    return set(map(get_origin, release.questions().select(["recipe", "source"])))


def format_terms(origins: Iterable[Origin]) -> str:
    """Return one Markdown paragraph for each of `origins`."""
    present = set(origins)
    return "\n".join(terms for origin, terms in _TERMS.items() if origin in present)
