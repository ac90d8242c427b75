"""Programs as models write them, and STL files as exporters write them."""

import json

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import spare3d
from spare3d import Program
from spare3d.answers.solid.stl import HEADER_BYTES, parse_stl
from spare3d.drawing.views import PAGE, fineness
from tests.answers.adversary import to_stl
from tests.answers.solids import BRACKET, TASK, ask_question, make_box, make_program

BRACKET_TEXT = json.dumps(BRACKET, indent=1)
SPELLINGS = {
    "trailing commas": lambda text: text.replace("\n }", ",\n }").replace("\n ]", ",\n ]"),
    "line comments": lambda text: text.replace(",\n", ", // it's the next one\n"),
    "block comments": lambda text: text.replace("{\n", "{ /* a shape */\n"),
    "hash comments": lambda text: text.replace("[\n", "[  # in mm\n"),
    "no-break spaces": lambda text: text.replace(": ", ":\u00a0").replace("\n ", "\n\u202f"),
    "single quotes": lambda text: text.replace('"', "'"),
    "bare keys": lambda text: text.replace('"base"', "base").replace('"op"', "op"),
    "annotations first": lambda text: text.replace(
        "{", '{"name": "a \u00d8 part", "units": "MM",', 1
    ),
    "annotated steps": lambda text: text.replace('"op"', '"name": 1, "comment": "cut", "op"'),
    "annotated shapes": lambda text: text.replace('"kind"', f'"name": "{"n" * 99}", "kind"'),
    "braces in text": lambda text: text.replace('"op"', '"note": "a } b", // or :-{\n"op"'),
    "nulls": lambda text: text.replace('"kind"', '"angle": null, "kind"'),
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
}


@pytest.fixture(scope="module")
def bracket():
    return ask_question(BRACKET)


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_program_is_read_as_models_write_it(bracket, name):
    text = SPELLINGS[name](BRACKET_TEXT)
    assert text != BRACKET_TEXT
    assert Program.parse(text) == Program.of(**BRACKET)
    assert spare3d.reward(bracket, f"The {{base}} is a plate.\n```json\n{text}\n```") == 1


def test_a_minus_sign_is_a_minus():
    program = Program.parse('{"base": {"kind": "sphere", "radius": 1, "center": [\u22122, 0, 0]}}')
    assert program.base.centre == (-2, 0, 0)


@given(
    st.lists(st.sampled_from(["```", "~~~", "\n", "{", "}", "so", " ", "`", "json"]), max_size=9)
)
def test_no_prose_makes_a_draft_the_answer(bracket, words):
    draft, prose = json.dumps({"base": BRACKET["base"]}), "".join(words)
    reply = f"{prose} Draft: {draft} {prose}\n```json\n{json.dumps(BRACKET)}\n```\n{prose}"
    assert spare3d.reward(bracket, reply) == 1


def encode_stl(corners):
    triangles = np.arange(corners.size // 3).reshape(-1, 3)
    return trimesh.Trimesh(corners.reshape(-1, 3), triangles, process=False).export(file_type="stl")


@pytest.fixture(scope="module")
def corners():
    return parse_stl(to_stl(Program.of(**BRACKET).solid(fineness(PAGE)).manifold))


@given(st.integers(0, 10**6), st.integers(0, 3), st.integers(0, 3), st.integers(0, 3))
def test_repeated_and_reversed_facets_are_repaired(
    bracket, corners, seed, repeat_count, reverse_count, reversed_repeat_count
):
    rng = np.random.default_rng(seed)
    indices = rng.permutation(len(corners))
    damaged = np.concatenate(
        [
            corners,
            corners[indices[:repeat_count]],
            corners[indices[3 : 3 + reversed_repeat_count], ::-1],
        ]
    )
    damaged[indices[6 : 6 + reverse_count]] = damaged[indices[6 : 6 + reverse_count], ::-1]
    assert spare3d.feedback(bracket, encode_stl(rng.permutation(damaged)), 32).text.startswith(
        "Solved"
    )


@pytest.mark.parametrize("suffix", [b"\n", b"\0" * 50, b"\xff\xfe not text" * 9])
def test_bytes_after_the_facets_are_ignored(bracket, corners, suffix):
    binary = encode_stl(corners)
    text = trimesh.load_mesh(trimesh.util.wrap_as_stream(binary), "stl").export(
        file_type="stl_ascii"
    )
    for content in (
        binary,
        b"solid part".ljust(HEADER_BYTES - 4) + binary[HEADER_BYTES - 4 :],
        text.encode(),
        text.upper().replace("\n", "\r").encode(),
    ):
        assert spare3d.reward(bracket, content + suffix) == 1


def test_many_touching_bodies_are_one_solid():
    cells = [cell for cell in np.ndindex(10, 10, 10) if cell[0] < 5 or cell[2] < 5]
    cube = trimesh.creation.box(bounds=[(0, 0, 0), (10, 10, 10)]).triangles
    bodies = np.concatenate([cube + np.multiply(cell, 10) for cell in cells])
    truth = make_program(
        make_box((0, 0, 0), (100, 100, 100)), make_box((50, 0, 50), (100, 100, 100))
    )
    assert len(cells) > 500
    assert spare3d.reward(ask_question(truth), encode_stl(bodies)) == 1


@pytest.mark.slow
def test_cadquerys_default_stl_of_a_real_model_is_solved(corpus, tmp_path):
    import cadquery as cq
    import py7zr

    with py7zr.SevenZipFile(corpus / "abc.7z") as archive:
        names = sorted(entry.filename for entry in archive.list() if 0 < entry.uncompressed < 1e5)
        archive.extract(tmp_path, names[::3])
    paths = sorted(tmp_path.rglob("*.step"))
    unsolved, question_count = [], 0
    for path in paths:
        try:
            sample = spare3d.ask(path, TASK)[0]
        except spare3d.Spare3dError:  # It holds only surfaces.
            continue
        cq.exporters.export(cq.importers.importStep(str(path)), str(path.with_suffix(".stl")))
        question_count += 1
        if spare3d.reward(sample, path.with_suffix(".stl")) < 1:
            unsolved.append(path.name)
    assert question_count >= 20
    assert not unsolved


def test_a_no_break_space_in_a_name_is_a_space():
    program = Program.parse('{"base": {"kind": "sphere", "radius": 1, "name": "a\u00a0ball"}}')
    assert program.base.name == "a ball"
