"""Write a simple baseline's submission for each track and phase of the challenge beside this file.

Usage: python starter.py OUT [TRACK ...]

Each track is one function, which shows how to read its data and write its submission.
It needs numpy, Pillow and h5py, and not spare3d.
"""

import argparse
import csv
import io
import json
import tarfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import h5py
import numpy as np
from PIL import Image

HERE = Path(__file__).resolve().parent
PHASES = ("development", "final")
MOST_EXAMPLES = 1000  # of the training data that a baseline looks at
GROUPS = 30


def samples(folder: Path, phase: str) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Each question's id, and its files by their endings, such as "front.png" and "json"."""
    for path in sorted(folder.glob(f"{phase}-*.tar")):
        with tarfile.open(path) as shard:
            for key, members in groupby(shard, lambda member: member.name.partition(".")[0]):
                files = {
                    member.name.partition(".")[2]: shard.extractfile(member) for member in members
                }
                yield key, {ending: file.read() for ending, file in files.items() if file}


def choose(folder: Path, phase: str, out: Path) -> None:
    """Always the commonest answer of the training data."""
    training = islice(samples(folder, "train"), MOST_EXAMPLES)
    answers = Counter(json.loads(files["json"])["answer"] for _, files in training)
    with (out / f"{phase}.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "answer"])
        rows.writerows([key, answers.most_common(1)[0][0]] for key, _ in samples(folder, phase))


def generate(folder: Path, phase: str, out: Path) -> None:
    """The answer of the training question whose given drawings are most alike."""

    def thumbnail(files: dict[str, bytes]) -> Any:
        views = (Image.open(io.BytesIO(files[name])) for name in sorted(given & files.keys()))
        return np.array([view.convert("L").resize((16, 16)) for view in views], float).ravel()

    training = [files for _, files in islice(samples(folder, "train"), MOST_EXAMPLES)]
    given = next(samples(folder, phase))[1].keys() - {"json"}
    [answer] = training[0].keys() - given - {"json"}
    known = np.array([thumbnail(files) for files in training])
    with ZipFile(out / f"{phase}.zip", "w") as archive:
        for key, files in samples(folder, phase):
            nearest = np.square(known - thumbnail(files)).sum(axis=1).argmin()
            archive.writestr(key + Path(answer).suffix, training[nearest][answer])


def construct(folder: Path, phase: str, out: Path) -> None:
    """A box of the overall size."""
    with (out / f"{phase}.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "answer"])
        for key, files in samples(folder, phase):
            size = [json.loads(files["json"])[side] for side in ("width", "depth", "height")]
            rows.writerow([key, json.dumps({"base": {"kind": "box", "size": size}})])


def detect(folder: Path, phase: str, out: Path) -> None:
    """One box around all the red lines, offered as each class, the commonest first."""
    annotations = json.loads((folder / "train.json").read_bytes())["annotations"]
    counts, results = Counter(each["category_id"] for each in annotations), []
    for image in json.loads((folder / f"template-{phase}.json").read_bytes())["images"]:
        pixels = np.asarray(Image.open(folder / image["file_name"]), int)
        ys, xs = np.nonzero(pixels[..., 0] - pixels[..., 1] > 100)
        if len(xs):
            box = np.array([xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1]).tolist()
            for category, count in counts.items():
                found = {"image_id": image["id"], "category_id": category, "bbox": box}
                results.append(found | {"score": count / len(annotations) / (box[2] * box[3])})
    with ZipFile(out / f"{phase}.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("results.json", json.dumps(results))


def recognise(folder: Path, phase: str, out: Path) -> None:
    """Materials by the nearest mean colour. The largest group is taken for the body."""
    with h5py.File(folder / f"{phase}.h5") as file:
        colours = file["points"][:, :, 3:]
    for level in ("coarse", "fine"):
        with h5py.File(folder / f"train-{level}.h5") as file:
            names = ("points", "shape_label", "points_part_labels", "points_mat_labels")
            points, shapes, parts, materials = (file[name][:MOST_EXAMPLES] for name in names)
            is_body = np.array([name.startswith("body") for name in file.attrs["parts"]])[parts]
        body, other = (np.bincount(parts[which]).argmax() for which in (is_body, ~is_body))
        seen = np.unique(materials)
        means = np.array([points[materials == each, 3:].mean(axis=0) for each in seen])
        labels = np.array([seen[np.square(c[:, None] - means).sum(2).argmin(1)] for c in colours])
        largest = np.array([np.bincount(each).argmax() for each in labels])
        with h5py.File(out / f"{phase}-{level}.h5", "w") as file:
            # Keep every dataset signed: in an unsigned one, h5py would store -1 as 0.
            file["shape_preds"] = np.full(len(labels), np.bincount(shapes).argmax(), np.int16)
            file["part_labels"] = np.where(labels == largest[:, None], body, other).astype(np.int16)
            file["mat_labels"] = labels.astype(np.int16)
            # Group g is material g. Pairs that are all -1 would have points grouped by part.
            pairs = np.full((len(labels), GROUPS, 2), -1, np.int16)
            pairs[:, seen, 0] = np.where(seen == largest[:, None], body, other)
            pairs[:, seen, 1] = seen
            file["part_mat_pairs"], file["point_grouping"] = pairs, labels.astype(np.int16)


# By a task's kind of answer, or by the track.
BASELINES: dict[str, Callable[[Path, str, Path], None]] = {
    "choice": choose,
    "number": choose,
    "image": generate,
    "cloud": generate,
    "solid": construct,
    "feature-detection": detect,
    "part-recognition": recognise,
}


def main() -> None:
    challenge = json.loads((HERE / "challenge.json").read_bytes())
    tracks = [track for track in challenge["tracks"] if (HERE / track).is_dir()]
    parser = argparse.ArgumentParser(description="Write a baseline's submissions.")
    parser.add_argument("out", nargs="?", type=Path, default="submissions", help="a new folder")
    parser.add_argument("tracks", nargs="*", help=f"of {', '.join(tracks)}; all by default")
    given = parser.parse_args()
    if not tracks or not set(given.tracks) <= set(tracks):
        parser.error(f"the tracks beside this script are: {', '.join(tracks) or 'none'}")
    folders = {track: given.out / track for track in given.tracks or tracks}
    if taken := [folder for folder in folders.values() if folder.exists()]:
        parser.error(f"{taken[0]} exists; name another folder")
    for track, folder in folders.items():
        folder.mkdir(parents=True)
        for phase in PHASES:
            kind = challenge["answers"].get(track, {"kind": track})["kind"]
            BASELINES[kind](HERE / track, phase, folder)
        print(*sorted(folder.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
