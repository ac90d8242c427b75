"""Given the isometric drawing and two of F/T/R: which of four drawings is the third?"""

from collections import Counter
from typing import Any

from numpy.random import Generator

from spare3d.answers import Choice
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.views import view_name
from spare3d.sources.recipe import Recipe
from spare3d.tasks.candidates import CutTask, Search
from spare3d.tasks.statement import ISOMETRIC, THREE_PANELS, Statement
from spare3d.tasks.task import Slot, Spec, Workpiece


class MissingView(CutTask):
    statement = Statement(
        name="missing-view",
        number=6,
        asks="Which of four drawings is the missing view?",
        givens=(*THREE_PANELS, ISOMETRIC),
        answer=Choice(4, "{missing}"),
        facts={"missing": "text"},
        strata={"missing": tuple(panel.name for panel in THREE_PANELS)},
        heading="Which of four drawings is the missing {missing} view?",
        prompt="The isometric drawing is from pose 2. Drawings A to D are the {missing} views of"
        " four similar objects. Which one is the {missing} view of this object?",
        hint="The isometric drawing is from pose 2. Only one option fits it and the two views.",
        cuts=True,
    )
    usual_lures = 205, 260

    def sample(
        self, piece: Workpiece, slot: Slot, rng: Generator, rejections: Counter[str]
    ) -> Spec:
        spec = dict(slot.strata)
        cuts = Search(self, piece, spec, slot, rng, rejections).two_features()
        return spec | {"option_cuts": tuple(cuts)}

    def givens(self, candidate: Workpiece, spec: Spec) -> dict[str, Drawing]:
        panels = (panel for panel in self.statement.givens if panel.name != spec["missing"])
        return {panel.name: candidate[panel.view] for panel in panels}

    def option(self, candidate: Workpiece, spec: Spec) -> Drawing:
        return candidate[view_name(spec["missing"])]

    def build(self, piece: Workpiece, recipe: Recipe, slot: Slot) -> dict[str, Any]:
        return super().build(piece, recipe, slot) | {"missing": recipe.spec["missing"]}
