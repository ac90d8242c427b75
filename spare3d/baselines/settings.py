"""Everything that decides a training run, and reading it as people type it."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from spare3d.answers import Choice, Cloud, Image
from spare3d.drawing.views import LARGEST_SIZE
from spare3d.errors import Spare3dError, unknown
from spare3d.outputs.prompts import require_blind
from spare3d.records import Record
from spare3d.tasks.statement import Statement

CHOOSING = ("binary", "metric", "classification")
BENDING = ("foldingnet", "atlasnet")
DRAWING = {"pix2pix": 64, "pix2pix-small": 32}  # with the width of their first layers
DEFAULT_MODEL = "resnet50"
CLOUD_ENCODER = "resnet18"
SMALLEST_INPUT = 32  # px: what five halvings leave one of
PAPER_NAMES = {
    "resnet-18": "resnet18",
    "resnet-50": "resnet50",
    "vgg-16": "vgg16",
    "bagnet": "bagnet33",
    "bagnet-33": "bagnet33",
}


def formulations(statement: Statement) -> tuple[str, ...]:
    """The default first. A generation task's model is its formulation."""
    if isinstance(statement.answer, Choice):
        return CHOOSING[:2] if statement.options else CHOOSING[2:]
    if not isinstance(statement.answer, Image | Cloud):
        raise Spare3dError(f"no baseline gives the kind of answer that {statement.name} takes")
    return BENDING if isinstance(statement.answer, Cloud) else tuple(DRAWING)


class Training(Record):
    """A setting that is None follows from the release or the formulation."""

    task: str
    model: str
    formulation: str
    encoder: str | None = None
    pretrained: bool = False
    blind: bool = False
    stream: bool = False
    steps: int | None = Field(default=None, ge=1, le=10**9)
    batch: int = Field(default=32, ge=2, le=4096)  # batch normalisation needs two
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    size: int | None = Field(default=None, ge=SMALLEST_INPUT, le=LARGEST_SIZE)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @classmethod
    def typed(
        cls,
        statement: Statement,
        model: str | None = None,
        formulation: str | None = None,
        **rest: Any,
    ) -> Self:
        task, known = statement.name, formulations(statement)
        if chooses := isinstance(statement.answer, Choice):
            model, formulation = model or DEFAULT_MODEL, _name(formulation or known[0])
        elif formulation:
            raise Spare3dError(f"{task} has no formulations; choose a model: {', '.join(known)}")
        else:
            model = formulation = _name(model or known[0])
        if formulation not in known:
            raise unknown(f"{task} {'formulation' if chooses else 'model'}", formulation, known)
        training = cls.of(task=task, model=model, formulation=formulation, **rest)
        if training.blind:
            require_blind(statement)
        return training

    @field_validator("model", "encoder", mode="before")
    @classmethod
    def _known_as(cls, typed: Any) -> Any:
        return _name(typed) if isinstance(typed, str) else typed

    @model_validator(mode="after")
    def _fits_the_task(self) -> Self:
        if self.encoder and self.formulation not in BENDING:
            raise ValueError("encoder: only point-cloud-generation has one; use --model")
        if self.pretrained and self.model in DRAWING:
            raise ValueError("pretrained: pix2pix has no pretrained weights")
        return self

    @property
    def backbone(self) -> str:
        return self.model if self.formulation in CHOOSING else self.encoder or CLOUD_ENCODER

    @property
    def name(self) -> str:
        """What is trained, in a form fit to name a folder."""
        flags = [flag for flag in ("pretrained", "blind", "stream") if getattr(self, flag)]
        parts = [self.task, self.model, self.encoder, self.formulation, *flags]
        return "-".join(dict.fromkeys(filter(None, parts)))


def _name(typed: str) -> str:
    """Lower case, but for a timm weights tag after the dot."""
    architecture, dot, tag = typed.strip().partition(".")
    return PAPER_NAMES.get(architecture.lower(), architecture.lower()) + dot + tag
