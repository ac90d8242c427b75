import base64
import io
import json
import re
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import escape

from spare3d import Release, Spare3dError
from spare3d.drawing.svg import read_svg
from spare3d.drawing.views import VIEWS
from spare3d.outputs.figures.figure import drawing_figure
from spare3d.outputs.figures.poses import angles
from spare3d.sources.recipe import Recipe
from spare3d.tasks import PAPER_TASKS
from spare3d.tasks.counterexamples import CounterexampleKind, find_counterexamples
from spare3d.tasks.reasons import COORDINATE_DEFINITION
from spare3d.viewer.app import inspector
from spare3d.viewer.board import board
from spare3d.viewer.evidence import evidence
from spare3d.viewer.index import Filter, Index, band_of
from spare3d.viewer.look import Look
from spare3d.viewer.notes import Notes
from spare3d.viewer.server import inspect

TASKS = [task.statement.name for task in PAPER_TASKS]
MARKUP = '<img src=x onerror="x()">'


def listed(reply):
    return re.findall(r'href="/questions/(\d{8})', reply.text)


def client_of(release, tmp_path, solids=None):
    notes = Notes(release, tmp_path / "other.sqlite")
    return inspector(release, notes, release.library(solids, tmp_path / "cache")).test_client()


@pytest.fixture
def copy(release, tmp_path):
    return shutil.copytree(release.path, tmp_path / "copy")


@pytest.fixture(scope="module")
def items(release):
    return list(release.questions().select(["id", "family", "difficulty"]))


@pytest.fixture(scope="module")
def index(release, tmp_path_factory):
    return Index(release, Notes(release, tmp_path_factory.mktemp("index") / "notes.sqlite"))


@given(
    task=st.sampled_from([None, *TASKS]),
    split=st.sampled_from([None, "train", "validation", "test"]),
    low=st.none() | st.floats(0, 0.5),
    high=st.none() | st.floats(0.1, 1),
    family=st.sampled_from([None, "csg", "a", "3f"]),
    part=st.sampled_from([None, "1", "03"]),
    order=st.sampled_from([None, "hardest", "easiest"]),
)
def test_the_index_finds_what_a_plain_scan_does(
    release, items, index, task, split, low, high, family, part, order
):
    def is_in_range(difficulty):
        return difficulty is not None and (low or 0) <= difficulty <= (high or 1)

    wanted = [
        item
        for item in items
        if task in (None, item.task) and split in (None, item.split)
        if (family or "") in item.family and (part or "") in item.digits
        if (low, high) == (None, None) or is_in_range(item.difficulty)
    ]
    if order:
        sign = -1 if order == "hardest" else 1
        wanted.sort(key=lambda item: 2 if item.difficulty is None else sign * item.difficulty)
    found = index.ids(Filter(task, split, low, high, family, part, order=order))
    assert found.tolist() == [int(item.digits) for item in wanted]


def test_a_filter_is_read_as_people_type_it():
    typed = {"task": " Pose_To_Isometric", "split": "Test", "low": "0,25", "high": "", "id": " 12"}
    assert Filter.of(typed) == Filter("pose-to-isometric", "test", 0.25, id="12")


def test_a_band_holds_its_lower_edge():
    assert band_of(np.array([0, 0.149, 0.15, 0.35, 0.95, 1]), 20).tolist() == [0, 2, 3, 7, 19, 19]


def test_the_first_page_reads_no_rows_and_a_question_reads_one_group(copy, tmp_path, monkeypatch):
    reads = []
    for method in ("read", "read_row_group"):
        original = getattr(pq.ParquetFile, method)

        def noted(*arguments, method=method, original=original, **options):
            reads.append(method)
            return original(*arguments, **options)

        monkeypatch.setattr(pq.ParquetFile, method, noted)
    client = client_of(Release(copy), tmp_path)
    assert client.get("/").status_code == 200 and not reads
    assert client.get("/questions/30000033?split=validation").status_code == 200
    assert reads == ["read_row_group"]


def test_the_overview_gives_each_rejection_and_a_saved_audit(copy, tmp_path):
    release = Release(copy)
    client = client_of(release, tmp_path)
    page = client.get("/").text
    assert "has not been audited" in page
    assert all(why in page for counts in release.manifest["rejections"].values() for why in counts)
    probe = {"kind": "blind", "name": "ink grid", "accuracy": 0.375, "interval": [0.24, 0.53]}
    found = {"questions": 40, "blind_floor": 0.375, "probes": [probe]}
    audit = {"release": release.hash, "chance": 0.25, "tasks": {"isometric-to-pose": found}}
    (copy / "audit.json").write_text(json.dumps(audit))
    assert re.search(r"ink grid.*37\.5%.*24–53", client.get("/").text, re.S)


def test_rejections_stand_under_the_tasks_that_the_release_has(copy, tmp_path):
    assert (
        "isometric-generation and point-cloud-generation: "
        in client_of(Release(copy), tmp_path).get("/").text
    )
    release = Release(copy)  # as format 1 stores point clouds alone
    del (
        release.statements["isometric-generation"],
        release.manifest["counts"]["isometric-generation"],
    )
    release.files = [file for file in release.files if file.task in release.statements]
    page = client_of(release, tmp_path).get("/").text
    assert "point-cloud-generation: " in page and "isometric-generation" not in page


@pytest.mark.parametrize("task", TASKS[:3])
def test_the_highlight_holds_what_the_witness_counts_and_little_more(release, task):
    for item in release.questions(task, "test"):
        explanations = evidence(item, release.library())
        for (kind, witness), found in zip(find_counterexamples(item), explanations, strict=True):
            data = re.search(r'<path d="([^"]*)"[^>]*highlight', found.tiles[0].figure.markup)[1]
            lines = read_svg(f'class="visible" d="{data}" class="hidden" d=""').visible / 100
            if kind is CounterexampleKind.ASPECT:  # the reason cites the top view's whole outline
                given_markup = found.tiles[0].figure.markup
                assert drawing_figure(item.drawing("top")).markup in given_markup and len(lines)
                continue
            assert 0.9 < np.hypot(*(lines[:, :2] - lines[:, 2:]).T).sum() / witness.length < 3
            points = np.linspace(lines[:, :2], lines[:, 2:], 200).reshape(-1, 2)
            assert np.linalg.norm(points - witness.along[2:4], axis=1).min() < 1


def test_the_reasons_come_with_the_definition_of_their_coordinates(client):
    assert escape(COORDINATE_DEFINITION) in client.get("/questions/10000000/witnesses").text


def test_drawings_of_a_kind_share_a_window_that_holds_them_all(release):
    item = release["10000001"]
    givens, options = board(item, Look())
    for tiles, names in (
        (givens[:1] + givens[2:], ["top", "front", "right"]),
        (options, item.statement.options),
    ):
        points = np.concatenate([item.drawing(name).visible for name in names]).reshape(-1, 2) / 100
        (size,) = {(tile.figure.width, tile.figure.height) for tile in tiles}
        assert size == pytest.approx(np.ptp(points, axis=0) + 8, abs=0.3)


def test_a_look_is_carried_by_links_and_downloads(client, release):
    page = client.get("/questions/10000000?style=Drafting&size=448").text
    assert 'href="/questions/10000001?style=drafting&amp;size=448"' in page
    assert "?style=drafting&amp;size=200" in client.get("/questions/10000000?size=128").text
    address = re.search(r'href="([^"]*drawings.zip[^"]*)"', page)[1].replace("&amp;", "&")
    front = release["10000000"].styled("drafting", 448).png("front")
    assert zipfile.ZipFile(io.BytesIO(client.get(address).data)).read("front.png") == front
    assert base64.b64encode(front).decode() in page
    for part in ("thumbnail.svg", "question.svg", "witnesses", "lines.svg"):
        drawn = client.get(f"/questions/10000000/{part}?style=drafting&azimuth=9&elevation=9").text
        assert 'class="dashes"' in drawn and '"red"' not in drawn


def test_the_charts_count_the_answers_and_open_the_questions_of_a_column(client):
    charts = client.get("/charts").text
    text = " ".join(re.sub(r"<svg.*?</svg>|<[^>]*>", "", charts, flags=re.S).split())
    assert text.count("A: 8 B: 8 C: 8 D: 8") == 3
    columns = re.findall(r'<a href="(.*?)"[^>]*>\s*<title>(\d+)', charts)
    assert sum(int(count) for _, count in columns) == 120
    for address, count in columns[:8]:
        assert f"<b>{count}</b> question" in client.get(address.replace("&amp;", "&")).text


def test_the_gallery_pages_through_a_filter(client, release):
    pages = [client.get(f"/questions?task=isometric-to-pose&page={n}") for n in (1, 2, 3, 99)]
    found = [each for page in pages[:3] for each in listed(page)]
    assert found == [item.digits for item in release.questions("isometric-to-pose")]
    assert listed(pages[3]) == listed(pages[2])


def test_a_whole_id_opens_its_question_whatever_the_other_filters(client):
    assert client.get("/questions?id=20000003&split=test").location == "/questions/20000003"
    assert "No question passes" in client.get("/questions?id=29999999").text


def test_a_question_links_to_its_neighbours_in_the_filter(client):
    def neighbours(address):
        return dict(re.findall(r'rel="(prev|next)"[^>]*href="(.*?)"', client.get(address).text))

    assert neighbours("/questions/10000039?split=test") == {
        "prev": "/questions/10000038?split=test",
        "next": "/questions/20000036?split=test",
    }
    assert neighbours("/questions/10000000") == {"next": "/questions/10000001"}
    assert neighbours("/questions/50000039") == {"prev": "/questions/50000038"}


@pytest.mark.parametrize("order", ["hardest", "easiest", ""])
@pytest.mark.parametrize("task", ["isometric-to-pose", ""])
def test_a_question_keeps_its_neighbors_when_its_flag_is_removed(
    client, release, notes, task, order
):
    def get_neighbors(digits):
        page = client.get(f"/questions/{digits}", query_string=query).text
        return re.findall(r'rel="(prev|next)"[^>]*href="/questions/(\d+)', page)

    query = {"only": "flagged", "task": task, "order": order}
    for digits in ("10000007", *(f"2000000{index}" for index in range(5)), "40000001", "50000000"):
        notes.flag(release[digits], "")
    flagged = listed(client.get("/questions", query_string=query, follow_redirects=True))
    assert len(flagged) == (5 if task else 8)
    for digits in flagged:
        expected = get_neighbors(digits)
        notes.flag(release[digits], None)
        assert get_neighbors(digits) == expected != []
        notes.flag(release[digits], "")


@pytest.mark.parametrize("task", TASKS)
def test_the_turntable_draws_the_solid_that_the_views_show(client, release, task):
    item = release.questions(task)[1]
    assert item.family in client.get(f"/questions/{item.id}").text
    for name, view in (("front", "f"), ("top", "t"), ("right", "r")):
        query = dict(zip(("azimuth", "elevation"), angles(VIEWS[view]), strict=True))
        drawn = client.get(f"/questions/{item.id}/lines.svg", query_string=query).text
        assert not read_svg(drawn).differs(item.drawing(name))


def test_the_points_and_the_recipe_download_as_stored(client, release):
    item = release["50000002"]
    points = np.load(io.BytesIO(client.get("/questions/50000002/points.npy").data))
    assert np.array_equal(points, item.points)
    assert (
        Recipe.model_validate_json(client.get("/questions/50000002/recipe.json").data)
        == item.recipe
    )
    sampled = np.load(io.BytesIO(client.get("/questions/40000002/points.npy").data))
    assert np.ptp(sampled, axis=0) == pytest.approx(np.ptp(points, axis=0), abs=0.15)


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/questions/19999999", 404, "no question 19999999"),
        ("/questions/abc/lines.svg", 404, "no question abc"),
        ("/questions?task=pose", 400, "unknown task"),
        ("/questions?split=dev", 400, "unknown split"),
        ("/questions?order=hard", 400, "hardest"),
        ("/questions?only=wrong", 400, "unknown selection"),
        ("/questions/10000000?style=draft", 400, "drafting"),
        ("/questions/10000000?size=64", 400, "under 128 px"),
        ("/questions/10000000?size=big", 400, "whole number"),
        ("/questions?low=nan", 400, "from 0 to 1"),
        ("/questions/10000000/lines.svg?azimuth=inf&elevation=0", 400, "in degrees"),
    ],
)
def test_a_bad_address_gets_its_cause(client, address, status, cause):
    chromium = "text/html,image/avif,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"
    for accepted, kind in ((chromium, "text/html"), ("*/*", "text/plain")):
        reply = client.get(address, headers={"Accept": accepted})
        assert (reply.status_code, reply.mimetype) == (status, kind)
        assert cause in reply.text


def test_a_damaged_file_is_named(copy, tmp_path):
    (copy / "isometric-to-pose" / "test-00000.parquet").write_bytes(b"half")
    client = client_of(Release(copy), tmp_path)
    for address in ("/charts", "/questions/20000039"):
        assert "test-00000.parquet is damaged" in client.get(address).text


def test_file_names_stay_text(copy, tmp_path, monkeypatch):
    release = Release(copy)
    release.settings["solids"] = MARKUP
    skipped = {"skipped": {"duplicate": 1}, "skipped_files": {MARKUP: "duplicate"}}
    release.manifest["catalogue"] = {"read": 2, "usable": {"train": 1}, **skipped}
    file = {"name": MARKUP, "sha256": "0" * 64, "centre": [0, 0, 0], "scale": 1}
    item = release["10000000"]
    item = replace(item, truth=item.truth | {"recipe": json.dumps({"file": file})})
    monkeypatch.setattr(Release, "__getitem__", lambda *_: item)
    client = client_of(release, tmp_path)
    home = "/questions/10000000"
    monkeypatch.setattr("spare3d.viewer.evidence.reasons", lambda _: ["words"] * 4)
    for address in ("/", home, f"{home}/witnesses", f"/questions?family={MARKUP}"):
        page = client.get(address).text
        assert "&lt;img src=x" in page and "<img src=x" not in page


@pytest.mark.slow
def test_a_step_release_needs_its_files_only_for_the_solid(step_release, step_folder, tmp_path):
    item, without = step_release["10000000"], client_of(step_release, tmp_path)
    assert without.get("/questions/10000000").status_code == 200
    for part in ("witnesses", "solid.step", "lines.svg?azimuth=0&elevation=0"):
        cause = without.get(f"/questions/10000000/{part}").text
        assert item.recipe.file.name in cause and "--solids" in cause
    found = client_of(step_release, tmp_path, step_folder)
    assert found.get("/questions/10000000/witnesses").text.count('class="witness"') == 6
    assert found.get("/questions/20000000/solid.step").data.startswith(b"ISO-10303-21")


@pytest.mark.slow
def test_a_cache_that_cannot_be_used_is_named(step_release, step_folder, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(Spare3dError, match=r"cannot keep meshes in .*cache"):
        inspect(step_release, port=0, cache=tmp_path / "cache", notes=tmp_path / "notes")
    client = client_of(step_release, tmp_path, step_folder)  # as if it broke while serving
    reply = client.get("/questions/10000000/lines.svg?azimuth=0&elevation=0")
    assert reply.status_code == 409 and str(tmp_path / "cache") in reply.text


def test_notes_of_another_release_are_refused(notes, copy):
    other = Release(copy)
    other.hash = "0" * 16
    with pytest.raises(Spare3dError, match="is about release"):
        Notes(other, notes.path)
