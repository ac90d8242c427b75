"""`spare3d challenge make`: a public bundle for entrants, and a private one with the truth."""

import secrets
import shutil
from collections.abc import Iterable
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from spare3d.challenge.dependencies import require_challenge_extra
from spare3d.challenge.features import write_detection
from spare3d.challenge.plan import (
    DETECTION,
    PARTS,
    PHASES,
    SECRET_BYTES,
    TRACKS,
    Bundles,
    Plan,
    read_secret,
    tracks_named,
)
from spare3d.challenge.questions import write_tasks
from spare3d.claims import new_folder
from spare3d.errors import Spare3dError
from spare3d.files import require_vacant, write_json
from spare3d.generator.settings import Settings
from spare3d.generator.warmup import warm_up
from spare3d.parallel import core_count
from spare3d.paths import parse_local_path
from spare3d.sources.grammars import CSG
from spare3d.tasks import PAPER_TASKS, Named

# Entrants will find any shortcut, and will hold one test question against another.
DEFAULTS = {"profile": "hard", "uses": 1}
PUBLIC_SETTINGS = {"profile", "size", "difficulty", "primitives", "hold_out", "points"}


def make_challenge(
    out: str | PathLike[str],
    *,
    tracks: Named | Iterable[Named] = TRACKS,
    secret: str | PathLike[str] | None = None,
    jobs: int | None = None,
    cache: str | PathLike[str] | None = None,
    progress: bool = False,
    **settings: Any,
) -> dict[str, dict[str, int]]:
    """Write `out/public` and `out/private`, and return each track's size in each phase.

    The settings are those of `build`, less `seed` and `tasks`. `secret` is an earlier challenge's
    `private/secret.txt`, to make that challenge again.
    """
    require_challenge_extra()
    from spare3d.challenge.parts import write_parts

    out = parse_local_path(out, "out")
    secret = None if secret is None else parse_local_path(secret, "secret")
    cache = parse_local_path(cache, "cache") if cache else None
    key = secrets.token_bytes(SECRET_BYTES) if secret is None else read_secret(secret)
    plan = _plan(tracks, key, settings)
    core_count(jobs)
    require_vacant(out)
    warm_up()
    with new_folder(out) as folder:
        bundles = Bundles(folder / "public", folder / "private", jobs, progress)
        bundles.public.mkdir(parents=True)
        bundles.private.mkdir(mode=0o700)
        counts: dict[str, dict[str, int]] = {}
        if plan.statements:
            counts |= write_tasks(plan, bundles, cache)
        for track, write in ((DETECTION, write_detection), (PARTS, write_parts)):
            if track in plan.tracks:
                counts[track] = write(plan, bundles)
        counts = {track: {phase: counts[track][phase] for phase in PHASES} for track in plan.tracks}
        _describe(plan, bundles, counts)
    return counts


def _plan(named: Named | Iterable[Named], secret: bytes, typed: dict[str, Any]) -> Plan:
    if "seed" in typed:
        raise Spare3dError("a challenge takes no seed, which could be guessed; it draws a secret")
    if "tasks" in typed:
        raise Spare3dError("a challenge has tracks, not tasks; name them with tracks")
    if typed.get("all_in"):
        raise Spare3dError("a challenge needs three splits, so all_in does not apply")
    if "style" in typed:
        raise Spare3dError("a challenge is drawn in the paper style, so style does not apply")
    tasks, others = tracks_named(named)
    tracks = (*(task.statement.name for task in tasks), *others)
    plan = Plan(Settings.of(**DEFAULTS | typed, tasks=tasks or PAPER_TASKS), tracks, secret)
    if plan.settings.solids != (CSG,) and not tasks:
        raise Spare3dError(f"{' and '.join(tracks)} can be made from CSG only; leave out --solids")
    for phase in PHASES:
        if not plan.numbers(phase):
            raise Spare3dError(f"the {phase} set would be empty; change --questions or --split")
    return plan


def _describe(plan: Plan, bundles: Bundles, counts: dict[str, dict[str, int]]) -> None:
    from spare3d.challenge.readme import public_readme

    facts = {"version": version("spare3d"), "tracks": counts}
    recorded = plan.settings.recorded()
    shown = {name: value for name, value in recorded.items() if name in PUBLIC_SETTINGS}
    answers = {task: each.to_json()["answer"] for task, each in plan.statements.items()}
    write_json(bundles.public / "challenge.json", facts | {"settings": shown, "answers": answers})
    (bundles.public / "README.md").write_text(public_readme(plan, counts), encoding="utf-8")
    shutil.copyfile(Path(__file__).with_name("starter.py"), bundles.public / "starter.py")
    kept = {name: value for name, value in recorded.items() if name not in ("seed", "tasks")}
    write_json(bundles.private / "challenge.json", facts | {"settings": kept})
    (bundles.private / "secret.txt").write_text(plan.secret.hex() + "\n")
