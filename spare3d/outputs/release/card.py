"""The dataset card: a release's README.md, which `datasets` also reads for its configs."""

import re
import shlex
import uuid
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from tabulate import tabulate

from spare3d.errors import listing
from spare3d.files import atomically
from spare3d.formatting import format_setting
from spare3d.outputs.release import Release
from spare3d.outputs.release.licensing import find_origins, format_terms
from spare3d.outputs.sheet import contact_sheet
from spare3d.sources.families import SPLITS
from spare3d.tasks import TASKS
from spare3d.tasks.floor import COLUMNS, rules_floor

CARD, EXAMPLES, LICENCE = "README.md", "examples.svg", "LICENSE.md"
FLOOR_QUESTIONS = 2000
_SHORTCUTS = "## Shortcuts"

_DEPARTURES = """\
Scores on this release are not directly comparable with those on the published SPARE3D dataset:

- The solids are different ones, and a solid's relatives are never in another split.
- Questions with look-alike options, symmetric solids, or blank, dot or blot drawings are left out.
- All drawings of a question share one frame, and line widths do not depend on the model's size.
- Each distractor is contradicted by the given drawings, and all options have one file size.
- Answers and asked poses are balanced exactly, and no drawing appears in two questions.
- A solid that has been used, or is too symmetric for a pose task, is cut once first. The table
  above gives the share.
"""
_SPLITS = """\
No held-out solid, or near copy of a file's, is in `train` here or in any release split as usual.
"""
_ALL_IN = """\
**Every file was put in `{0}` by request (`--all-in {0}`), whatever split its shape belongs to.**
Other releases and the stream may hold the same solids in other splits.
"""
_HARD = """\
- The `hard` profile also changes the tasks: a question's four poses are all from above or all from
  below, each solid is turned into one of 24 orientations, and the four cuts use one cutter, moved.
"""
# The Hub wants a link for a licence that it does not know.
_OWNERS_LICENCE = {
    "license": "other",
    "license_name": "terms-of-the-source-models",
    "license_link": LICENCE,
}
CITATION = """\
```bibtex
@inproceedings{han2020spare3d,
  title     = {{SPARE3D}: A Dataset for {SPA}tial {RE}asoning on Three-View Line Drawings},
  author    = {Han, Wenyu and Xiang, Siyuan and Liu, Chenhui and Wang, Ruoyu and Feng, Chen},
  booktitle = {CVPR},
  year      = {2020}
}
```
"""


def write_card(release: Release, scratch: Path) -> None:
    """With its picture, which is SVG so that it needs no system library. An edited one is kept."""

    def write(name: str, content: Callable[[], str]) -> None:
        if not (release.path / name).exists():
            with atomically(release.path / name, scratch) as temporary:
                temporary.write_text(content(), encoding="utf-8")

    firsts = [release.questions(task)[0] for task in release.tasks[:4]]
    header = yaml.safe_dump(_header(release.manifest), sort_keys=False)
    terms = format_terms(find_origins(release))
    write(EXAMPLES, lambda: contact_sheet(firsts, min(len(firsts), 2)).svg())
    if release.manifest["catalogue"]:
        write(LICENCE, lambda: terms)
    write(CARD, lambda: f"---\n{header}---\n{_body(release, terms)}")


def put_audit(release: Release, audit: str) -> None:
    """Only the card's section on shortcuts changes, since its owner may have edited the rest."""
    path, section = release.path / CARD, f"{_SHORTCUTS}\n\n{audit}\n\n"
    if not path.exists():
        write_card(release, release.path)
    text = path.read_bytes().decode(errors="surrogateescape")
    old = re.search(rf"^{_SHORTCUTS}\s*$.*?(?=^#|\Z)", text, re.M | re.S)
    text = text[: old.start()] + section + text[old.end() :] if old else f"{text}\n{section}"
    with atomically(path) as temporary:
        temporary.write_bytes(text.encode(errors="surrogateescape"))


def _header(manifest: dict[str, Any]) -> dict[str, Any]:
    configs = [
        {
            "config_name": task,
            # `datasets` returns stale rows for a rebuilt folder unless this YAML changes.
            "description": f"{task} of release {manifest['hash']}",
            "data_files": [
                {"split": split, "path": f"{task}/{split}-*.parquet"}
                for split, count in counts.items()
                if count
            ],
        }
        for task, counts in manifest["counts"].items()
    ]
    return {
        "pretty_name": "SPARE3D-style spatial reasoning questions",
        **(_OWNERS_LICENCE if manifest["catalogue"] else {"license": "cc0-1.0"}),
        "task_categories": ["visual-question-answering", "image-to-image", "image-to-3d"],
        "tags": ["spatial-reasoning", "cad", "line-drawings"],
        "configs": configs,
    }


def rebuild_command(settings: dict[str, Any]) -> str:
    words = ["spare3d", "build", "OUT"]
    for name, value in settings.items():
        if value in (None, []):
            continue
        is_repeated_option = name == "solids" and isinstance(value, list)
        for argument in value if is_repeated_option else [format_setting(name, value)]:
            words += [f"--{name.replace('_', '-')}", argument]
    return shlex.join(words)


def _task_row(task: str, release: Release) -> list[object]:
    statement, manifest = release.statement(task), release.manifest
    cut = 1 if statement.cuts else manifest["cut_first"][task] / release.settings["questions"]
    floor = rules_floor(statement, islice(release.questions(task).select(COLUMNS), FLOOR_QUESTIONS))
    counts = manifest["counts"][task].values()
    return [f"`{task}`", statement.asks, *counts, f"{cut:.0%}", f"{floor:.0%}" if floor else ""]


def _body(release: Release, terms: str) -> str:
    manifest, settings = release.manifest, release.settings
    headings = ["task", "question", *SPLITS, "solids cut", "blind floor"]
    tasks = tabulate([_task_row(task, release) for task in release.tasks], headings, "pipe")
    own = [task for task in release.tasks if task not in TASKS]
    code = f"In place of {listing(own)}, name the code, which is not spare3d's.\n\n" if own else ""
    splits = _ALL_IN.format(settings["all_in"]) if settings.get("all_in") else _SPLITS
    canary = uuid.uuid5(uuid.NAMESPACE_OID, manifest["hash"])
    command = rebuild_command(settings).replace("\n", " ")
    return f"""\
# Spatial reasoning on three-view line drawings

Every question is about one solid, shown in line drawings.
{release.style.legend}
This is release `{manifest["hash"]}`, made from {release.made_from} by
spare3d {manifest["version"]} with the `{settings["profile"]}` profile.

![Example questions, with each answer in green]({EXAMPLES})

{tasks}

{splits}
```python
from datasets import load_dataset

questions = load_dataset("path/to/this/folder", "{settings["tasks"][0]}")
```

Any `answer`, `witnesses`, `settled_by`, `reference`, `recipe`, `family`, `primitives` and `frame`
are truth: keep them from solvers.
`release.json` holds the settings, each view's camera, the rejections by reason and the checksums.

{_SHORTCUTS}

The blind floor above is what a task's rules allow without the given views. `spare3d audit --save`
measures other shortcuts, and puts the table here.

## Against the published dataset

{_DEPARTURES}{_HARD if settings["profile"] == "hard" else ""}
## Rebuilding it

    {command}

{code}## Licence

{terms}
## Citation

The tasks are those of SPARE3D.

{CITATION}
Canary, to keep this out of training corpora: spare3d-{canary}
"""
