"""Messages show values as users type them, never as Python reprs."""

import logging
import re
import socket

import numpy as np
import pytest

import spare3d
from spare3d import Spare3dError
from spare3d.formatting import describe_changes, format_shape
from spare3d.generator.catalogue import Selection
from spare3d.generator.settings import Settings


def test_a_source_with_unread_files_is_named_by_its_path(tmp_path, caplog):
    (tmp_path / "part.step").touch()
    (tmp_path / "notes.txt").touch()
    with caplog.at_level(logging.INFO, "spare3d"):
        Selection(Settings.of(solids=[tmp_path, "csg"]))
    assert caplog.messages == [f"{tmp_path} also holds 1 other file (1 .txt), not read"]


def test_changed_build_settings_are_shown_as_typed(release):
    settings = {"solids": ["csg", "csg:parts"], "split": "1:1:1", "primitives": "4:5"}
    with pytest.raises(Spare3dError) as raised:
        spare3d.build(release.path, tasks="section", hold_out="hole,rib", **settings)
    message = str(raised.value)
    assert "solids csg, not csg,csg:parts" in message
    assert (
        "split 8:1:1, not 1:1:1; primitives unset, not 4:5; hold_out unset, not hole,rib" in message
    )
    assert not re.search(r"[\[(']|None", message)


def test_changed_flags_are_on_or_off():
    changes = describe_changes({"blind": False, "seed": 0}, {"blind": True, "seed": 0})
    assert changes == ["blind off, not on"]


@pytest.mark.parametrize(("shape", "expected"), [((), "scalar"), ((3,), "3"), ((2, 5), "2 × 5")])
def test_shapes_are_written_as_in_the_docs(shape, expected):
    assert format_shape(shape) == expected


def test_a_wrong_image_shape_is_no_tuple(release):
    question = release.questions("isometric-generation", "test")[0]
    with pytest.raises(Spare3dError, match=r"shape 4 × 5, not uint8 of shape 200 × 200 × 3$"):
        spare3d.score(release, {question.id: np.zeros((4, 5))})


def test_a_failed_connection_is_named_by_its_root_cause(tmp_path):
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))  # it does not listen, so connections are refused
        index = f"http://127.0.0.1:{closed_socket.getsockname()[1]}/list.txt"
        with pytest.raises(Spare3dError) as raised:
            spare3d.download_abc(tmp_path, index=index)
    assert str(raised.value) == f"the download failed: {index}: Connection refused"
