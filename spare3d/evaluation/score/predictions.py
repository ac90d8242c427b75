"""Finding predictions, on disk or in a zip. A file is read when it is scored."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from spare3d.answers import Number, Worded
from spare3d.answers.solid import FILES
from spare3d.errors import Spare3dError
from spare3d.evaluation.score.answer_files import answer_rows
from spare3d.evaluation.score.columns import Wanted
from spare3d.tasks.statement import Statement

MOST_BYTES = 1 << 30  # of a file of answers
MOST_ITEM_BYTES = 1 << 27  # of one image or cloud

_ONE_EACH = (".png", ".npy", *FILES)  # files that hold one prediction
_MARKED = re.compile(r"(?P<digits>.*?)(?:-(?P<mark>[0-9a-f]{6}))?(?:-r(?P<rotation>.*))?", re.S)
_NUMBER = re.compile(r"\d{1,20}([.,]\d{1,20})?(e\+?\d{1,2})?", re.A)
_GROUPED = re.compile(r"\d{1,3}([,.'’\s]\d{3}){2}")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


class Prediction(NamedTuple):
    place: str  # its file and row, for messages
    digits: str  # of its id, as the release writes them; or what was typed, if that is no number
    mark: str  # which ties it to one release; an id typed by hand has none
    rotation: int  # of the options, if an export turned them
    suffix: str  # of such files as it came in; a value given in Python has none
    load: Callable[[], Any]

    @property
    def id(self) -> str:
        return f"{self.digits}-{self.mark}" if self.mark else self.digits

    def holding(self, value: Any) -> "Prediction":
        return self._replace(load=lambda: value)


def read_predictions(
    source: Traversable | Mapping[Any, Any],
    statements: Iterable[Statement],
    column: str | None = None,
) -> list[Prediction]:
    """From a file or a folder, as a `Path` or a `zipfile.Path`; or from a mapping of ids."""
    if isinstance(source, Mapping):
        return [_held("the predictions", id, None, "", value) for id, value in source.items()]
    kinds = {statement.name: statement.answer for statement in statements}
    wanted = Wanted(column, any(isinstance(kind, Number) for kind in kinds.values()))
    return [each for file in _files(source, kinds) for each in _in_file(file, wanted)]


def _files(source: Traversable, tasks: Container[str]) -> Iterator[Traversable]:
    """Of a folder: its images, clouds and solids, and what is named for a task, or as a run's."""
    if not source.is_dir():
        yield source
        return
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name):
        name = PurePosixPath(entry.name.lower())
        if (
            name.stem.replace("_", "-") in tasks
            or (name.stem == "predictions" and name.suffix in ("", *Worded.suffixes))
            or (name.suffix in (*_ONE_EACH, ".npz") and not name.name.startswith("."))
        ):
            yield from _files(entry, tasks)


def _in_file(file: Traversable, wanted: Wanted) -> Iterator[Prediction]:
    name, opened = PurePosixPath(file.name), lambda: file.open("rb")
    if (suffix := name.suffix.lower()) in _ONE_EACH:
        yield _stored(file.name, name.stem, suffix, opened)
    elif suffix == ".npz":
        try:
            archive = zipfile.ZipFile(_seekable(file))
        except _DAMAGE:
            raise Spare3dError(f"{file.name} is not an .npz archive") from None
        for member in archive.infolist():
            id = member.filename.removesuffix(".npy")
            yield _stored(f"{file.name}, {id[:40]}", id, suffix, partial(archive.open, member))
    else:
        for row in answer_rows(_content(file.name, opened, MOST_BYTES), file.name, wanted):
            yield _held(row.place, row.id, row.rotation, ".csv", row.answer)


def _seekable(file: Traversable) -> Any:
    """Seeking back in a zip's member unpacks it again from its start, so that is held whole."""
    if isinstance(file, zipfile.Path):
        return io.BytesIO(_content(file.name, lambda: file.open("rb"), MOST_BYTES))
    return file


def _content(place: str, opened: Callable[[], IO[bytes]], most: int, refused: bool = True) -> bytes:
    """A longer file is `refused`, or else cut short, for its own judge to score as too large."""
    chunks, length = [], 0
    try:
        with opened() as file:
            while length <= most and (chunk := file.read(1 << 20)):
                chunks.append(chunk)
                length += len(chunk)
    except _DAMAGE as error:
        raise Spare3dError(f"{place} cannot be unpacked: {error}") from None
    if length > most and refused:
        raise Spare3dError(f"{place} is over the limit of {most >> 20} MB")
    return b"".join(chunks)


def _stored(place: str, id: str, suffix: str, opened: Callable[[], IO[bytes]]) -> Prediction:
    load = partial(_content, place, opened, MOST_ITEM_BYTES, refused=suffix not in FILES)
    return Prediction(place, *_identity(place, id, None), suffix, load)


def _held(place: str, id: object, rotation: object, suffix: str, value: Any) -> Prediction:
    return Prediction(place, *_identity(place, id, rotation), suffix, lambda: value)


def _identity(place: str, id: object, rotation: object) -> tuple[str, str, int]:
    """The digits, whatever a spreadsheet did to them; the mark; and the rotation, as in "ID-r2"."""
    parts = _MARKED.fullmatch(str(id).strip().lstrip("='").strip('"').lower()[:200])
    assert parts
    turn = parts["rotation"] or ("" if rotation is None else str(rotation).strip()) or "0"
    number, turns = whole_number(parts["digits"]), whole_number(turn)
    if number is None:
        return str(id).strip(), "", 0
    if turns is None:
        raise Spare3dError(f"{place}: the rotation must be a whole number, not {turn[:40]!r}")
    return f"{number:08d}", parts["mark"] or "", turns


def whole_number(text: str) -> int | None:
    if _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    if _NUMBER.fullmatch(text) and (value := Decimal(text.replace(",", "."))) == int(value):
        return int(value)
    return None
