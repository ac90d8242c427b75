"""The solid itself. Any solid that has the given views is right."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import pyarrow as pa

from spare3d.answers.kind import Facts, Invalid, Measures
from spare3d.answers.messages import is_message
from spare3d.answers.solid.grading import GradingResult, grade_solid
from spare3d.answers.solid.lines import PROMPT_SIZE_PX, PROMPT_TOLERANCE_PX
from spare3d.answers.solid.reference import parse_reference
from spare3d.answers.solid.submission import mesh_program, parse_reply, read_file, validate_density
from spare3d.answers.truncation import TruncatedReply
from spare3d.answers.worded import Worded, as_reply
from spare3d.drawing.views import FRAME_RATIO
from spare3d.errors import Rejected
from spare3d.primitives.program import Program

FILES = (".step", ".stp", ".stl")
_GRADING_RULES = (
    "The answer is graded on its overall size, which must be as stated to the last digit, and on"
    " its three views. They must have every given line, visible or hidden, and no other, each"
    f" within {PROMPT_TOLERANCE_PX / PROMPT_SIZE_PX * FRAME_RATIO:.2%} of the longest side"
    f" ({PROMPT_TOLERANCE_PX} px of a {PROMPT_SIZE_PX} px drawing). A line that only a scratch, a"
    " wire or a thin sheet draws does not count."
)
_AS_JSON = """\
Write it as a CSG program in JSON: a "base" shape, then "steps" that each have an "op" (union, \
difference or intersection) and a "primitive" shape. A shape has a "kind", a "centre", an "axis" \
(x, y, or by default z), and:
- box: "size", and any "angle" in degrees about the axis
- sphere: "radius"; cylinder: "radius", "height"; torus: "radius", "tube_radius"
- cone: "radius" at the axis's low end, "top_radius", "height"
- extrude: "height", half each way, and a "profile" of points [u, v] from the centre, which are \
(y, z), (x, z) or (x, y) for the axis x, y or z
- revolve: a "profile" of points [distance from the axis, height]
A profile may also hold {"at": [u, v], "round": r}, {"at": [u, v], "chamfer": c}, an arc's \
{"through": [u, v]}, or a circle that it wraps, {"centre": [u, v], "radius": r}. "holes" lists \
inner profiles. A step may repeat by "pattern": {"count": n, "spacing": [x, y, z]} or \
{"count": n, "axis": "z", "centre": [x, y, z]}, and by "mirror": {"x": 0}.
End your reply with the program in a code block. For a plate with a hole:
```json
{"base": {"kind": "box", "size": [80, 50, 10]},
 "steps": [{"op": "difference", "primitive": {"kind": "cylinder", "centre": [20, 0, 0], \
"radius": 8, "height": 10}}]}
```"""
_AS_SCRIPT = "End your reply with a CadQuery script in a code block. Leave the solid in `result`."


@dataclass(frozen=True)
class SolidAnswer(Worded):
    """`answer` is a program that is right, or empty for a STEP solid. `reference` judges."""

    cadquery: bool = False  # a prompt asks for a script, which the user runs
    kind: Literal["solid"] = field(default="solid", kw_only=True)

    suffixes = (*Worded.suffixes, *FILES)
    handed_in = "a row of a CSV or JSON file, an <id>.step or an <id>.stl"
    instructions = (
        "Each sample's JSON has the overall size. Training samples also have `answer`, a true CSG\n"
        "program unless the solid is from STEP, and the `reference` that `spare3d.reward` needs.\n"
        "Submit a CSV file with the columns `id` and `answer`, which holds a program; or a zip of\n"
        "`<id>.step` or `<id>.stl`, in mm. Ranked by the share solved, then by the mean reward.\n"
    )
    worst: ClassVar[Measures] = dict.fromkeys(
        ("solved", "reward", "line_f1", "iou", "invalid"), 0.0
    )
    ranked_by, rewarded = ("solved", "reward"), ("reward",)
    shows_solid = True
    grader_version: ClassVar[int] = 2

    @property
    def columns(self) -> dict[str, pa.DataType | None]:
        return {"answer": pa.string(), "reference": pa.string(), "isometric": None}

    @property
    def key(self) -> str:
        return "reference"

    @property
    def request(self) -> str:
        return f"{_GRADING_RULES}\n{_AS_SCRIPT if self.cadquery else _AS_JSON}"

    def worded(self, truth: Any, rotation: int = 0) -> str:
        if self.cadquery and truth:
            return f"```python\n{Program.parse(truth).cadquery()}```"
        return f"```json\n{truth}\n```" if truth else ""

    def reply_in(self, value: Any, place: str) -> Any:
        """A program and a file's bytes are answers too."""
        if isinstance(value, Mapping) and not is_message(value):
            return json.dumps(value, default=lambda array: array.tolist())
        if isinstance(value, Path):
            return value.read_bytes()
        return value if isinstance(value, bytes | Program) else as_reply(value, place)

    def verdict(self, prediction: Any, truth: Any, place: str = "the answer") -> GradingResult:
        """Raises `Rejected`, with the reason, unless the prediction holds a solid."""
        reply = self.reply_in(prediction, place)
        reference = parse_reference(str(as_reply(truth, place)))
        if isinstance(reply, TruncatedReply):
            raise Rejected("the reply was cut off before its end")
        if isinstance(reply, bytes):
            solid, faceted = read_file(reply)
        else:
            program = reply if isinstance(reply, Program) else parse_reply(str(reply))
            solid, faceted = mesh_program(program, max(reference.size))
        validate_density(solid, reference.scale)
        return grade_solid(solid, reference, faceted)

    def measure(
        self, prediction: Any, truth: Any, facts: Facts, place: str, rotation: int = 0
    ) -> Measures:
        try:
            return self.worst | self.verdict(prediction, truth, place).measures
        except Rejected as rejection:
            return self.invalid(rejection)

    def invalid(self, rejection: Rejected) -> Invalid:
        return Invalid(self.worst | {"invalid": 1.0}, rejection.reason)

    def is_right(self, reply: str | float, truth: Any, facts: Facts, rotation: int) -> bool:
        return bool(self.measure(reply, truth, facts, "the answer")["solved"])

    def floor(self, truth: Any) -> Measures:
        """What the three silhouettes score."""
        reference = parse_reference(truth)
        _, line_f1, iou = reference.baselines
        return self.worst | reference.compute_measures(line_f1, iou, iou, solved=False)
