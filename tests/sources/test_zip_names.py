"""Member names of .zip archives, in the encodings that archivers write."""

import hashlib
import zipfile

import pytest

from spare3d.sources.containers import all_entries, deliver
from spare3d.sources.library import Library
from spare3d.sources.recipe import SourceFile

CONTENT = b"ISO-10303-21;"


def write_unflagged_zip(path, raw_name):
    """Store the bytes `raw_name` without the UTF-8 flag, as Info-ZIP does."""
    placeholder = "#" * len(raw_name)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(placeholder, CONTENT)
    path.write_bytes(path.read_bytes().replace(placeholder.encode(), raw_name))
    return path


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Träger.step", "utf-8"), ("零件/支架底座.stp", "utf-8"), ("Träger.step", "cp437")],
)
def test_an_unflagged_name_is_decoded_and_its_member_is_read(tmp_path, name, encoding):
    path, received = write_unflagged_zip(tmp_path / "a.zip", name.encode(encoding)), {}
    deliver(path, all_entries(path), lambda entry, data: received.update({entry.member: data}), 99)
    assert received == {name: CONTENT}


def test_a_flagged_name_is_not_decoded_twice(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("├ñ.step", CONTENT)
    assert [entry.member for entry in all_entries(tmp_path / "a.zip")] == ["├ñ.step"]


def test_a_recipe_with_a_garbled_name_finds_its_file(tmp_path):
    path, received = write_unflagged_zip(tmp_path / "a.zip", "Träger.step".encode()), []
    sha256 = hashlib.sha256(CONTENT).hexdigest()
    source = SourceFile(name="a.zip/Tr├ñger.step", sha256=sha256, centre=(0, 0, 0), scale=1)
    Library(path, 200).fetch([source], lambda _, content: received.append(content))
    assert received == [CONTENT]
