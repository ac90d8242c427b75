import re
from pathlib import Path

import pytest

import spare3d.viewer
from spare3d.viewer.protection import Hosts

FLAG = "/questions/10000000/flag"


@pytest.mark.parametrize(
    ("host", "on_loopback", "on_every_address"),
    [
        ("localhost:8053", True, True),
        ("LocalHost", True, True),
        ("127.0.0.1:9", True, True),
        ("[::1]:8053", True, True),
        ("lab.example:80", True, True),
        ("192.0.2.7:8053", False, True),
        ("other.example", False, False),
        ("localhost.other.example", False, False),
        ("127.0.0.1.other.example", False, False),
        ("[", False, False),
        ("", False, False),
    ],
)
def test_the_hosts_that_are_answered(host, on_loopback, on_every_address):
    assert Hosts.of("127.0.0.1", ["Lab.example"]).admits(host) == on_loopback
    assert Hosts.of("0.0.0.0", ["Lab.example"]).admits(host) == on_every_address


def test_a_foreign_host_gets_nothing_from_either_site(client, quiz, release):
    for site in (client, quiz):
        for address in ("/", "/static/site.css", "/absent"):
            reply = site.get(address, headers={"Host": "other.example", "Accept": "text/html"})
            assert reply.status_code == 400
            assert "--allow-host" in reply.text and release.hash not in reply.text


@pytest.mark.parametrize(
    ("headers", "is_kept"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, True),
        ({"Origin": "http://localhost"}, True),
        ({}, True),
        ({"Sec-Fetch-Site": "cross-site"}, False),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Origin": "http://other.example"}, False),
        ({"Origin": "http://localhost:3000"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_only_our_own_pages_may_write(client, quiz, notes, headers, is_kept):
    flagged = client.post(FLAG, data={"remark": "x"}, headers=headers).status_code
    enrolled = quiz.post("/quiz", data={"name": "x"}, headers=headers).status_code
    assert (flagged, enrolled) == ((200, 303) if is_kept else (403, 403))
    assert len(notes.remarks()) == len(notes.query("SELECT * FROM participants")) == is_kept


def test_no_address_names_a_file(client):
    for address in ("/static/../app.py", "/static/%2e%2e/app.py", "/release.json"):
        assert client.get(address).status_code == 404


def test_an_oversized_form_is_refused(client, notes):
    assert client.post(FLAG, data={"remark": "x" * 100_000}).status_code == 413
    assert client.post(FLAG, data={"remark": "x" * 2001}).status_code == 400
    assert not notes.remarks()


def test_nothing_comes_from_another_site(client):
    assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]
    folder = Path(spare3d.viewer.__file__).parent
    files = [*folder.glob("static/*"), *folder.glob("templates/*")]
    found = {
        url for file in files for url in re.findall(r'https?://[^"]*', file.read_text("utf-8"))
    }
    assert found == {"http://www.w3.org/2000/svg"}
