"""Each style: its cost, how far options differ in it, its audit, and the tokens of a question."""

import argparse
import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import combinations
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import spare3d
from benchmarks.common import csg_specimens, print_table
from spare3d.arrays import Bytes
from spare3d.drawing.draw import Subject
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.masks import near
from spare3d.drawing.matching import unmatched
from spare3d.drawing.picture import Picture
from spare3d.drawing.polylines import UNIT
from spare3d.drawing.styles import STYLES, Style
from spare3d.drawing.views import PAGE, PAPER_VIEWS, fineness
from spare3d.evaluation.verify.rays import samples
from spare3d.outputs.prompts import MODEL_SIZE
from spare3d.sources.grammars import GRAMMARS
from spare3d.tasks import TASKS
from spare3d.tasks.counterexamples import draw_witness_views

CHOICES = [name for name, task in TASKS.items() if task.statement.answer.kind == "choice"]
LOOKS = [(style, size) for size in (PAGE, MODEL_SIZE) for style in STYLES.values()]
ROUNDS = 5
Row = tuple[object, ...]


def costs(count: int, seed: int) -> Iterator[Row]:
    """The least CPU time of several rounds, in which the styles take turns."""
    for source in GRAMMARS:
        programs = [recipe.program for _, recipe, _ in csg_specimens(count, seed, solids=source)]
        solids = [program.solid(fineness(PAGE)) for program in programs]
        stored = [subject[view] for subject in map(Subject, solids) for view in PAPER_VIEWS]

        def drawn(solids: list = solids) -> Iterator[Drawing]:
            return (subject[view] for subject in map(Subject, solids) for view in PAPER_VIEWS)

        cells = []
        for lines, size in ((drawn, PAGE), (stored.copy, PAGE), (stored.copy, MODEL_SIZE)):
            work = [partial(_files, lines, size, style) for style in STYLES.values()]
            paper, drafting = np.min([[each() for each in work] for _ in range(ROUNDS)], axis=0)
            cells.append(f"{1e6 * drafting / len(stored):.0f} µs, {drafting / paper:.2f}×")
        yield f"`{source}`", *cells


def _files(lines: Callable, size: int, style: Style) -> float:
    start = time.process_time()
    for drawing in lines():
        picture = Picture(drawing, size, style)
        picture.png(), picture.svg()
    return time.process_time() - start


def pairs_that_differ(release: spare3d.Release, count: int) -> Iterator[tuple[Drawing, Drawing]]:
    """Any two options, and each witness's view beside what its distractor implies."""
    library = release.library()
    for task in CHOICES:
        for question in release.questions(task)[:count]:
            yield from combinations(map(question.drawing, question.statement.options), 2)
            yield from (draw_witness_views(question, each, library) for each in question.witnesses)


def shown_difference(pair: tuple[Drawing, Drawing], render: Callable, style: Style) -> float:
    """px of line that one lacks, where only the pixels of the other have ink of that kind.

    So a gap between dashes does not count, and nor does a dash that only falls elsewhere.
    """
    masks, found = [style.read(render(each)) for each in pair], [0.0, 0.0]
    scale = len(masks[0][0]) / PAGE
    for has, lacks in ((0, 1), (1, 0)):
        for kind, layer in enumerate(("visible", "hidden")):
            own, other = (getattr(pair[i], layer) / UNIT for i in (has, lacks))
            points, lengths = samples(unmatched(own, other, 1.5))
            x, y = (points * scale).astype(int).T
            shows = masks[has][kind][y, x] & ~near(masks[lacks][kind], scale)[y, x]
            found[has] += lengths[shows].sum()
    return max(found)


def differences(pairs: list[tuple[Drawing, Drawing]]) -> Iterator[Row]:
    def rendered(style: Style, size: int, as_jpeg: bool, lines: Drawing) -> Bytes:
        image = Picture(lines, size, style).pixels()
        if as_jpeg:
            Image.fromarray(image).save(file := io.BytesIO(), "JPEG")
        return np.asarray(Image.open(file)) if as_jpeg else image

    for style, size in LOOKS:
        cells = []
        for as_jpeg in (False, True):
            render = partial(rendered, style, size, as_jpeg)
            found = [shown_difference(pair, render, style) for pair in pairs]
            cells += [f"{each:.0f}" for each in np.percentile(found, [0, 1, 50])]
        yield f"`{style.name}`, {size} px", *cells


def audits(release: spare3d.Release, jobs: int | None) -> Iterator[Row]:
    for style, size in LOOKS:
        tasks = spare3d.audit(release, style=style.name, size=size, jobs=jobs)["tasks"].values()
        probes = [probe for task in tasks for probe in task["probes"]]
        blind = max(probe["accuracy"] for probe in probes if probe["kind"] != "local")
        ceilings = [task["ceiling"]["accuracy"] for task in tasks if task["ceiling"]]
        yield (
            f"`{style.name}`, {size} px",
            f"{blind:.1%}",
            f"{min(ceilings):.1%}",
            f"{fmean(ceilings):.1%}",
        )


def tokens() -> Iterator[Row]:
    """Each processor is run, with its model's settings. A star marks an image that it resamples."""
    import transformers as hub

    def patches(processor: Callable, side: int, image: Image.Image) -> tuple[int, bool]:
        _, rows, columns = processor(image)["image_grid_thw"][0].tolist()
        return rows * columns // 4, (columns * side, rows * side) == image.size

    def tiles(processor: Callable, image: Image.Image) -> tuple[int, bool]:
        count, _, height, width = processor(image, return_tensors="pt")["pixel_values"].shape
        return 256 * count, max(count - 1, 1) * height * width == image.width * image.height

    def qwen(side: int, least: int, most: int) -> Callable:
        size = {"shortest_edge": least, "longest_edge": most}
        return partial(patches, hub.Qwen2VLImageProcessor(patch_size=side, size=size), side)

    def square(side: int) -> dict[str, int]:
        return {"height": side, "width": side}

    processors = {
        "Qwen2-VL, Qwen2.5-VL": qwen(14, 56**2, 3584**2),
        "Qwen3-VL": qwen(16, 256**2, 4096**2),
        "GLM-4V": partial(patches, hub.Glm4vImageProcessor(), 14),
        "InternVL": partial(
            tiles, hub.GotOcr2ImageProcessor(size=square(448), crop_to_patches=True)
        ),
        "Gemma 3": partial(tiles, hub.Gemma3ImageProcessor(size=square(896))),
    }
    forms = [
        ("prompt", PAGE),
        ("prompt", MODEL_SIZE),
        ("composite", MODEL_SIZE),
        ("composite", 224),
    ]
    asked = [spare3d.stream(CHOICES[0], form=f, size=size)[0]["images"] for f, size in forms]
    for name, process in processors.items():
        found = [(len(images), *process(Image.fromarray(images[0]))) for images in asked]
        yield name, *(f"{count * each:,}{'' if kept else '*'}" for count, each, kept in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["cost", "difference", "audit", "tokens"]
    parser.add_argument("--only", choices=parts, action="append", help="default: all")
    parser.add_argument("--questions", type=int, default=1500, help="a task, for the audit")
    parser.add_argument(
        "--compared", type=int, default=60, help="questions a task, for differences"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="default: all cores")
    given = parser.parse_args()
    parts = given.only or parts
    if "cost" in parts:
        heading = [
            "`drafting`, and over `paper`",
            "from the mesh",
            "from lines",
            "the same, 448 px",
        ]
        print_table(heading, costs(30, given.seed))
    if "tokens" in parts and find_spec("transformers"):
        heading = ["tokens", "7 × 200 px", "7 × 448 px", "composite, 448 px", "composite, 224 px"]
        print_table(heading, tokens())
    if not {"difference", "audit"}.isdisjoint(parts):
        with TemporaryDirectory() as folder:
            settings = {"tasks": CHOICES, "solids": list(GRAMMARS), "profile": "hard"}
            count = given.questions if "audit" in parts else 2 * given.compared
            release = spare3d.build(
                folder, questions=count, seed=given.seed, jobs=given.jobs, **settings
            )
            if "difference" in parts:
                pairs = list(pairs_that_differ(release, given.compared))
                heading = [f"px, in {len(pairs)} pairs", "least", "1%", "median"]
                print_table([*heading, "as JPEG: least", "1%", "median"], differences(pairs))
            if "audit" in parts:
                heading = ["", "best prior or blind probe", "lowest ceiling", "mean ceiling"]
                print_table(heading, audits(release, given.jobs))


if __name__ == "__main__":
    main()
