"""STEP input cannot stop a run."""

import codecs
import csv
import os
import shutil
import signal
import time

import py7zr
import pytest

from spare3d.errors import Rejected, Spare3dError
from spare3d.primitives.program import Program
from spare3d.primitives.shapes import Box, Sphere
from spare3d.sources.containers import all_entries, containers
from spare3d.sources.library import Library
from spare3d.step.guard import Guard
from spare3d.step.limits import Limits
from tests.support import assert_refused, program_step, run


@pytest.fixture
def block(occt):
    return program_step(Program(base=Box(size=(10, 6, 4))))


def outcomes(root, cache, **limits):
    library = Library(root, 200, cache, Limits(**limits))
    listed = all_entries(root)
    return {model.name: model for model in library.read(listed)}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def pack(path, files):
    with py7zr.SevenZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(content, name)
    return path


def test_files_are_read_as_people_name_and_save_them(block, tmp_path):
    files = {
        "a.step": block,
        "B C.STP": block.replace(b"\n", b"\r\n"),
        "deep/er/零件 #1.Step": codecs.BOM_UTF8 + block,
        "spaced.stp": b"\n\n" + block + b"\n\n",
    }
    root = write(tmp_path / "in", files | {"notes.txt": b"", "._a.step": b"\0"})
    found = outcomes(root, tmp_path / "cache")
    assert set(found) == set(files)
    assert {(model.skipped, model.scale) for model in found.values()} == {("", 10.0)}
    assert len({model.fingerprint for model in found.values()}) == 1


def test_each_unusable_file_gets_its_reason(block, tmp_path):
    files = {
        "empty file.step": b"",
        "not a STEP file.step": b"solid ascii-stl\n",
        "truncated file.step": block[: len(block) // 2],
        "malformed STEP.step": b"ISO-10303-21;\n((((\nEND-ISO-10303-21;",
        "over the file size limit.step": block + b" " * 2**20,
        "over the triangle limit.step": program_step(Program(base=Sphere(radius=1))),
        "damaged archive.7z": b"7z\xbc\xaf\x27\x1c" + bytes(40),
    }
    found = outcomes(
        write(tmp_path / "in", files), tmp_path / "cache", max_file_mb=1, max_triangles=100
    )
    assert {name: model.skipped for name, model in found.items()} == {
        name: name.split(".")[0] for name in files
    }


@pytest.mark.parametrize("where", [0.1, 0.5, 0.97])
def test_a_damaged_archive_costs_only_itself(block, tmp_path, where):
    root = write(tmp_path / "in", {"good.step": block})
    path = pack(root / "chunk.7z", {f"{i}/{i}.step": block + os.urandom(900) for i in range(4)})
    content = bytearray(path.read_bytes())
    start = int(len(content) * where)
    content[start : start + 20] = bytes(20)
    path.write_bytes(content)
    found = outcomes(root, tmp_path / "cache")
    assert found["good.step"].skipped == ""
    assert {model.skipped for model in found.values()} == {"", "damaged archive"}


def test_member_names_never_decide_where_anything_is_written(block, tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    with py7zr.SevenZipFile(tmp_path / "a/b/chunk.7z", "w") as archive:
        for name in ("../../out.step", "x/part.step", "y/part.step", "x/...step"):
            archive._writestr(block, name)
    result = run("draw", "chunk.7z", "drawn", "--views", "f", cwd=tmp_path / "a/b")
    assert "skipped chunk.7z/../../out.step: unsafe name" in result.stdout
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.png")}
    assert written == {f"a/b/drawn/{stem}/f.png" for stem in ("part", "part-2", "solid")}


def test_a_second_read_starts_no_reader_and_opens_no_archive(block, tmp_path, monkeypatch):
    root = pack(tmp_path / "chunk.7z", {"a.step": block, "b.step": b"junk"})
    first = outcomes(root, tmp_path / "cache")
    monkeypatch.delattr(Guard, "call")
    monkeypatch.delattr(py7zr.SevenZipFile, "extract")
    second = outcomes(root, tmp_path / "cache")
    assert [model[:5] for model in second.values()] == [model[:5] for model in first.values()]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:100], lambda b: b"", lambda b: b[:400] + b"\xff" * 8 + b[408:]]
)
def test_a_damaged_cache_entry_is_rebuilt(block, tmp_path, damage):
    root = write(tmp_path / "in", {"a.step": block})
    outcomes(root, tmp_path / "cache")
    (entry,) = (tmp_path / "cache").rglob("*.npz")
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    assert outcomes(root, tmp_path / "cache")["a.step"].skipped == ""
    assert len(entry.read_bytes()) == len(whole)
    assert entry.read_bytes()[400:408] == whole[400:408]


def test_a_file_skipped_under_one_limit_is_read_under_another(block, tmp_path):
    root = write(tmp_path / "in", {"a.step": block})
    assert outcomes(root, tmp_path / "cache", max_triangles=5)["a.step"].skipped
    assert not outcomes(root, tmp_path / "cache")["a.step"].skipped
    assert outcomes(root, tmp_path / "cache", max_triangles=5)["a.step"].skipped


def test_a_file_is_found_again_by_its_hash_or_named_as_missing(block, tmp_path):
    root = write(tmp_path / "in", {"a.step": block})
    source = outcomes(root, tmp_path / "cache")["a.step"].source
    moved = pack(tmp_path / "moved.7z", {"renamed.stp": block})
    assert Library(moved, 200, tmp_path / "other").file_solid(source).extents == pytest.approx(
        (100, 60, 40)
    )
    with pytest.raises(Spare3dError, match=r"a\.step is needed"):
        Library(None, 200, tmp_path / "third").file_solid(source)


@pytest.mark.slow
def test_a_crash_a_hang_or_a_leak_costs_one_call(occt):
    guard = Guard(Limits(max_seconds=0.3, max_memory_mb=1024))
    for call, reason in [
        (("os:abort",), "crashed the reader"),
        (("builtins:sum", range(10**12)), "over the time limit"),
        ((f"{time.__name__}:sleep", 600), "over the time limit"),
        (("builtins:bytearray", 2**31), "over the memory limit"),
        (("builtins:int", "x"), "reader error: ValueError"),
    ]:
        with pytest.raises(Rejected, match=reason):
            guard.call(*call)
    assert guard.call("builtins:abs", -3) == 3


def test_a_reader_killed_from_outside_gets_a_second_try(occt):
    guard = Guard(Limits())
    os.kill(first := guard.call("os:getpid"), signal.SIGKILL)
    assert guard.call("os:getpid") != first
    with pytest.raises(Rejected, match="was killed"):
        guard.call("signal:raise_signal", signal.SIGKILL)


def test_without_libgl_the_error_names_the_package_and_csg_still_builds(block, tmp_path):
    write(
        tmp_path, {"a.step": block, "shadow/OCP.py": b"raise ImportError('libGL.so.1: not found')"}
    )
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "shadow"),
        "SPARE3D_CACHE": str(tmp_path / "cache"),
    }
    assert_refused(run("draw", tmp_path / "a.step", tmp_path / "out", env=environment), "libgl1")
    assert not list(tmp_path.rglob("*.npz"))
    assert run("build", tmp_path / "csg", "--questions", 2, env=environment).returncode == 0


def test_a_missing_path_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(Spare3dError, match="does not exist"):
        containers(tmp_path / "nowhere")
    with pytest.raises(Spare3dError, match="holds no"):
        containers(tmp_path)


@pytest.mark.slow
def test_every_exporters_file_is_drawn_whole_or_skipped_with_its_cause(corpus, tmp_path):
    causes = {
        "surface": "surfaces only",
        "wire": "wires only",
        "external": "references",
        "no B-rep": "no B-rep",
    }
    root = shutil.copytree(corpus / "exporters", tmp_path / "in")
    library, found = Library(root, 200, tmp_path / "cache"), outcomes(root, tmp_path / "cache")
    with (corpus / "exporters.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            model = found[row["file"]]
            assert model.bodies == int(row["placed_solids"]), row["file"]
            if model.bodies:
                extents = [side / model.scale for side in library.file_solid(model.source).extents]
                listed = [float(side) for side in row["bounding_box_mm"].split(" x ")]
                assert extents == pytest.approx(listed, abs=0.005 * max(listed)), row["file"]
            else:
                assert next(c for word, c in causes.items() if word in row["note"]) in model.skipped
