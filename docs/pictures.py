"""The README's pictures, from a small release built for the purpose. Run `make pictures`.

For other questions, give a seed: `python -m docs.pictures 3`.
"""

import io
import json
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap

import numpy as np
from PIL import Image

import spare3d
from benchmarks.judge import LADDER, Rung
from spare3d.answers.reading import LETTERS
from spare3d.drawing.draw import Subject
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.views import PAGE, POSES, fineness
from spare3d.errors import Rejected
from spare3d.outputs.figures.figure import MUTED, Figure, drawing_figure, grid, stack, text
from spare3d.outputs.figures.layout import (
    AISLE,
    BLOCK,
    GAP,
    Tile,
    framed,
    heading,
    option_tiles,
    tiles_figure,
)
from spare3d.outputs.figures.poses import pose_words, poses_figure
from spare3d.outputs.printing import png
from spare3d.primitives.program import Program, Step
from spare3d.primitives.shapes import Box, Cylinder
from spare3d.sources.grammars import GRAMMARS, Order
from spare3d.sources.library import Library
from spare3d.tasks.question import Question
from spare3d.viewer.evidence import evidence

IMAGES = Path(__file__).parent / "images"
QUESTIONS = 250
LADDERS = {
    "csg": (2, 3, 4, 5, 8, 12),
    "csg:parts": (4, 5, 6, 7, 8, 14),
    "csg:blocks": (2, 4, 8, 16, 40, 150),
}
# Plain enough that a reader can follow it around all eight poses.
BRACKET = Program(
    base=Box(size=(100, 64, 14)),
    steps=(
        Step(op="union", primitive=Box(size=(46, 14, 60), centre=(-27, 25, 23))),
        Step(op="difference", primitive=Cylinder(radius=14, height=30, centre=(22, -4, 0))),
    ),
)
LUG = [[-18, 10], [18, 10], {"centre": [0, 35], "radius": 13}]
CORNERS = [[-40, -25], {"at": [40, -25], "round": 10}, {"at": [40, 25], "round": 10}, [-40, 25]]
SEAT = [[0, 0], [3, 0], [3, 6], [5.5, 6], [5.5, 10], [0, 10]]
DRAFTED = {
    "base": {"kind": "extrude", "centre": [0, 0, 5], "height": 10, "profile": CORNERS},
    "steps": [
        {
            "op": "union",
            "primitive": {"kind": "extrude", "axis": "x", "centre": [-34, 0, 0], "height": 12}
            | {"profile": LUG, "holes": [{"centre": [0, 35], "radius": 7}]},
        },
        {
            "op": "difference",
            "primitive": {"kind": "revolve", "centre": [30, 15, 0], "profile": SEAT},
            "mirror": {"y": 0},
        },
        {"op": "difference", "primitive": {"kind": "box", "size": [20, 50, 8]}},
    ],
}


def length(segments: np.ndarray) -> float:
    return float(np.linalg.norm(segments[:, 2:] - segments[:, :2], axis=1).sum()) / UNIT


def looks(item: Question) -> float:
    """More for three full views, and for isometric drawings with long lines and little hidden."""
    drawings = {name: item.drawing(name) for name in item.names}
    given = drawings.keys() & item.statement.withheld
    fullness = min(length(drawings[name].visible) for name in given)
    clearness = [
        min(length(drawing.visible), 1100) - length(drawing.hidden) - 1.5 * len(drawing.visible)
        for name, drawing in drawings.items()
        if name not in given
    ]
    return fullness + min(clearness, default=0) - 600 * (item.difficulty or 0)


def question(item: Question) -> Figure:
    return stack([heading(item.heading), tiles_figure(item)], 10)


def tasks(items: list[Question]) -> Figure:
    figures = [stack([heading(item.task, item.heading), tiles_figure(item)], 8) for item in items]
    return grid(figures, 2, 40)


def witness(item: Question, library: Library) -> Figure:
    """The one whose evidence is least in hidden lines."""
    found = min(item.witnesses, key=lambda each: each.hidden / each.length)
    _, words, tiles = next(each for each in evidence(item, library) if each.option == found.option)
    given, implied = (Tile(tile.label, on_page(tile.figure)) for tile in tiles)
    options = option_tiles(item)
    sides = [
        grid([framed(options[i], PAGE, LETTERS[i], i == item.answer), framed(view)], 2, GAP)
        for i, view in ((item.answer, given), (found.option, implied))
    ]
    lines = [Figure(0, 10, text(line, 0, 5, 12.5, MUTED)) for line in wrap(words, 110)]
    title = heading(f"Why {LETTERS[found.option]} is wrong")
    return stack([title, *lines, grid(sides, 2, AISLE)], 10)


def on_page(figure: Figure) -> Figure:
    """In the middle of a tile, clear of its label."""
    scale = (PAGE - 44) / max(figure.width, figure.height)
    x, y = ((PAGE - scale * side) / 2 for side in (figure.width, figure.height))
    return Figure(PAGE, PAGE, figure.at(x, y + 10, scale))


def poses() -> Figure:
    subject = Subject(BRACKET.solid(fineness(4 * PAGE)))
    views = [
        framed(Tile("", drawing_figure(subject[pose])), PAGE, str(pose)).under(
            text(pose_words(pose), PAGE - 10, 17, 11.5, MUTED, "end")
        )
        for pose in POSES
    ]
    drawings = grid(views, 4, GAP)
    cage = poses_figure().at(-16, -20, 1.05 * BLOCK / PAGE)
    return Figure(BLOCK + drawings.width, BLOCK, cage + drawings.at(BLOCK, 0))


def sources(seed: int) -> Figure:
    """The first solids of each, with more primitives toward the right, and no hidden lines."""
    rng, rows = np.random.default_rng(seed), []
    for name, counts in LADDERS.items():
        figures = []
        while len(figures) < len(counts):
            order = Order((counts[len(figures)],) * 2, fineness(2 * PAGE), "train")
            with suppress(Rejected):
                lines = Subject(GRAMMARS[name].grow(order, rng, Counter())[1])[2]
                figures.append(drawing_figure(replace(lines, hidden=lines.hidden[:0])))
        title = heading(name, f"{counts[0]} to {counts[-1]} primitives")
        rows.append(stack([title, grid(figures, len(counts), 0)], 0))
    return stack(rows, 8)


def ladder(seed: int) -> Figure:
    tiles = []
    for name, typed in LADDER.items():
        if typed:
            drawn = (each.drawing("isometric") for each in Rung.of(5, seed=seed, **typed).questions)
            lines = sorted(drawn, key=lambda each: len(each.visible))[-2]
        else:
            lines = spare3d.draw(casting(), [2])["2"].lines
        seen = drawing_figure(replace(lines, hidden=lines.hidden[:0]))
        tiles.append(framed(Tile(name, seen)))
    return grid(tiles, 5, GAP)


def casting() -> object:
    """Stands for real files, which belong to their authors: no program gives its loft."""
    import cadquery as cq

    foot = cq.Workplane().box(100, 60, 10).edges("|Z").fillet(12)
    top = foot.faces(">Z").workplane()
    body = top.ellipse(30, 21).workplane(offset=45).center(8, 0).circle(14).loft()
    bored = body.faces(">Z").workplane(centerOption="CenterOfMass").cskHole(14, 20, 90)
    return bored.cut(cq.Workplane().rarray(80, 40, 2, 2).cylinder(40, 4))


def feedback(seed: int) -> None:
    """For a part that has lost its last feature, and has the one before it out of place."""
    sample = spare3d.stream("solid-generation", solids="csg:parts", seed=seed)[5]
    program = json.loads(sample["answer"])
    *program["steps"], _ = program["steps"]
    moved = program["steps"][-1]["primitive"]
    moved["centre"] = [at + 5 for at in moved.get("centre", (0, 0, 0))]
    save("feedback.png", Image.fromarray(spare3d.feedback(sample, program, size=320).image))


def sheets(seed: int) -> None:
    drawn = spare3d.draw_sheet(DRAFTED, title="Bracket").png(1050)
    save("sheet.png", Image.open(io.BytesIO(drawn)).convert("RGB"))
    look = {"style": "drafting", "size": 336, "projection": "first-angle"}
    asked = spare3d.stream("section", solids="csg:parts", seed=seed, form="composite", **look)
    save("composite.png", Image.fromarray(asked[1]["images"][0]))


def write(name: str, figure: Figure, scale: float) -> None:
    save(name, Image.open(io.BytesIO(png(figure.padded(20), scale))).convert("RGB"))


def save(name: str, picture: Image.Image) -> None:
    """With a palette, which makes line drawings a third of the size."""
    picture.quantize(256, kmeans=1).save(IMAGES / name, optimize=True)
    print(f"{name}: {(IMAGES / name).stat().st_size // 1024} KB")


def main(seed: str = "0") -> None:
    IMAGES.mkdir(exist_ok=True)
    write("sources.png", sources(int(seed)), 1.2)
    write("ladder.png", ladder(int(seed)), 1.3)
    feedback(int(seed))
    sheets(int(seed))
    with TemporaryDirectory() as folder:
        release = spare3d.build(folder, questions=QUESTIONS, tasks="all", seed=seed, jobs=1)
        ranked = [sorted(release.questions(t), key=looks, reverse=True) for t in release.tasks]
        three_view, to_pose, from_pose, drawn, clouds, missing, section, solid = ranked
        cloud = next(item for item in clouds if item.family == drawn[1].family)
        library = release.library()
        write("question.png", question(three_view[0]), 2)
        best = [three_view[1], to_pose[0], from_pose[0], missing[0], section[0], drawn[0], cloud]
        best.append(solid[0])
        write("tasks.png", tasks(best), 1.1)
        write("witness.png", witness(three_view[0], library), 2)
        write("poses.png", poses(), 1.4)


if __name__ == "__main__":
    main(*sys.argv[1:])
