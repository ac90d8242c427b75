"""Figures as PNG and PDF: their shapes, their text in any script, and what they import."""

import io
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import spare3d
from spare3d.outputs.figures.bidi import reorder_runs, resolve_levels
from spare3d.outputs.figures.figure import Figure, element, grid, text
from spare3d.outputs.figures.layout import question_figure
from spare3d.outputs.printing import png
from tests import support

CUBE = {"base": {"kind": "box", "size": [40, 30, 20]}}


def decode_png(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB")).astype(int)


def shape_glyphs(line):
    """Return the glyph indices of `line`. It is skipped where no font is installed for it."""
    from spare3d.outputs.figures.fonts import shape_text

    language = {"支": "zh-cn", "ブ": "ja", "받": "ko", "К": "ru", "ب": "ar"}[line[0]]
    if not subprocess.run(["fc-list", f":lang={language}"], capture_output=True).stdout:
        support.missing(f"a font for {language} (Debian: fonts-noto-cjk, fonts-dejavu-core)")
    return [index for run in shape_text(line, False) for index, _, _ in run.glyphs]


@pytest.mark.parametrize("title", ["支架底座 rev 2", "ブラケット", "받침대", "Кронштейн"])
def test_a_title_shows_in_any_script_that_a_font_has(cairo, tmp_path, title):
    assert all(shape_glyphs(title))  # glyph 0 is the empty box
    sheet, other = (
        spare3d.draw_sheet(CUBE, title=line) for line in (title, title[1::-1] + title[2:])
    )
    assert sheet.png(420) != other.png(420)  # two empty boxes would look alike in either order
    sheet.save(tmp_path / "sheet.pdf")
    pdf_text = PdfReader(tmp_path / "sheet.pdf").pages[0].extract_text()
    assert title.replace(" ", "") in "".join(pdf_text.split())
    assert f">{title}<" in sheet.svg()


def test_arabic_letters_take_their_joined_forms(cairo):
    [isolated], joined = shape_glyphs("ب"), shape_glyphs("ببب")
    assert len({isolated, *joined}) == 4


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ab 12", "ab 12"),
        ("a אבג b", "a גבא b"),
        ("אב 12.5 גד x", "דג 12.5 בא x"),
        ("אב 7", "7 בא"),
    ],
)
def test_right_to_left_text_is_reversed_but_its_numbers_are_not(line, expected):
    assert "".join(reorder_runs(list(zip(resolve_levels(line), line, strict=True)))) == expected


@pytest.mark.parametrize("title", ["支架底座" * 20, "W" * 80])
def test_a_long_title_stays_within_its_field(cairo, title):
    blank, titled = (decode_png(spare3d.draw_sheet(CUBE, title=t).png(420)) for t in ("", title))
    columns = np.flatnonzero((blank != titled).any(axis=(0, 2))) / 2  # mm
    assert columns.min() > 108 and columns.max() < 202 and np.ptp(columns) > 70


def test_shapes_are_drawn_as_another_renderer_draws_the_svg(cairo, release):
    import cairosvg

    questions = [release.questions(task)[0] for task in release.tasks]
    figure = grid([question_figure(question, witnesses=True) for question in questions], 2, 0)
    figure = Figure(figure.width, figure.height, re.sub("<text.*?</text>", "", figure.markup))
    expected = decode_png(cairosvg.svg2png(figure.svg().encode(), background_color="white"))
    assert (np.abs(decode_png(png(figure)) - expected) > 60).mean() < 1e-5


@pytest.mark.parametrize(("anchor", "expected"), [("start", 0), ("middle", 0.5), ("end", 1)])
def test_text_is_placed_by_its_anchor(cairo, anchor, expected):
    pixels = decode_png(png(Figure(400, 60, text("HHHH", 200, 30, 40, "black", anchor))))
    rows, columns = np.nonzero(pixels[..., 0] < 128)
    assert (200 - columns.min()) / np.ptp(columns) == pytest.approx(expected, abs=0.06)
    assert (rows.min() + rows.max()) / 2 == pytest.approx(30, abs=2)


def test_an_element_that_cannot_be_drawn_is_not_left_out_silently(cairo):
    with pytest.raises(ValueError, match="ellipse"):
        png(Figure(9, 9, element("ellipse")))


SAVE_SHEET = """
sheet = spare3d.draw_sheet({"base": {"kind": "box", "size": [40, 30, 20]}})
for suffix in ("pdf", "png", "svg"):
    sheet.save(f"a.{suffix}")
"""


@pytest.mark.parametrize(
    "imports",
    [
        "import sys; sys.modules['pyexpat'] = None; import spare3d",
        pytest.param("import cadquery, spare3d", marks=pytest.mark.slow),
        pytest.param("import spare3d, cadquery", marks=pytest.mark.slow),
    ],
)
def test_a_sheet_is_saved_where_pyexpat_cannot_be_imported(cairo, occt, tmp_path, imports):
    """OCCT loads the system's libexpat, which can be older than the one that pyexpat needs."""
    subprocess.run([sys.executable, "-c", imports + SAVE_SHEET], cwd=tmp_path, check=True)
    page = PdfReader(tmp_path / "a.pdf").pages[0]
    assert [round(side * 25.4 / 72) for side in page.mediabox[2:]] == [297, 210]
    assert Image.open(tmp_path / "a.png").size == (2376, 1680)
