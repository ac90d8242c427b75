"""What lmms-eval calls for spare3d's tasks."""

import json
from pathlib import Path
from typing import Any

from spare3d.outputs.exports.harness.marking import mark

Record = dict[str, Any]


def doc_to_visual(doc: Record) -> list[Any]:
    return [image.convert("RGB") for image in doc["images"]]


def doc_to_text(doc: Record, lmms_eval_specific_kwargs: object = None) -> str:
    """For models that take all the images first."""
    return str(doc["prompt"]).replace(" <image>", "")


def doc_to_messages(doc: Record, lmms_eval_specific_kwargs: object = None) -> list[Record]:
    first, *others = doc["prompt"].split("<image>")
    content = [{"type": "text", "text": first}]
    for place, image in enumerate(doc_to_visual(doc)):
        content += [{"type": "image", "url": image}, {"type": "text", "text": others[place]}]
    return [{"role": "user", "content": content}]


def process_results(doc: Record, results: list[str]) -> dict[str, Record]:
    record = {name: doc[name] for name in ("id", "rotation", "task", "split")}
    record["prediction"] = results[0]
    record["reward"] = mark(results[0], doc["answer"], doc) or 0.0
    record["score"] = float(record["reward"] == 1)
    return {"accuracy": record} | ({"reward": record} if doc["reference"] else {})


def process_rotated_results(doc: Record, results: list[str]) -> dict[str, Record]:
    metrics = process_results(doc, results)
    return {**metrics, "circular_accuracy": metrics["accuracy"]}


def accuracy(records: list[Record], args: Any = None) -> float:
    """With --output_path, this also leaves the answers there for `spare3d score`."""
    if getattr(args, "output_path", None):
        folder = Path(args.output_path, f"predictions-{records[0]['split']}")
        folder.mkdir(parents=True, exist_ok=True)
        lines = "".join(json.dumps(record) + "\n" for record in records)
        (folder / f"{records[0]['task']}.jsonl").write_text(lines)
    return float(sum(record["score"] for record in records) / len(records))


def reward(records: list[Record]) -> float:
    return float(sum(record["reward"] for record in records) / len(records))


def circular_accuracy(records: list[Record]) -> float:
    """The share of questions that are right under every rotation."""
    wrong = {record["id"] for record in records if not record["score"]}
    return 1 - len(wrong) / len({record["id"] for record in records})
