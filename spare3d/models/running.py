"""A language model's run on a release: its settings and its folder."""

import json
import logging
import math
import re
from collections.abc import Mapping
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from spare3d.claims import claimed, discard, is_ours
from spare3d.errors import Spare3dError, listing, missing_extra
from spare3d.files import require_vacant, write_json
from spare3d.outputs.exports import export
from spare3d.outputs.release import Release, as_release
from spare3d.paths import parse_local_path

log = logging.getLogger(__name__)

RUNS = Path("runs")
SETTINGS = "run.json"
GRADER_VERSIONS = "grader_versions"  # not a setting, since `score` grades saved replies again


def run(
    release: Release | str | PathLike[str],
    model: str,
    *,
    out: str | PathLike[str] | None = None,
    server: str | None = None,
    task: str | None = None,
    split: str = "test",
    limit: int | None = None,
    max_tokens: int = 2048,
    temperature: float | None = None,
    connections: int | None = None,
    processor: Mapping[str, Any] | None = None,
    progress: bool = False,
    **shown: Any,
) -> Path:
    """Ask the model, or go on asking it. The folder that is returned is a run, for `score`.

    `shown` holds the options of `export` that say how questions are put.
    """
    release, model, processor = as_release(release), str(model).strip(), dict(processor or {})
    out = parse_local_path(out, "out") if out else None
    if not server:
        parse_local_path(model, "a local model")
    _require_sound(model, server, processor, temperature, [limit, max_tokens, connections])
    if not all(map(find_spec, ["inspect_ai", "openai" if server else "transformers"])):
        raise missing_extra("running a model", "run")
    from spare3d.models import asking

    name = re.sub(r"[^\w.-]", "-", Path(model).name).strip(".") or "model"
    folder = out or RUNS / release.path.resolve().name / name
    generation = {"max_tokens": max_tokens, "temperature": temperature}
    settings: dict[str, Any] = {
        "release": release.hash,
        "model": model,
        "task": task,
        "split": split,
    }
    settings |= generation | {"processor": processor or None} | shown
    settings = {
        key: each for key, each in settings.items() if each is not None and each is not False
    }
    if is_new := not is_ours(folder):
        require_vacant(folder)
    with claimed(folder, f"another run is writing {folder}"):
        _require_same(folder, settings)
        _warn_of_changed_grader(folder, release)
        try:
            write_json(folder / SETTINGS, settings | _get_grader_record(release))
            if not (questions := folder / "questions").exists():
                export(release, questions, "inspect", task=task, split=split, **shown)
            # A drawing fits one of SmolVLM's tiles, but would be enlarged to fill 17.
            tiling = {"do_image_splitting": bool(shown.get("composite") or shown.get("projection"))}
            asked = (
                asking.served(model, server) if server else asking.local(model, tiling | processor)
            )
            asking.ask(asked, folder, progress, limit, max_connections=connections, **generation)
        finally:
            if is_new and not (folder / asking.PREDICTIONS).exists():
                discard(folder)
    return folder


def _get_grader_record(release: Release) -> dict[str, dict[str, int]]:
    """Return the entry of run.json that names each task's present grader version."""
    statements = release.statements.items()
    return {
        GRADER_VERSIONS: {task: statement.answer.grader_version for task, statement in statements}
    }


def _warn_of_changed_grader(run_directory: Path, release: Release) -> None:
    """Inspect's logs keep the score that each reply got when it was first graded."""
    if not (path := run_directory / SETTINGS).exists():
        return
    stored_versions = json.loads(path.read_text("utf-8")).get(GRADER_VERSIONS)
    if stored_versions != _get_grader_record(release)[GRADER_VERSIONS]:
        log.warning(
            "%s keeps an earlier grader's scores; `spare3d score` grades every reply again",
            run_directory / "logs",
        )


def _require_sound(
    model: str,
    server: str | None,
    processor: dict[str, Any],
    temperature: float | None,
    counts: list[int | None],
) -> None:
    for holds, fault in (
        (model, "the model has no name"),
        (
            server is None or re.match(r"https?://[^/\s]", server),
            "--server takes an address such as http://localhost:8000/v1",
        ),
        (not (server and processor), "--processor is for a local model; a server has its own"),
        (0 <= (temperature or 0) < math.inf, "--temperature must be 0 or more"),
        (
            all(count is None or count > 0 for count in counts),
            "--limit, --max-tokens and --connections must be 1 or more",
        ),
    ):
        if not holds:
            raise Spare3dError(fault)


def _require_same(folder: Path, settings: dict[str, Any]) -> None:
    """Replies to different prompts must not add up to one score."""
    if not (path := folder / SETTINGS).exists():
        return
    before, now = json.loads(path.read_text("utf-8")), json.loads(json.dumps(settings))
    before.pop(GRADER_VERSIONS, None)
    if changed := [key for key in before | now if before.get(key) != now.get(key)]:
        raise Spare3dError(
            f"{folder} holds a run that differs in {listing(changed)}; name a new folder with --out"
        )
