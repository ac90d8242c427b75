"""Reading COCO files: any truth, and submissions as a whole dataset or a results list."""

import json
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, NotRequired, TypedDict

from pydantic import ConfigDict, FailFast, Field, PlainValidator, TypeAdapter, ValidationError

from spare3d.challenge import archives
from spare3d.errors import Spare3dError
from spare3d.records import first_fault

FARTHEST = 1e5  # px; COCO leaves out a box of more than this squared
MOST_VALUES = 20_000_000  # about two million boxes; a parsed value takes up to 100 bytes


def _plain_id(given: object) -> int | str:
    """A whole number is the same id in quotes, or with a decimal point."""
    if type(given) is int or (isinstance(given, float) and given.is_integer()):
        return int(given)
    if isinstance(given, str):
        return int(given) if given.isdecimal() else given
    raise ValueError("an id is a whole number or text")


Id = Annotated[int | str, PlainValidator(_plain_id)]
Position = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST, strict=True)]
Length = Annotated[float, Field(ge=0, le=FARTHEST, strict=True)]


class Box(TypedDict):
    image_id: Id
    category_id: Id
    bbox: tuple[Position, Position, Length, Length]


class Annotation(Box):
    area: NotRequired[float | None]
    iscrowd: NotRequired[bool | None]


class Detection(Box):
    score: Annotated[float, Field(strict=True)]


class Image(TypedDict):
    id: Id
    file_name: NotRequired[str | None]


class Category(TypedDict):
    id: Id
    name: NotRequired[str | None]
    supercategory: NotRequired[str | None]


class Dataset(TypedDict):
    images: list[Image]
    annotations: list[Annotation]
    categories: list[Category]


class _Submission(TypedDict):
    annotations: Annotated[list[Detection], FailFast()]
    images: NotRequired[Annotated[list[Image], FailFast()]]
    categories: NotRequired[Annotated[list[Category], FailFast()]]


def _parsed(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Spare3dError(f"{path} is not valid JSON: {error}") from None


def _validated(form: Any, value: Any, path: Path) -> Any:
    # A config can be given only to a container of a TypedDict.
    adapter = TypeAdapter(form | None, config=ConfigDict(allow_inf_nan=False))
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        raise Spare3dError(f"{path}: {first_fault(error)}") from None


def read_dataset(path: Path) -> Dataset:
    value = _parsed(path.read_bytes(), path)
    if not isinstance(value, dict):
        raise Spare3dError(f"{path} is not a COCO dataset, with images, annotations and categories")
    dataset: Dataset = _validated(Dataset, value, path)
    _require_known(dataset["annotations"], dataset, path)
    return dataset


def _content(path: Path) -> bytes:
    if archives.is_zip(path):
        with archives.opened(path) as archive:
            return archives.unpacked(archive, archives.only_member(archive, (".json",), "JSON"))
    archives.require_small(path)
    return path.read_bytes()


def read_detections(path: Path, truth: Dataset) -> list[Detection]:
    content = _content(path)
    if sum(map(content.count, (b",", b"[", b"{"))) > MOST_VALUES:
        raise Spare3dError(f"{path} holds more than the limit of {MOST_VALUES:,} JSON values")
    value = _parsed(content, path)
    if not isinstance(value, dict | list):
        raise Spare3dError(f"{path} is neither a COCO dataset nor a list of results")
    whole = value if isinstance(value, dict) else {"annotations": value}
    given: _Submission = _validated(_Submission, whole, path)
    _require_known(given["annotations"], truth, path)
    _require_same("image", "file_name", given.get("images", []), truth["images"], path)
    _require_same("category", "name", given.get("categories", []), truth["categories"], path)
    return given["annotations"]


def _require_known(boxes: list[Any], truth: Dataset, path: Path) -> None:
    for key, listed in (("image_id", truth["images"]), ("category_id", truth["categories"])):
        known = {each["id"] for each in listed}
        for place, box in enumerate(boxes):
            if box[key] not in known:
                raise Spare3dError(f"{path}: annotations.{place}: unknown {key} {box[key]!r:.80}")


def _require_same(what: str, key: str, theirs: list[Any], ours: list[Any], path: Path) -> None:
    """A submission that numbers things its own way would otherwise just score badly."""
    names = {each["id"]: each.get(key) for each in ours}
    for each in theirs:
        given, true = each.get(key), names.get(each["id"])
        if given and true and _bare(given) != _bare(true):
            raise Spare3dError(
                f"{path}: {what} {each['id']!r} is {given!r:.80}, but in the truth it is {true!r}"
            )


def _bare(name: str) -> str:
    return PureWindowsPath(name).stem.casefold().replace("_", " ").strip()
