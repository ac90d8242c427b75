import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from pypdf import PdfReader

from spare3d import Spare3dError
from spare3d.cli.sheet import command
from spare3d.outputs.figures.figure import RIGHT, Figure
from spare3d.outputs.figures.pages import PAPERS, exam_pages
from spare3d.outputs.printing import save
from spare3d.outputs.sheet import sheet


def words(markup):
    return [each.text for each in ElementTree.fromstring(markup).findall(".//{*}text")]


def test_a_contact_sheet_shares_its_questions_between_the_tasks(release, tmp_path):
    ids = sheet(release, tmp_path / "sheet.svg")
    assert Counter(release[each].task for each in ids) == dict.fromkeys(release.tasks, 2)
    captions = " ".join(words((tmp_path / "sheet.svg").read_text("utf-8")))
    assert re.findall(r"\d{8}", captions) == [each[:8] for each in ids]


def test_the_seed_alone_picks_the_questions(release, tmp_path):
    first, again, other = (
        sheet(release, tmp_path / f"{i}.svg", seed=seed, count=3)
        for i, seed in enumerate((1, 1, 2))
    )
    assert first == again != other


def test_a_test_takes_what_the_test_split_has_of_the_choice_tasks(release, tmp_path):
    items = [release[each] for each in sheet(release, tmp_path / "t.svg", test=True, count=99)]
    assert len({item.id for item in items}) == 12
    assert all(item.split == "test" and item.answer is not None for item in items)


def test_the_key_has_its_own_page_and_the_right_letters(release):
    items = release.questions("pose-to-isometric")[:5]
    *asked, key = (page.svg() for page in exam_pages(items, PAPERS["a4"], "name", release.style))
    assert len(asked) == 2
    assert not any(RIGHT in page or "witness" in page or items[0].digits in page for page in asked)
    wanted = [f"{i}.  {'ABCD'[item.answer]}" for i, item in enumerate(items, 1)]
    assert [line for line in words(key) if re.match(r"\d\.", line)] == wanted


def test_a_png_has_black_and_red_lines_on_white(release, tmp_path, cairo):
    sheet(release, tmp_path / "sheet.PNG", count=2)
    pixels = np.asarray(Image.open(tmp_path / "sheet.PNG").convert("RGB")).reshape(-1, 3)
    red = (pixels[:, 0] > 240) & (pixels[:, 1] < 130)
    assert red.sum() > 100 and (pixels.max(axis=1) < 20).sum() > 1000
    assert (pixels.min(axis=1) == 255).mean() > 0.8


def test_a_pdf_has_pages_of_the_paper_asked_for(release, tmp_path, cairo):
    sheet(release, tmp_path / "exam.pdf", test=True, count=3, paper="Letter")
    pages = PdfReader(tmp_path / "exam.pdf").pages
    assert [(page.mediabox.width, page.mediabox.height) for page in pages] == [(612, 792)] * 3
    assert "Answer key" in pages[2].extract_text()


def test_a_picture_too_large_for_cairo_is_refused(tmp_path):
    with pytest.raises(Spare3dError, match="too large"):
        save(Figure(40_000, 10), tmp_path / "wide.png")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("sheet.jpg", {}, r"must end in \.pdf"),
        ("sheet.svg", {"count": 0}, "from 1 to 200"),
        ("sheet.svg", {"count": 201}, "from 1 to 200"),
        ("sheet.svg", {"seed": -1}, "negative"),
        ("sheet.svg", {"tasks": ["pose-to-iso"]}, "did you mean 'pose-to-isometric'"),
        ("sheet.svg", {"split": "dev"}, "unknown split"),
        ("sheet.svg", {"paper": "a9"}, "unknown paper"),
        ("sheet.svg", {"ids": ["10000000", "19999999"]}, "no question 19999999"),
        ("sheet.svg", {"ids": ["10000000"], "split": "test"}, "leave out --task"),
        ("sheet.svg", {"test": True, "witnesses": True}, "give a test's answers away"),
        ("sheet.svg", {"test": True, "ids": ["50000000"]}, "cannot be answered on paper"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(release, tmp_path, name, options, cause):
    with pytest.raises(Spare3dError, match=cause):
        sheet(release, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_only_by_force(release, tmp_path):
    out = tmp_path / "sheet.svg"
    out.write_text("mine")
    with pytest.raises(Spare3dError, match="--force"):
        sheet(release, out)
    assert out.read_text() == "mine"
    sheet(release, out, count=1, force=True)
    assert out.read_text("utf-8").startswith("<svg")


def test_the_command_takes_lists_as_people_type_them(release, tmp_path):
    def ids_of(*options):
        out = tmp_path / "sheet.svg"
        result = CliRunner().invoke(command, [str(release.path), str(out), "--force", *options])
        assert result.exit_code == 0
        return re.findall(r"\d{8}", " ".join(words(out.read_text("utf-8"))))

    assert ids_of("--ids", "30000001; 10000002,") == ["30000001", "10000002"]
    typed = "--task", "Isometric_to_pose, pose to isometric", "--count", "2"
    assert [each[0] for each in ids_of(*typed)] == ["2", "3"]
