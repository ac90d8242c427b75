"""Text as positioned glyphs. Fontconfig finds a font for each character, and HarfBuzz shapes it.

Importing this loads Cairo.
"""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import cairocffi
import cffi
import uharfbuzz

from spare3d.errors import Spare3dError
from spare3d.outputs.figures.bidi import reorder_runs, resolve_levels
from spare3d.outputs.figures.figure import FONT

_ffi = cffi.FFI()
_ffi.cdef("""
    void *FcNameParse(const char *name);
    int FcConfigSubstitute(void *config, void *pattern, int kind);
    void FcDefaultSubstitute(void *pattern);
    void *FcFontMatch(void *config, void *pattern, int *result);
    int FcPatternGetString(void *pattern, const char *key, int index, char **value);
    int FcPatternGetInteger(void *pattern, const char *key, int index, int *value);
    void FcPatternDestroy(void *pattern);
    void *cairo_ft_font_face_create_for_pattern(void *pattern);
""")
# Cairo links Fontconfig, so its handle finds the functions of both.
_library: Any = cairocffi.dlopen(_ffi, ("cairo",), ("libcairo.so.2", "libcairo.2.dylib"))
_FAMILIES = FONT.replace(", ", ",").replace("-", r"\-")  # in the syntax of Fontconfig's patterns
_ATTACHED_CATEGORIES = ("Mn", "Mc", "Me", "Cf")  # marks and joiners


@dataclass(frozen=True, eq=False)
class Font:
    """One face of one file, in both libraries."""

    cairo_face: Any
    harfbuzz_font: Any

    def has_glyph(self, character: str) -> bool:
        return bool(self.harfbuzz_font.get_nominal_glyph(ord(character)))


class GlyphRun(NamedTuple):
    """Text in one font and one direction. Lengths are in em, with y down."""

    font: Font
    text: str
    glyphs: list[tuple[int, float, float]]  # index, x and y, from left to right
    clusters: list[tuple[int, int]]  # counts of UTF-8 bytes and of glyphs, in logical order
    is_right_to_left: bool
    width: float


_loaded_fonts: dict[tuple[bytes, int, bool], Font] = {}


@lru_cache(maxsize=1024)
def shape_text(text: str, is_bold: bool) -> list[GlyphRun]:
    """Return the runs of the one-line `text`, from left to right."""
    characters = zip(text, resolve_levels(text), _choose_fonts(text, is_bold), strict=True)
    runs = [
        (level, _shape_run("".join(character for character, *_ in group), font, level == 1))
        for (level, font), group in groupby(characters, lambda item: item[1:])
    ]
    return reorder_runs(runs)


def _choose_fonts(text: str, is_bold: bool) -> Iterator[Font]:
    font = default = _match_font("a", is_bold)
    for character in text:
        is_attached = unicodedata.category(character) in _ATTACHED_CATEGORIES
        if default.has_glyph(character) and not is_attached:
            font = default
        elif not font.has_glyph(character) and unicodedata.category(character) != "Cf":
            font = _match_font(character, is_bold)
        yield font


@cache
def _match_font(character: str, is_bold: bool) -> Font:
    """Return the system's font that has `character` and is nearest to `FONT`."""
    name = f"{_FAMILIES}:{'bold' if is_bold else 'regular'}:outline=true:charset={ord(character):x}"
    query = _ffi.gc(_library.FcNameParse(name.encode()), _library.FcPatternDestroy)
    _library.FcConfigSubstitute(_ffi.NULL, query, 0)
    _library.FcDefaultSubstitute(query)
    match = _library.FcFontMatch(_ffi.NULL, query, _ffi.new("int *"))
    if not match:
        raise Spare3dError("PNG and PDF need a font (Debian: fonts-dejavu-core); SVG does not")
    match = _ffi.gc(match, _library.FcPatternDestroy)
    path, index = _ffi.new("char **"), _ffi.new("int *")
    _library.FcPatternGetString(match, b"file", 0, path)
    _library.FcPatternGetInteger(match, b"index", 0, index)
    key = _ffi.string(path[0]), index[0], is_bold
    if key not in _loaded_fonts:
        pointer = _library.cairo_ft_font_face_create_for_pattern(match)
        blob = uharfbuzz.Blob.from_file_path(os.fsdecode(key[0]))
        _loaded_fonts[key] = Font(
            cairocffi.FontFace(cairocffi.ffi.cast("cairo_font_face_t *", pointer)),
            uharfbuzz.Font(uharfbuzz.Face(blob, index[0])),
        )
    return _loaded_fonts[key]


def _shape_run(text: str, font: Font, is_right_to_left: bool) -> GlyphRun:
    encoded, buffer = text.encode(), uharfbuzz.Buffer()
    buffer.add_utf8(encoded)
    buffer.direction = "rtl" if is_right_to_left else "ltr"
    buffer.guess_segment_properties()
    uharfbuzz.shape(font.harfbuzz_font, buffer)
    glyphs, x, em = [], 0, font.harfbuzz_font.face.upem
    for info, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        glyphs.append((info.codepoint, (x + position.x_offset) / em, -position.y_offset / em))
        x += position.x_advance
    glyph_counts = Counter(info.cluster for info in buffer.glyph_infos)  # by their first byte
    offsets = pairwise([*sorted(glyph_counts), len(encoded)])
    clusters = [(end - start, glyph_counts[start]) for start, end in offsets]
    return GlyphRun(font, text, glyphs, clusters, is_right_to_left, x / em)
