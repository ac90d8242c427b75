"""A style is only a rendering: of releases, exports, streams and scores."""

import io
import json
import tarfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import spare3d
from spare3d import Spare3dError
from spare3d.drawing.drawing import Drawing
from spare3d.drawing.picture import Picture
from spare3d.drawing.styles import STYLES
from spare3d.files import checksum
from spare3d.outputs.prompts import model_size
from tests.evaluation.planting import planted, put

CHOICE, DRAWN = "three-view-to-isometric", "isometric-generation"
LOOKS = [("paper", 200), ("paper", 448), ("drafting", 200), ("drafting", 448)]
SMALL = {"questions": 10, "tasks": [CHOICE, DRAWN, "section"], "jobs": 1}


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    return spare3d.build(tmp_path_factory.mktemp("drafted") / "r", style=" Drafting", **SMALL)


def test_a_build_in_a_style_is_the_same_release_restyled(drafted, tmp_path):
    paper = spare3d.build(tmp_path / "paper", **SMALL)
    for stored, other in ((drafted, paper), (paper, drafted)):
        for one, again in zip(stored, other.styled(stored.style), strict=True):
            assert one.answer == again.answer
            assert all(one.png(n) == again.png(n) and one.svg(n) == again.svg(n) for n in one.names)
    assert spare3d.verify(drafted, deep=True, jobs=1) == []
    card = (drafted.path / "README.md").read_text()
    assert "Dashed lines" in card and "--style drafting" in card


def test_verify_finds_a_drawing_in_another_style(drafted, tmp_path):
    lines = drafted.questions(DRAWN, "test")[0].drawing("front")
    mixed = planted(drafted, tmp_path / "r", DRAWN, lambda r: put(r[0], "front", lines), "test")
    assert "front's SVG is not one" in str(spare3d.verify(mixed, jobs=1)[0])


def test_a_release_of_format_1_is_shown_in_any_style(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "format1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    sample = spare3d.dataset(tmp_path / "csg", CHOICE, style="drafting", size=224)[0]
    assert sample["front"].shape == (224, 224, 3) and not np.ptp(sample["option_0"], axis=2).any()
    for name in ("csg", "step"):
        release = spare3d.Release(tmp_path / name)
        out = spare3d.export(release, tmp_path / f"{name}-chat", "chat", projection="first", jobs=1)
        assert Image.open(next(out.rglob("*.png"))).height == 896


@pytest.mark.parametrize(("style", "size"), LOOKS)
def test_options_differ_and_have_one_file_size(release, style, size):
    for question in release.styled(style, size).questions(CHOICE)[:10]:
        options = question.statement.options
        assert len({(len(question.png(n)), len(question.svg(n))) for n in options}) == 1
        for first, second in combinations([question.pixels(n).astype(int) for n in options], 2):
            assert (np.abs(first - second).max(axis=2) > 64).sum() >= 15 * size / 200


@pytest.mark.parametrize("format", ["folders", "views", "webdataset", "croissant", "chat"])
def test_an_export_has_the_style_and_size_asked_for(release, tmp_path, format):
    part = {"task": CHOICE, "split": "test", "jobs": 1}
    out = spare3d.export(release, tmp_path / "out", format, style="drafting", size=256, **part)
    front = release.questions(CHOICE, "test")[0].styled("drafting", 256).png("front")
    assert any(front in path.read_bytes() for path in out.rglob("*.*"))
    if format == "croissant":
        file = json.loads((out / "croissant.json").read_text())["distribution"][-1]
        assert checksum(out / file["contentUrl"]) == file["sha256"]


def test_language_models_get_a_size_that_their_processors_keep(release, tmp_path):
    assert [model_size(built) for built in (128, 200, 448, 512, 4096)] == [448, 448, 448, 672, 1120]
    names = set()
    for i, look in enumerate([{}, {"size": 224}, {"style": "drafting"}, {"projection": "first"}]):
        part = {"task": CHOICE, "split": "test", "jobs": 1}
        out = spare3d.export(release, tmp_path / str(i), "vlmevalkit", **part, **look)
        names |= {path.name for path in out.iterdir()}
    assert len(names) == 4  # it caches images under the file's name


def scored(release, style, size, change=lambda lines: lines):
    drawn = {
        q.id: Picture(change(q.drawing("isometric")), size, STYLES[style]).pixels()
        for q in release.questions(DRAWN, "test")
    }
    found = spare3d.score(release, drawn)[DRAWN]
    return found["visible_f1"], found["hidden_f1"]


@pytest.mark.parametrize(("style", "size"), LOOKS)
def test_a_drawing_is_scored_alike_in_every_style_and_size(release, drafted, style, size):
    def moved(by):
        return lambda lines: Drawing(lines.visible + by, lines.hidden + by)

    for own in (release, drafted):
        assert scored(own, style, size) == (1, 1)
        assert min(scored(own, style, size, moved(50))) > 0.95
        assert max(scored(own, style, size, moved(350))) < 0.7
        visible, hidden = scored(own, style, size, lambda d: replace(d, hidden=d.hidden[:0]))
        assert visible > 0.95 and hidden < 0.1
        assert max(scored(own, style, size, lambda d: Drawing(d.hidden, d.visible))) < 0.5


def test_where_the_dashes_fall_costs_nothing():
    sample = spare3d.stream(DRAWN, style="drafting", size=448)[0]
    lines = np.array([[2000, y, 18000, y] for y in range(3000, 17000, 2000)], np.int32)
    truth, shifted = (
        Picture(Drawing(lines[:1], each), 448, STYLES["drafting"]).pixels()
        for each in (lines[1:], lines[1:] + np.int32([400, 0, 0, 0]))
    )
    assert spare3d.reward(sample | {"isometric": truth}, shifted) > 0.99


def test_a_stream_varies_its_look_by_index_and_nothing_else():
    look = {"style": list(STYLES), "line_width": (0.8, 1.25), "projection": ["first", "third"]}
    varied, plain = spare3d.stream(CHOICE, form="composite", **look), spare3d.stream(CHOICE)
    samples = list(varied[:12])
    assert len({(s["style"], s["projection"]) for s in samples}) == 4
    assert len({s["line_width"] for s in samples}) == 12
    for sample, same in zip(samples, plain, strict=False):
        assert (sample["family"], sample["answer"]) == (same["family"], "ABCD"[same["answer"]])
        assert np.ptp(sample["images"], axis=3).any() == ("Red lines" in sample["prompt"])
        assert sample["projection"] in sample["prompt"]
    again = spare3d.stream(CHOICE, form="composite", **look)[7]
    assert np.array_equal(again["images"], samples[7]["images"])


@pytest.mark.parametrize("width", [0.8, 1.25])
def test_a_varied_drawing_is_rewarded_for_its_hidden_lines(width):
    sample = spare3d.stream(DRAWN, style="drafting", line_width=width)[0]
    assert spare3d.reward(sample, sample["isometric"]) == 1
    assert spare3d.reward(sample, np.full_like(sample["front"], 255)) == 0
    usual = spare3d.pairs(style="drafting")[0]["front"]
    other = spare3d.pairs(style="drafting", line_width=width)[0]["front"]
    assert (255 - other).sum() / (255 - usual).sum() == pytest.approx(width, abs=0.06)


def test_a_contact_sheet_takes_a_style_and_a_size(cairo, release, tmp_path):
    spare3d.sheet(release, tmp_path / "a.png", count=1)
    spare3d.sheet(release, tmp_path / "b.png", count=1, style="drafting", size=400)
    usual, large = (Image.open(io.BytesIO((tmp_path / f"{n}.png").read_bytes())) for n in "ab")
    assert large.width == 2 * usual.width
    spare3d.sheet(release, tmp_path / "test.svg", count=1, test=True, style="drafting")
    text = (tmp_path / "test.svg").read_text()
    assert "Dashed lines" in text and 'stroke="red"' not in text


@pytest.mark.parametrize(
    ("typed", "phrase"),
    [
        ({"style": "draft"}, "did you mean 'drafting'"),
        ({"style": []}, "at least one style"),
        ({"style": "drafting", "size": 150}, "under 200 px"),
        ({"line_width": 3}, "from 0.8 to 1.25"),
        ({"line_width": "thick"}, "line_width must be"),
        ({"projection": "first"}, "needs form='composite'"),
        ({"projection": "second", "form": "composite"}, "unknown projection"),
    ],
)
def test_a_bad_look_is_refused(typed, phrase):
    with pytest.raises(Spare3dError, match=phrase):
        spare3d.stream(CHOICE, **typed)
