"""`spare3d inspect`: serve a release."""

import logging
import os
import socket
import threading
import time
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

# Imported before any thread starts. The report and numba would otherwise import SciPy from two
# threads, through different subpackages, which can deadlock.
import scipy.stats  # noqa: F401
import waitress

from spare3d.errors import Spare3dError
from spare3d.evaluation.score import results
from spare3d.evaluation.score.runs import named
from spare3d.files import is_writable
from spare3d.outputs.figures.layout import tiles_figure
from spare3d.outputs.release import MANIFEST, Release, as_release
from spare3d.paths import parse_local_path
from spare3d.viewer.app import inspector, quiz_site
from spare3d.viewer.look import Look
from spare3d.viewer.notes import Notes
from spare3d.viewer.protection import LARGEST_REQUEST, Hosts
from spare3d.viewer.run import Run
from spare3d.viewer.study import PRACTICE, QUESTIONS, Study

PORT = 8053
log = logging.getLogger(__name__)


def inspect(
    release: Release | str | PathLike[str],
    *,
    port: int = PORT,
    host: str = "127.0.0.1",
    allow_hosts: Sequence[str] = (),
    solids: Path | None = None,
    cache: Path | None = None,
    notes: str | PathLike[str] | None = None,
    style: str | None = None,
    size: int | None = None,
    run: str | PathLike[str] | None = None,
    split: str = "test",
    column: str | None = None,
    quiz: bool = False,
    practice: int = PRACTICE,
    questions: int = QUESTIONS,
    browser: bool = False,
) -> None:
    """Serve the release until interrupted. Port 0 is any free one.

    With `size`, drawings are shown as pixels. `run`, `split` and `column` are as for `score`.
    """
    release = as_release(release)
    solids = parse_local_path(solids, "solids") if solids else None
    cache = parse_local_path(cache, "cache") if cache else None
    look = Look.of(release, style, size)
    if quiz and run:
        raise Spare3dError("a quiz shows no run, whose replies would give answers away")
    if solids and not solids.exists():
        raise Spare3dError(f"{solids} does not exist")
    if cache and release.manifest["catalogue"] and not (cache.is_dir() or is_writable(cache)):
        raise Spare3dError(f"cannot keep meshes in {cache}; name another folder with --cache")
    library = release.library(solids, cache)
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        hosts, kept = Hosts.of(address, [host, *allow_hosts]), Notes(release, notes)
        if quiz:
            app = quiz_site(Study(release, kept, practice, questions, look), library, hosts)
        else:
            graded = _graded(release, run, split, column) if run else None
            app = inspector(release, kept, library, hosts, look, graded)
        url = f"http://{hosts.shown}:{port}/"
        log.info("%s are kept in %s", "Responses" if quiz else "Flags", kept.path)
        if not (quiz or hosts.is_loopback):
            log.warning("Anyone who can reach this port can read the answers and the responses.")
        print(f"Serving {release.path} at {url} (Ctrl-C stops it)", flush=True)
        threading.Thread(target=_warm_up, args=[release], daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            web_server(app, listener).run()


def _graded(release: Release, run: str | PathLike[str], split: str, column: str | None) -> Run:
    (name,) = named([run])
    return Run(name, results(release, run, split=split, column=column, progress=True))


def _warm_up(release: Release) -> None:
    """Load the kernels that a question's page needs. Any damage is for that page to report."""
    time.sleep(0.3)  # the first page needs none, and goes first
    with suppress(Spare3dError):
        tiles_figure(release.questions()[0])


def web_server(app: Any, listener: socket.socket) -> Any:
    # A page of thumbnails always queues, which waitress would report each time.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    limits = {"threads": 6, "connection_limit": 500, "max_request_body_size": LARGEST_REQUEST}
    return waitress.create_server(app, sockets=[listener], ident="spare3d", **limits)


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise Spare3dError(f"the port must be from 0 to 65535, not {port}")
    if not host.strip():
        raise Spare3dError("the host is empty; 0.0.0.0 means every address")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise Spare3dError(
            f"cannot listen on {host}:{port}: {cause}; choose another --port or --host"
        ) from None


def newest_release(folder: Path) -> Path:
    """The release in `folder` that was finished last."""
    manifests = list(folder.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise Spare3dError(
            f"{folder} holds no finished release; build one with `make dataset` or `spare3d build`"
        )
    return max(manifests, key=lambda path: (path.stat().st_mtime_ns, path)).parent
