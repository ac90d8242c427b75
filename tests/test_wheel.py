"""The package as users install it: from a wheel, into a clean environment, away from the source."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import assert_refused

PROJECT = Path(__file__).parents[1]


@pytest.mark.slow
def test_a_wheel_builds_draws_and_serves(step_folder, tmp_path):
    def call(*words):
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    uv, spare3d = [sys.executable, "-m", "uv", "--quiet"], tmp_path / "env/bin/spare3d"
    subprocess.run([*uv, "build", "--wheel", "--out-dir", tmp_path, PROJECT], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, tmp_path / "env"], check=True)
    install = [
        "pip",
        "install",
        "--python",
        tmp_path / "env",
        "--constraint",
        PROJECT / "constraints.txt",
    ]
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([*uv, *install, wheel], check=True)

    assert call(spare3d, "build", "release", "--questions", "10").returncode == 0
    assert call(spare3d, "verify", "release").returncode == 0
    # With a cache of its own, since a mesh that is already cached needs no extra.
    draw_step = [spare3d, "draw", step_folder / "part0.step", "drawn", "--cache", "cache"]
    assert_refused(call(*draw_step), "'.[step]'")
    subprocess.run([*uv, *install, f"{wheel}[step]"], check=True)
    assert call(*draw_step).returncode == 0
    assert (tmp_path / "drawn/8.png").exists()
    assert_refused(
        call(spare3d, "build", "more", "--scheduler", "tcp://127.0.0.1:1"), "'.[cluster]'"
    )
    assert_refused(
        call(spare3d, "train", "release", "--task", "isometric-to-pose", "--model", "resnet18"),
        "'.[train]'",
    )
    words = [spare3d, "inspect", "release", "--port", "0", "--no-browser", "--notes", "notes.db"]
    with subprocess.Popen(
        words, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            address = next(
                found[0]
                for line in server.stdout
                if (found := re.search(r"http://[\w.]+:\d+", line))
            )
            fetch = build_opener(ProxyHandler({})).open
            assets = re.findall(r'"(/static/[^"]+)"', fetch(address).read().decode())
            assert assets
            assert all(fetch(address + asset).read() for asset in assets)
        finally:
            server.kill()
