"""One solid is cut four ways. Which isometric drawing shows the cut that F/T/R show?"""

from collections import Counter

from numpy.random import Generator

from spare3d.answers import Choice
from spare3d.drawing.drawing import Drawing
from spare3d.tasks.candidates import CutTask, Search
from spare3d.tasks.statement import ISOMETRIC, THREE_PANELS, Statement
from spare3d.tasks.task import Slot, Spec, Workpiece


class ThreeViewToIsometric(CutTask):
    statement = Statement(
        name="three-view-to-isometric",
        number=1,
        asks="Which of four isometric drawings shows the solid?",
        givens=THREE_PANELS,
        answer=Choice(4, ISOMETRIC.view),
        prompt="Drawings A to D are isometric drawings of four similar objects, all from pose 2."
        " Which one shows the object of the front, top and right views?",
        hint="All four options are drawn from pose 2. Only one has these three views.",
        cuts=True,
    )
    usual_lures = 125, 140

    def sample(
        self, piece: Workpiece, slot: Slot, rng: Generator, rejections: Counter[str]
    ) -> Spec:
        search = Search(self, piece, {}, slot, rng, rejections)
        return {"option_cuts": tuple(search.one_feature(4))}

    def option(self, candidate: Workpiece, spec: Spec) -> Drawing:
        # Pairs choose their own pose.
        return candidate[spec.get("pose", ISOMETRIC.view)]
