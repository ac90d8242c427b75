"""The public bundle's README: all that an entrant needs, for the tracks that it holds."""

from tabulate import tabulate

from spare3d.challenge.grounding import GROUPS, LEAST_IOU, submission_layout
from spare3d.challenge.parts import POINTS
from spare3d.challenge.plan import DETECTION, PARTS, PHASES, Plan
from spare3d.tasks.statement import filled

_START = """\
# A spare3d challenge

Each track has a folder with labelled training data, and a development and a final test set.
Its `template-<phase>` files are valid submissions that answer nothing. For a baseline to start
from, run this, which needs numpy, Pillow and h5py:

    python starter.py submissions

It writes `submissions/<track>/<phase>.<ending>`. Submit one file for each track and phase.

Drawings are orthographic, with Z up. Black lines are visible edges, and red lines are hidden ones.
The front view looks along +Y, the top view along -Z and the right view along -X. Poses 1 to 4 look
from above, from the corners (-X, -Y), (+X, -Y), (+X, +Y) and (-X, +Y); poses 5 to 8 look from
below the same corners. Points are centred on the solid's bounding box and divided by its longest
side.
"""
_SHARDS = """\
`<phase>-NNNNN.tar` are WebDataset shards. A sample has `<id>.json` and PNG drawings: {drawings}.
"""
_DETECTION = """\
Box each boss and hole that a drawing shows. A box holds all of the feature's faces, hidden or not.

`train.json` is a COCO dataset, and `template-<phase>.json` lists a test set's images. File names
start from this track's folder. Submit a zip that holds one JSON file: the template with
annotations added, or just their list. Each has `image_id`, `category_id`, `bbox` as
`[x, y, w, h]`, and `score`. Ranked by mAP over IoU 0.5:0.05:0.95.
"""
_PARTS = f"""\
Give each shape's class, and each point's part and material.

`<phase>.h5` has `points` (N × {POINTS} × 6: position, then colour from 0 to 1), `shape_id` and
`style_id`. `train-coarse.h5` and `train-fine.h5` add `shape_label`, `points_part_labels` and
`points_mat_labels`, and name the labels in the attributes `shapes`, `parts` and `materials`.
Submit one HDF5 file for each level, in the order of the test file:

{{datasets}}

Other integer types are read too, but keep to a signed one: h5py stores -1 as 0 in an unsigned
dataset, which is another answer. Writing into a copy of the template is safe.

`point_grouping` gives each point's row of `part_mat_pairs`, from 0 to {GROUPS - 1}, or -1 for none.
Pad the pairs with -1. Where a shape's pairs are all -1, its points are grouped by `part_labels`,
and each group takes its commonest material. Each primitive has a material of its own, so two
primitives with one part label need two groups. Ranked by the share of shapes for which every true
(part, material) pair is predicted, by a group that overlaps it at IoU ≥ {LEAST_IOU}.
"""
_SOURCES = """\
The tasks' solids include files, which are not in this bundle. `training-files.json`
lists those of the training data, by name and SHA-256. `LICENSE.md` gives their terms.
"""


def public_readme(plan: Plan, counts: dict[str, dict[str, int]]) -> str:
    sizes = [[track, *map(str, count.values())] for track, count in counts.items()]
    parts = [_START, tabulate(sizes, ["track", *PHASES], "github") + "\n"]
    if plan.settings.roots:
        parts.append(_SOURCES)
    return "\n".join(parts + [f"## {track}\n\n{_section(track, plan)}" for track in plan.tracks])


def _section(track: str, plan: Plan) -> str:
    if track == DETECTION:
        return _DETECTION
    if track == PARTS:
        rows = [
            [f"`{name}`", " × ".join(["N", *map(str, shape[1:])]), "int16"]
            for name, shape in submission_layout(1, POINTS).items()
        ]
        return _PARTS.format(datasets=tabulate(rows, ["dataset", "shape", "type"], "github"))
    statement = plan.statements[track]
    drawings = ", ".join(f"`{name}`" for name in statement.drawings)
    names = {name: f"`{name}`" for name in statement.facts}
    facts = f"The JSON gives {' and '.join(names.values())}.\n" if names else ""
    if statement.options:
        facts += "Drawing A is `option_0`, B is `option_1`, and so on.\n"
    asks = filled(statement.prompt or statement.heading or statement.asks, names)
    return f"{asks}\n\n{_SHARDS.format(drawings=drawings)}{facts}{statement.answer.instructions}"
