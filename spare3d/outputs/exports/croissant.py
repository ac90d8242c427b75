"""The release's Parquet files, with Croissant 1.1 metadata that describes their columns."""

from typing import Any

import pyarrow as pa

from spare3d.drawing.styles import Style
from spare3d.files import checksum, write_json
from spare3d.outputs.exports.format import Format, Target
from spare3d.outputs.release import Release
from spare3d.outputs.release.card import CITATION
from spare3d.outputs.release.files import ShardFile
from spare3d.outputs.release.licensing import find_origins, format_terms
from spare3d.outputs.release.rows import row_of, schema, writing_rows
from spare3d.tasks.statement import Statement

Node = dict[str, Any]
PARQUET = "application/x-parquet"
CC0 = "https://creativecommons.org/publicdomain/zero/1.0/"

_TERMS = """arrayShape citeAs column data equivalentProperty extract field fileObject fileProperty
fileSet format includes isArray isLiveDataset jsonPath key md5 parentField path recordSet references
regex repeated replace samplingRate separator source subField transform containedIn"""
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    **{term: f"cr:{term}" for term in _TERMS.split()},
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
}
# Each column's type, its shape if it is an array, and its meaning.
_COLUMNS = {
    "id": ("sc:Text", None, "The question's id, which is unique across tasks."),
    "difficulty": ("sc:Float", None, "From 0 to 1."),
    "points": ("sc:Float", "-1,3", "The surface, centred and divided by the longest side. Truth."),
    "family": ("sc:Text", None, "Related solids share a family, and so a split. Truth."),
    "source": ("sc:Text", None, "Where the solid is from."),
    "primitives": ("sc:Integer", None, "How many features a generated solid has. Truth."),
    "recipe": ("sc:Text", None, "JSON that rebuilds the question's solids. Truth."),
    "reference": ("sc:Text", None, "All that the judge of a solid needs. Truth."),
}
_ANSWERS = {
    pa.int8(): ("sc:Integer", None, "The right option's place, from 0. Truth."),
    pa.float64(): ("sc:Float", None, "The right number. Truth."),
    pa.string(): ("sc:Text", None, "A true CSG program, or nothing for a STEP solid. Truth."),
}
_TYPES = {"integer": "sc:Integer", "number": "sc:Float", "text": "sc:Text"}


def write_file(file: ShardFile, target: Target) -> str:
    """Returns its checksum."""
    (target.folder / file.task).mkdir(exist_ok=True)
    copy = target.folder / file.name
    if file.restyled:
        with writing_rows(copy, file.statement) as rows:
            for question in file.questions():
                rows.add(row_of(question))
        return checksum(copy)
    with file.reading() as path:
        content = path.read_bytes()
    copy.write_bytes(content)
    return file.sha256


def _field(task: str, name: str, kind: str, description: str, **source: Node) -> Node:
    return {
        "@type": "cr:Field",
        "@id": f"{task}/{name}",
        "name": name,
        "description": description,
        "dataType": kind,
        "source": {"fileSet": {"@id": f"{task}-files"}, "extract": {"column": name}, **source},
    }


def _record_set(statement: Statement, style: Style) -> Node:
    task, columns = statement.name, dict(_COLUMNS)
    split = _field(
        task,
        "split",
        "sc:Text",
        "train, validation or test.",
        extract={"fileProperty": "filename"},
        transform={"regex": r"^([a-z]+)-\d+\.parquet$"},
    )
    fields = [split | {"references": {"field": {"@id": "splits/name"}}}]
    for name, fact in statement.facts.items():
        columns[name] = _TYPES[fact.removesuffix("s")], "-1" * fact.endswith("s"), "Given."
    stored = schema(statement)
    if "answer" in stored.names:
        columns["answer"] = _ANSWERS[stored.field("answer").type]
    for name in stored.names:
        if name in columns:
            kind, shape, description = columns[name]
            array = {"isArray": True, "arrayShape": shape} if shape else {}
            fields.append(_field(task, name, kind, description) | array)
    for name in statement.drawings:
        meaning = f"The {name} drawing. {style.legend}"
        fields.append(
            _field(task, name, "sc:ImageObject", meaning, transform={"jsonPath": "bytes"})
        )
        fields.append(_field(task, f"{name}_svg", "sc:Text", f"The {name} drawing as SVG."))
    return {
        "@type": "cr:RecordSet",
        "@id": task,
        "name": task,
        "description": statement.asks,
        "key": {"@id": f"{task}/id"},
        "field": fields,
    }


def _splits(release: Release) -> Node:
    names = dict.fromkeys(file.split for file in release.files)
    return {
        "@type": "cr:RecordSet",
        "@id": "splits",
        "name": "splits",
        "dataType": "cr:Split",
        "key": {"@id": "splits/name"},
        "field": [
            {"@type": "cr:Field", "@id": "splits/name", "name": "name", "dataType": "sc:Text"}
        ],
        "data": [{"splits/name": name} for name in names],
    }


def _distribution(release: Release, checksums: list[str]) -> list[Node]:
    sets = [
        {"@type": "cr:FileSet", "@id": f"{task}-files", "includes": f"{task}/*.parquet"}
        for task in release.tasks
    ]
    files = [
        {"@type": "cr:FileObject", "@id": file.name, "contentUrl": file.name, "sha256": sha256}
        for file, sha256 in zip(release.files, checksums, strict=True)
    ]
    return [node | {"name": node["@id"], "encodingFormat": PARQUET} for node in sets + files]


def finish(release: Release, target: Target, results: list[str]) -> None:
    from_csg = not release.manifest["catalogue"]
    metadata = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.1",
        "name": f"spare3d-{release.hash}",
        "description": (
            "Spatial-reasoning questions on the front, top and right line drawings of"
            f" {release.made_from}, in the form of SPARE3D."
        ),
        "version": release.manifest["version"],
        "keywords": ["spatial reasoning", "CAD", "line drawings"],
        "citeAs": CITATION.strip("`\n").removeprefix("bibtex\n"),
        # Files have no one licence to link to, so their terms are given as text.
        **({"license": CC0} if from_csg else {"creditText": format_terms(find_origins(release))}),
        "distribution": _distribution(release, results),
        "recordSet": [
            _splits(release),
            *(_record_set(release.statement(t), release.style) for t in release.tasks),
        ],
    }
    write_json(target.folder / "croissant.json", metadata)


FORMAT = Format(write_file, finish)
