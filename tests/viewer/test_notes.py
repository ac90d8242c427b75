import csv
import io
import sqlite3
from contextlib import closing

import pytest

from spare3d import Spare3dError
from spare3d.viewer.notes import Notes
from tests.support import contents

FLAG = "/questions/20000001/flag"


def table(reply):
    return list(csv.DictReader(io.StringIO(reply.data.decode("utf-8-sig"), newline="")))


def test_a_flag_is_kept_changed_and_removed_outside_the_release(client, release, notes):
    before = contents(release.path)
    client.post(FLAG, data={"remark": "first"})
    client.post(FLAG, data={"remark": " second\r\nline ", "seen": "first"})
    assert Notes(release, notes.path).remarks() == {"20000001": "second\nline"}
    assert ">flagged<" in client.get("/questions?task=isometric-to-pose").text
    client.post(FLAG, data={"remove": "", "seen": "second\r\nline"})
    assert not notes.remarks() and contents(release.path) == before


@pytest.mark.parametrize("sent", [{"remark": ""}, {"remark": "b", "seen": "a"}, {"remove": ""}])
def test_a_remark_that_a_page_has_not_seen_is_left_alone(client, notes, sent):
    client.post(FLAG, data={"remark": "newer"})
    assert client.post(FLAG, data=sent).json == {"remark": "newer", "refused": True}
    assert notes.remarks() == {"20000001": "newer"}


def test_notes_of_format_1_are_read_without_a_write(study, notes, client):
    step = study.steps(study.enrol("Ada", False))[-1]
    study.show(step)
    study.respond(step, 0)
    notes.query("DROP TABLE conditions")
    before = notes.path.read_bytes()
    assert "Ada" in client.get("/report").text
    assert table(client.get("/responses.csv"))[0]["excluded"] == "0"
    assert notes.path.read_bytes() == before
    client.post("/report/1", data={"exclude": ""})
    assert table(client.get("/responses.csv"))[0]["excluded"] == "1"


@pytest.mark.parametrize(
    ("remark", "cell"),
    [
        ('naïve, "quoted"\n線', 'naïve, "quoted"\n線'),
        ("=1+1", "'=1+1"),
        ("\t+1", "'+1"),
        ("-2 lines", "'-2 lines"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("'); DROP TABLE flags; --", "'); DROP TABLE flags; --"),
        ("", ""),
    ],
)
def test_a_remark_stays_text_in_csv(client, release, remark, cell):
    client.post(FLAG, data={"remark": remark})
    (row,) = table(client.get("/flags.csv"))
    assert (row["id"], row["family"], row["remark"]) == (
        "20000001",
        release[row["id"]].family,
        cell,
    )


def test_remarks_and_names_stay_text_in_pages(client, study):
    typed = "=</textarea><script>x()</script>"
    client.post(FLAG, data={"remark": typed})
    step = study.steps(study.enrol(typed, False))[-1]
    study.show(step)
    study.respond(step, 0)
    for address in ("/flags", "/questions/20000001", "/report"):
        page = client.get(address).text
        assert "&lt;script&gt;x()" in page and "<script>x()" not in page
    assert table(client.get("/responses.csv"))[0]["name"] == f"'{typed}"


def test_a_file_that_is_not_ours_is_left_alone(release, tmp_path):
    (tmp_path / "letter.txt").write_text("Dear reader, " * 100)
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as db:
        db.execute("CREATE TABLE flags (colour)")
    before = contents(tmp_path)
    for name, cause in (("letter.txt", "not a database"), ("theirs.db", "another program's")):
        with pytest.raises(Spare3dError, match=cause):
            Notes(release, tmp_path / name)
    assert contents(tmp_path) == before
