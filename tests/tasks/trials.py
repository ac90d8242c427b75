"""Tasks unlike any of the package's own, as a user's file would define them."""

from spare3d import Choice, Image, Panel, Statement, Task
from spare3d.tasks.candidates import CutTask, Search
from spare3d.tasks.statement import FRONT, THREE_PANELS, TOP


class SixOptions(CutTask):
    statement = Statement(
        name="six-options",
        number=10,
        asks="Which of six drawings from pose 1 shows the solid of these two views?",
        givens=(FRONT, TOP),
        answer=Choice(6, "1"),
        cuts=True,
    )

    def sample(self, piece, slot, rng, rejections):
        return {"option_cuts": tuple(Search(self, piece, {}, slot, rng, rejections).one_feature(6))}

    def option(self, candidate, spec):
        return candidate["1"]


class LeftView(Task):
    statement = Statement(
        name="left-view",
        number=11,
        asks="Draw the left view.",
        givens=(*THREE_PANELS, Panel("corner", "3", "drawing from pose 3", (0, 1))),
        answer=Image("left", "left"),
    )

    def build(self, piece, recipe, slot):
        givens = {panel.name: piece[panel.view] for panel in self.statement.givens}
        return givens | {"left": piece["left"]}
