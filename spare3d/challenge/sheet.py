"""`spare3d challenge show`: a sheet of drawings with their boxes, and clouds with their parts."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np

from spare3d.arrays import Floats, Ints
from spare3d.challenge.coco import Annotation, read_dataset
from spare3d.challenge.dependencies import require_challenge_extra
from spare3d.challenge.plan import DETECTION, PARTS, PHASES, TRAIN
from spare3d.drawing.views import PAGE, VIEWS
from spare3d.errors import Spare3dError, unknown
from spare3d.outputs.figures.cloud import projected
from spare3d.outputs.figures.figure import MUTED, RULE, Figure, box, element, grid, stack, text
from spare3d.outputs.figures.layout import heading
from spare3d.outputs.printing import file_kind, save
from spare3d.paths import parse_local_path

COUNT, MOST_SHOWN, COLUMNS, GAP = 12, 60, 6, 8
SCALE = 2
_FEATURE_COLOURS = {"boss": "#15803d", "hole": "#2456d6"}  # no red, which is a hidden line
# Greys for the body, greens for what is added and warm colours for what is removed.
_PART_COLOURS = (
    *("#b6bcc6", "#a3b1c9", "#c4b8c9", "#a9bfc2", "#c7c2b0"),
    *("#15803d", "#0ea5e9", "#84cc16", "#1e3a8a", "#14b8a6"),
    *("#ea580c", "#c026d3", "#eab308", "#9f1239", "#f9a8d4"),
)


def show_challenge(
    challenge: str | PathLike[str],
    out: str | PathLike[str],
    *,
    phase: str = TRAIN,
    count: int = COUNT,
    force: bool = False,
) -> None:
    """Write the first `count` items of the two labelled tracks to a .png, .svg or .pdf.

    `challenge` holds both bundles; for the training data, the public one is enough.
    """
    require_challenge_extra()
    root, out = parse_local_path(challenge, "challenge"), parse_local_path(out, "out")
    phase = phase.strip().lower()
    file_kind(out)
    if phase not in PHASES:
        raise unknown("phase", phase, PHASES)
    if not 1 <= count <= MOST_SHOWN:
        raise Spare3dError(f"a sheet shows from 1 to {MOST_SHOWN} of each track, not {count}")
    if out.is_dir() or (out.exists() and not force):
        raise Spare3dError(f"{out} exists; name another file, or replace a file with --force")
    public = root / "public" if (root / "public").is_dir() else root
    labelled, blocks = public if phase == TRAIN else root / "private", []
    if (truth := labelled / DETECTION / f"{phase}.json").is_file():
        blocks.append(heading("Feature detection", f"{phase} · bosses in green, holes in blue"))
        blocks.append(grid(list(_drawings(truth, public / DETECTION, count)), COLUMNS, GAP))
    if (truth := labelled / PARTS / f"{phase}-fine.h5").is_file():
        note = f"{phase} · each shape's near side in its own colours, then by fine part"
        blocks += [heading("Part recognition", note), _legend()]
        blocks.append(grid(list(_clouds(truth, count)), COLUMNS, GAP))
    if not blocks:
        raise Spare3dError(f"{root} holds no {phase} truth of {DETECTION} or {PARTS}")
    save(stack(blocks, 14).padded(16), out, SCALE)


def _panel(markup: str, label: str) -> Figure:
    edge = box(0, 0, PAGE, PAGE, "none", stroke=RULE, rx=6)
    return Figure(PAGE, PAGE, markup + edge + text(label, 8, 11, 9, MUTED))


def _drawings(truth: Path, folder: Path, count: int) -> Iterator[Figure]:
    dataset, boxes = read_dataset(truth), defaultdict[object, list[Annotation]](list)
    categories = {each["id"]: each for each in dataset["categories"]}
    for annotation in dataset["annotations"]:
        boxes[annotation["image_id"]].append(annotation)
    for image in dataset["images"][:count]:
        content = (folder / str(image["file_name"])).read_bytes()
        scale = PAGE / int.from_bytes(content[16:20])  # a PNG's width
        address = f"data:image/png;base64,{b64encode(content).decode()}"
        marks = [element("image", href=address, width=PAGE, height=PAGE)]
        last_row = (len(boxes[image["id"]]) - 1) // 2
        for k, annotation in enumerate(boxes[image["id"]]):
            category = categories[annotation["category_id"]]
            colour = _FEATURE_COLOURS.get(str(category["supercategory"]), MUTED)
            x, y, width, height = (scale * value for value in annotation["bbox"])
            marks.append(box(x, y, width, height, colour, fill_opacity=0.12, stroke=colour))
            marks.append(text(str(k + 1), x - 2, y + 3, 8, colour, "end", bold=True))
            place = 8 + k % 2 * 96, PAGE - 9 - 10 * (last_row - k // 2)
            marks.append(text(f"{k + 1} {category['name']}", *place, 8, colour))
        yield _panel("".join(marks), f"image {image['id']}")


def _legend() -> Figure:
    from spare3d.challenge.parts import LEVELS

    entries = [
        Figure(120, 14, box(0, 1, 12, 12, colour, rx=3) + text(name, 18, 7, 11))
        for name, colour in zip(LEVELS["fine"], _PART_COLOURS, strict=True)
    ]
    return grid(entries, 5, 4)


def _clouds(truth: Path, count: int) -> Iterator[Figure]:
    import h5py

    with h5py.File(truth, "r") as file:
        for i in range(min(count, len(file["points"]))):
            points, parts = file["points"][i], file["points_part_labels"][i]
            colours = [f"#{bytes(rgb).hex()}" for rgb in (points[:, 3:] * 255).astype(np.uint8)]
            dots, near, _ = projected(points[:, :3], VIEWS["2"])
            shape = file.attrs["shapes"][file["shape_label"][i]]
            yield _panel(_dots(dots, colours, near), f"shape {file['shape_id'][i].decode()}")
            yield _panel(_dots(dots, [_PART_COLOURS[part] for part in parts], near), shape)


def _dots(dots: Floats, colours: list[str], shown: Ints) -> str:
    return "".join(
        element("circle", cx=float(dots[i, 0]), cy=float(dots[i, 1]), r=2.4, fill=colours[i])
        for i in shown
    )
