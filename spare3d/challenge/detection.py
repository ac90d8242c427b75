"""Scoring feature detection: COCO's mean average precision, at both levels of class."""

import io
import logging
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from spare3d.challenge.coco import Dataset, Detection, read_dataset, read_detections

METRICS = ("map", "map_small", "map_medium", "map_large")  # in the order of COCO's area ranges
MOST_DETECTIONS = 100  # of one class in one image; COCO's own limit

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class DetectionTruth:
    dataset: Dataset

    ranked_by = ("map", "coarse_map")
    grader_version = 1  # increment it when a submission can get different metrics than before

    @classmethod
    def read(cls, path: Path) -> Self:
        dataset = read_dataset(path)
        if not dataset["annotations"]:
            log.warning("%s holds no boxes, so submissions are checked but get no score", path)
        return cls(dataset)

    def score(self, submission: Path) -> dict[str, Any]:
        detections, categories = (
            read_detections(submission, self.dataset),
            self.dataset["categories"],
        )
        fine = {each["id"]: each["id"] for each in categories}
        coarse = {each["id"]: each.get("supercategory") or (each["id"],) for each in categories}
        above = self._precisions(detections, coarse)
        metrics = self._precisions(detections, fine) | {f"coarse_{k}": v for k, v in above.items()}
        return metrics | {"grader_version": self.grader_version}

    def _precisions(
        self, detections: list[Detection], classes: Mapping[int | str, object]
    ) -> dict[str, float | None]:
        """None for a size of which the truth has no box."""
        # In the order of their ids, by which COCO breaks ties of score.
        ids = sorted({i["id"] for i in self.dataset["images"]}, key=lambda i: (type(i) is str, i))
        images = {image: number for number, image in enumerate(ids)}
        numbers = {name: number for number, name in enumerate(dict.fromkeys(classes.values()))}
        labels = {category: numbers[name] for category, name in classes.items()}
        with redirect_stdout(io.StringIO()):
            sides = (_indexed(b, images, labels) for b in (self.dataset["annotations"], detections))
            evaluation = COCOeval(*sides, "bbox")
            evaluation.params.maxDets = [MOST_DETECTIONS]
            evaluation.evaluate()
            evaluation.accumulate()
        by_size = (evaluation.eval["precision"][:, :, :, k] for k in range(len(METRICS)))
        measured = (precision[precision > -1] for precision in by_size)
        # Rounding undoes the epsilon in COCO's divisor, which keeps a perfect score just under 1.
        means = [round(float(each.mean()), 12) if each.size else None for each in measured]
        return dict(zip(METRICS, means, strict=True))


def _indexed(
    boxes: Sequence[Mapping[str, Any]],
    images: Mapping[int | str, int],
    labels: Mapping[int | str, int],
) -> COCO:
    index = COCO()
    index.dataset = {
        "images": [{"id": number} for number in images.values()],
        "categories": [{"id": number} for number in set(labels.values())],
        "annotations": [
            {
                "id": number,  # from 1, since COCO takes a match with id 0 for no match
                "image_id": images[box["image_id"]],
                "category_id": labels[box["category_id"]],
                "bbox": list(box["bbox"]),
                "area": box.get("area") or box["bbox"][2] * box["bbox"][3],
                "iscrowd": bool(box.get("iscrowd")),
                "score": box.get("score"),
            }
            for number, box in enumerate(boxes, start=1)
        ],
    }
    index.createIndex()
    return index
