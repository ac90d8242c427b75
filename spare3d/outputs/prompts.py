"""A question as a prompt, which every export and the stream share."""

from typing import NamedTuple

from spare3d.answers import Choice, SolidAnswer, Worded
from spare3d.answers.reading import LETTERS
from spare3d.drawing.views import THREE_VIEWS, VIEWS, detail
from spare3d.errors import Spare3dError, listing
from spare3d.outputs.figures.composite import Shown, is_sheet
from spare3d.outputs.figures.projection import Projection
from spare3d.tasks.question import Question
from spare3d.tasks.statement import Statement, filled

IMAGE = "<image>"  # where each image goes in the text
# Image processors cut 28 or 32 px to a token, or 448 to a tile, and resample what does not divide.
MODEL_SIZE, MODEL_STEP = 448, 224

_LINES = (
    "This is a puzzle about a solid object, shown in line drawings that have one scale and no"
    " perspective."
)
_VIEWS = {
    "f": "The front view faces the object's front.",
    "t": "The top view looks straight down, with the object's front at the bottom of the drawing.",
    "r": "The right view faces the object's right side, with the object's front at the left of the"
    " drawing.",
    "back": "The back view faces the object's back, with its right side at the left.",
    "left": "The left view faces the object's left side, with its front at the right.",
    "bottom": "The bottom view looks straight up, with the object's front at the top.",
}
_POSES = (
    "An isometric drawing shows the object upright, from one corner of a cube around it. Such a"
    " corner is called a pose. The object's left and right are those of the front view."
)


class Manner(NamedTuple):
    composite: bool = False  # one labelled image, instead of one for each drawing
    blind: bool = False  # without the drawings that a task withholds from a blind solver
    cadquery: bool = False  # a solid is asked for as a CadQuery script, and not as JSON
    projection: Projection | None = None  # in which a composite is a sheet


class Prompt(NamedTuple):
    question: str  # with IMAGE for each image
    options: list[str]
    request: str
    drawings: tuple[Shown, ...]
    answer: str  # as a reply gives it

    @property
    def text(self) -> str:
        listed = (f"{x}. {option}" for x, option in zip(LETTERS, self.options, strict=False))
        return "\n".join([self.question, *listed, "", self.request])


def model_size(built: int) -> int:
    """The size at which to show language models a release that was built at that size."""
    return max(MODEL_SIZE, -(-detail(built) // MODEL_STEP) * MODEL_STEP)


def get_default_prompt_size(statement: Statement, built_size: int) -> int | None:
    """Return the image size in px of a prompt whose caller names none; None keeps `built_size`.

    A solid's tolerance is what a model can see at `MODEL_SIZE`, so it is never shown smaller.
    """
    return model_size(built_size) if isinstance(statement.answer, SolidAnswer) else None


def has_prompt(statement: Statement) -> bool:
    """A language model cannot answer with an image or a point cloud."""
    return isinstance(statement.answer, Worded)


def require_blind(statement: Statement) -> None:
    if statement.given_drawings == statement.withheld:
        raise Spare3dError(f"{statement.name} has no blind form: it would be left with no drawing")


def prompt_of(question: Question, manner: Manner, rotation: int = 0) -> Prompt:
    """Under `rotation`, letter A stands for the release's option of that number."""
    statement, kind = question.statement, question.statement.answer
    assert isinstance(kind, Worded)
    if manner.cadquery and isinstance(kind, SolidAnswer):
        kind = SolidAnswer(cadquery=True)
    panels = [panel for panel in statement.givens if panel.name in question.given]
    absent = [panel.label for panel in panels if manner.blind and panel.withheld]
    drawings = [
        Shown(p.name, p.label, p.place, p.view if p.view in THREE_VIEWS else "")
        for p in panels
        if p.label not in absent
    ]
    for place, option in enumerate(kind.order(rotation) if isinstance(kind, Choice) else ()):
        if statement.options:
            label, (row, column) = f"drawing {LETTERS[place]}", divmod(place, 2)
            drawings.append(Shown(statement.options[option], label, (row, 2 + column)))
    views = {view for i in range(kind.rotations) for view in question.views(i).values()}
    poses = sorted(int(view) for view in views if view.isdecimal())
    conventions = [words for view, words in _VIEWS.items() if view in views]
    if absent:
        verb = "is" if len(absent) == 1 else "are"
        conventions = [f"The {listing(absent)} {verb} not given here, so make your best guess."]
    paragraphs = [
        " ".join([_LINES, question.style.legend, *conventions]),
        "\n".join([_POSES, *map(_described, poses)]) if poses else "",
        _images(drawings, manner),
        filled(statement.prompt, question.given) or question.heading,
    ]
    return Prompt(
        "\n\n".join(filter(None, paragraphs)),
        kind.options(question.given, rotation),
        kind.request,
        tuple(drawings),
        kind.worded(question.answer, rotation),
    )


def _images(drawings: list[Shown], manner: Manner) -> str:
    names = [("" if d.label.startswith("drawing") else "the ") + d.label for d in drawings]
    if manner.projection and is_sheet(drawings):
        labelled = [name for name, each in zip(names, drawings, strict=True) if not each.view]
        is_whole = len(drawings) - len(labelled) == len(THREE_VIEWS)
        sentences = [
            f"The image is a sheet in {manner.projection.name} projection.",
            manner.projection.places,
            "" if is_whole else "A question mark stands for a view that is not given.",
            "The numbers are the object's overall dimensions, in mm.",
            f"It also holds, each under its label: {', '.join(labelled)}." if labelled else "",
        ]
        return " ".join(filter(None, [*sentences, IMAGE]))
    if manner.composite:
        return f"The image holds, each under its label: {', '.join(names)}. {IMAGE}"
    return "\n".join(f"Image {i} is {name}. {IMAGE}" for i, name in enumerate(names, start=1))


def _described(pose: int) -> str:
    across, _, (x, y, z) = VIEWS[str(pose)].axes
    side, end = "right" if x > 0 else "left", "back" if y > 0 else "front"
    left, right = (side, end) if x * across[0] < 0 else (end, side)
    return (
        f"Pose {pose} is {'above' if z > 0 else 'below'} the {end} {side} corner. It shows the"
        f" object's {'top' if z > 0 else 'underside'}, with its {left} side on the left of the"
        f" drawing and its {right} side on the right."
    )
