import json
import os
import re
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import click
import pytest
from click.testing import CliRunner

from spare3d import Spare3dError
from spare3d.cli.inspect import command as inspect_command
from spare3d.viewer.server import inspect, newest_release
from tests.support import command


def invoked(*words):
    options = {"standalone_mode": False, "catch_exceptions": False}
    return CliRunner().invoke(inspect_command, list(map(str, words)), **options)


def test_the_newest_finished_release_is_taken(tmp_path):
    for name, finished in (("a", 10), ("b", 30), ("c", 20)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "release.json").touch()
        os.utime(tmp_path / name / "release.json", (finished, finished))
    (tmp_path / "unfinished" / ".work").mkdir(parents=True)
    assert newest_release(tmp_path) == tmp_path / "b"


def test_no_release_gets_a_word_on_how_to_build_one(tmp_path):
    with pytest.raises(Spare3dError, match=r"holds no finished release.*make dataset"):
        invoked("--newest", tmp_path / "releases")


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["a", "--newest", "b"],
        ["a", "--questions", "3"],
        ["a", "--json"],
        ["a", "--exclude", "1"],
        ["a", "--split", "train"],
        ["a", "--report", "--run", "b"],
    ],
)
def test_options_that_do_not_go_together_are_refused(words):
    with pytest.raises(click.UsageError):
        invoked(*words)


def test_a_port_in_use_is_named(release, notes):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(Spare3dError, match=f"127.0.0.1:{port}: Address already in use"):
            inspect(release, port=port, notes=notes.path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"port": 70_000}, "from 0 to 65535"),
        ({"host": ""}, "the host is empty"),
        ({"style": "draft"}, "did you mean 'drafting'"),
        ({"run": "absent.csv"}, "absent.csv does not exist"),
        ({"run": "a.csv", "quiz": True}, "a quiz shows no run"),
        ({"quiz": True, "questions": 0}, "1 to 1000 questions"),
    ],
)
def test_bad_settings_are_named(release, notes, options, cause):
    with pytest.raises(Spare3dError, match=cause):
        inspect(release, **{"port": 0, "notes": notes.path} | options)


def test_the_report_and_the_flags_print_without_a_server(release, notes, tmp_path):
    notes.flag(release["10000001"], "odd")
    assert ",odd," in invoked(release.path, "--notes", notes.path, "--csv", "Flags").stdout
    report = invoked(release.path, "--notes", notes.path, "--report", "--json").stdout
    assert json.loads(report)["participants"] == []
    with pytest.raises(Spare3dError, match=r"misspelt\.sqlite is absent"):
        invoked(release.path, "--notes", tmp_path / "misspelt.sqlite", "--report")


IMPORT_CHECK = """
import sys
from spare3d.viewer.server import Notes, Release, inspector

release = Release(sys.argv[1])
client = inspector(release, Notes(release, sys.argv[2]), release.library()).test_client()
preloaded = set(sys.modules)
for path in ("/", "/report", "/charts", "/questions/10000000", "/questions/10000000/witnesses"):
    assert client.get(path).status_code == 200
print(*set(sys.modules) - preloaded)
"""


def test_no_request_thread_imports_scipy(release, notes, study):
    """Two threads that import SciPy through different subpackages can deadlock."""
    step = study.steps(study.enrol("Ada", False))[-1]
    study.show(step)
    study.respond(step, 0)
    arguments = [sys.executable, "-c", IMPORT_CHECK, release.path, notes.path]
    imported = subprocess.check_output(arguments, text=True).split()
    assert [name for name in imported if name.startswith(("scipy", "spare3d"))] == []


def test_the_command_serves_on_loopback_until_interrupted(release, tmp_path):
    with subprocess.Popen(
        command("inspect", "--newest", release.path.parent, "--port", 0),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"XDG_DATA_HOME": str(tmp_path), "HOME": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            assert release.hash in build_opener(ProxyHandler({})).open(url).read().decode()
            server.send_signal(signal.SIGINT)
            _, log = server.communicate(timeout=60)
        finally:
            server.kill()
    assert server.returncode == 0 and "Traceback" not in log
    assert str(next(tmp_path.rglob(f"{release.hash}.sqlite"))) in log
