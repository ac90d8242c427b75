"""No command destroys a user's file, or leaves behind what stops the next one."""

import errno
import fcntl
import os
import resource
import signal
import subprocess
import sys

import pytest

import spare3d
from spare3d import Spare3dError
from spare3d.generator.finish import Finisher
from tests.support import assert_refused, contents, run

TINY = {"tasks": "isometric-to-pose", "questions": 10, "jobs": 1}


@pytest.fixture
def cube(tmp_path):
    (path := tmp_path / "cube.json").write_text('{"base": {"kind": "box", "size": [4, 4, 4]}}')
    return path


def test_draw_replaces_nothing_unasked_and_never_mixes_two_solids(cube, tmp_path):
    (out := tmp_path / "out").mkdir()
    for name in ("1.png", "holiday.png"):
        (out / name).write_text("mine")
    for views in ([1], ["f"]):
        with pytest.raises(Spare3dError, match=r"1\.png exists.*--force"):
            spare3d.draw_files(cube, out, views)
    assert contents(out) == {"1.png": b"mine", "holiday.png": b"mine"}
    spare3d.draw_files(cube, out, ["f"], force=True)
    assert sorted(contents(out)) == ["f.png", "f.svg", "holiday.png"]


@pytest.mark.parametrize("names", [[".work/notes.txt"], [".work/a/b.txt", "README.md"]])
def test_a_work_folder_of_the_users_own_is_not_taken_for_ours(tmp_path, names):
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("mine")
    for build in (spare3d.build, lambda out, **more: spare3d.build_part(out, 1, 2, **more)):
        with pytest.raises(Spare3dError, match="already holds something else"):
            build(tmp_path, **TINY)
    assert contents(tmp_path) == dict.fromkeys(names, b"mine")


def test_an_edited_card_outlives_a_rerun_and_a_saved_audit(tmp_path):
    card = (release := spare3d.build(tmp_path, **TINY)).path / "README.md"
    card.write_text(text := f"Our lab's note.\n{card.read_text()}\n## Licence\nOurs.\n")
    release.files[0].path.unlink()
    spare3d.build(tmp_path, **TINY)
    assert card.read_text() == text
    spare3d.audit(release, save=True, jobs=1)
    saved = card.read_text()
    assert saved.startswith("Our lab's note.") and saved.endswith("## Licence\nOurs.\n")
    assert "| ceiling" in saved


def test_a_finish_that_runs_out_of_solids_leaves_room_for_the_retry(tmp_path, monkeypatch):
    def mended(self, shard, marker, real=Finisher.mended):
        if shard.split == "test":
            raise self._exhausted(shard, 0, "add files")
        return real(self, shard, marker)

    with monkeypatch.context() as patch, pytest.raises(Spare3dError, match="ran out"):
        patch.setattr(Finisher, "mended", mended)
        spare3d.build(tmp_path / "out", **TINY)
    assert len(spare3d.build(tmp_path / "out", **TINY | {"questions": 5}).questions()) == 5


def test_what_a_killed_export_leaves_is_in_sight_and_the_next_clears_it(release, tmp_path):
    code = (
        "import os, sys, spare3d; os.replace = lambda *_: os.kill(os.getpid(), 9)"
        "; spare3d.export(*sys.argv[1:], 'chat', split='test', jobs=1)"
    )
    killed = subprocess.run([sys.executable, "-c", code, release.path, tmp_path / "first"])
    assert (killed.returncode, os.listdir(tmp_path)) == (-signal.SIGKILL, ["first.partial"])
    (tmp_path / "mine.partial/content").mkdir(parents=True)
    spare3d.export(release, tmp_path / "second", "chat", split="test", jobs=1)
    assert sorted(os.listdir(tmp_path)) == ["mine.partial", "second"]
    with pytest.raises(Spare3dError, match=r"mine\.partial already holds"):
        spare3d.export(release, tmp_path / "mine", "chat")


@pytest.mark.parametrize("name", ["build", "export", "draw", "sheet"])
def test_a_full_disk_is_named_with_its_path(release, cube, tmp_path, name):
    def full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))

    out = tmp_path / "out.svg"
    words = {
        "build": [out, "--questions=5", "--jobs=1"],
        "export": [release.path, out, "--format=folders", "--jobs=1"],
        "draw": [cube, out],
        "sheet": [release.path, out],
    }
    spare3d.draw(cube)  # so that the kernels are kept while there is room
    assert_refused(run(name, *words[name], preexec_fn=full), str(out), "File too large")


def test_a_file_system_without_flock_is_named_and_left_clean(release, tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    for write in (
        lambda out: spare3d.build(out, **TINY),
        lambda out: spare3d.export(release, out, "chat"),
    ):
        with pytest.raises(Spare3dError, match=f"{tmp_path}.*No locks available.*flock"):
            write(tmp_path / "out")
    assert contents(tmp_path) == {}
