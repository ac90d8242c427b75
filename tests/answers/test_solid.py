"""The judge of `solid-generation`: fair, hard to game, rising, and safe from any answer."""

import json
import math
from collections import Counter

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import spare3d
from spare3d import Program, Spare3dError
from spare3d.answers.solid.grading import grade_solid
from spare3d.answers.solid.reference import parse_reference
from spare3d.drawing.matching import length_of, unmatched
from tests import support
from tests.answers.programs import COSTLY, fuzzed
from tests.answers.solids import (
    BRACKET,
    CUBE,
    HOLE,
    TASK,
    ask_question,
    get_measures,
    make_box,
    make_prism,
    make_program,
    treat_every_line_as_real,
)


@pytest.fixture(scope="module")
def bracket():
    return ask_question(BRACKET)


def test_the_same_solid_is_solved_however_it_is_built_and_wherever_it_lies(bracket):
    carved = make_program(
        make_box((0, 0, 0), (100, 60, 70)), make_box((20, -9, 20), (120, 70, 90)), HOLE
    )
    outline = [[0, 0], [100, 0], [100, 20], [20, 20], [20, 70], [0, 70]]
    extruded = make_program(
        make_prism("y", outline, 0, 60), HOLE | {"centre": [60, 30, 20], "height": 20}
    )
    away = make_program(
        make_box((-900, 5, 0), (-800, 65, 20)),
        HOLE | {"centre": [-840, 35, 15]},
        add=[make_box((-900, 5, 0), (-880, 65, 70))],
    )
    for answer in (BRACKET, bracket["answer"], carved, extruded, away):
        found = get_measures(bracket, answer)
        assert (found["solved"], found["reward"]) == (1, 1)
        assert found["iou"] == pytest.approx(1, abs=1e-3)


def without(cells, side):
    """The cube, less those of its `side` × `side` × `side` cells."""
    step = 100 / side
    return make_program(
        CUBE, *(make_box(np.multiply(at, step), np.add(at, 1) * step) for at in cells)
    )


def test_two_arrangements_of_cubes_with_the_same_views_are_each_right_for_the_other():
    first = without([(0, 0, 1), (1, 0, 0), (1, 1, 1)], 2)
    second = without([(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)], 2)
    for truth, answer in ((first, second), (second, first)):
        found = get_measures(ask_question(truth), answer)
        assert (found["solved"], found["reward"]) == (1, 1)
        assert found["iou"] < 0.6


def stl(points):
    return trimesh.PointCloud(points).convex_hull.export(file_type="stl")


def test_a_cube_may_lose_the_corner_that_its_cut_corner_hides(occt):
    """Either way, each view is a square with one diagonal."""
    import cadquery as cq

    corners = [(x, y, z) for x in (0, 100) for y in (0, 100) for z in (0, 100)]
    near, far, other = (100, 0, 100), (0, 100, 0), (0, 0, 0)
    knife = cq.Workplane(cq.Plane((100, 0, 0), (1, 1, 0), (1, -1, 1))).rect(400, 400).extrude(99)
    sample = ask_question(cq.Workplane().box(100, 100, 100, centered=False).cut(knife))

    def solved(*lost):
        return get_measures(sample, stl([at for at in corners if at not in lost]))["solved"]

    assert (solved(near), solved(near, far), solved(far), solved(near, other)) == (1, 1, 0, 0)


def test_bodies_that_touch_in_an_stl_file_are_one_solid():
    parts = [((0, 0, 0), (100, 60, 20)), ((0, 0, 20), (20, 40, 70))]
    bodies = trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in parts])
    sample = ask_question(make_program(make_box(*parts[0]), add=[make_box(*parts[1])]))
    assert spare3d.reward(sample, bodies.export(file_type="stl")) == 1
    assert spare3d.reward(sample, bodies.export(file_type="stl_ascii").encode()) == 1


@given(st.integers(0, 10**6))
def test_carved_cubes_are_solved_just_when_their_pictures_agree(seed):
    rng, cells = np.random.default_rng(seed), list(np.ndindex(3, 3, 3))
    gone = [cells[i] for i in rng.permutation(27)[:11]]
    truth, answer = without(gone[1:], 3), without(gone, 3)
    pictures = [
        [each.png() for each in spare3d.draw(solid, "f t r").values()] for solid in (truth, answer)
    ]
    assert get_measures(ask_question(truth), answer)["solved"] == (pictures[0] == pictures[1])


@pytest.mark.parametrize(("error", "solved"), [(0.5, 1), (0.7, 0)])
def test_a_line_may_be_off_by_a_px_and_a_half_of_the_prompts_image(bracket, error, solved):
    """A px at 448 is 0.38 mm."""
    moved = make_program(
        BRACKET["base"],
        HOLE | {"centre": [60 + error, 30, 15]},
        add=[make_box((0, 0, 0), (20, 60, 70))],
    )
    assert get_measures(bracket, moved)["solved"] == solved


def test_a_hidden_line_is_no_match_for_a_visible_one(bracket):
    from_below = make_program(
        BRACKET["base"], HOLE | {"centre": [60, 30, 5]}, add=[make_box((0, 0, 0), (20, 60, 70))]
    )
    said = spare3d.feedback(bracket, from_below).text
    assert "it lacks a visible curve that spans x = 50 to 70 and y = 20 to 40" in said
    assert "it has an extra hidden line from x = 50, z = " in said


def test_detail_too_fine_to_draw_does_no_harm_to_the_right_solid(bracket):
    edge = {
        "kind": "box",
        "centre": [100, 30, 20],
        "size": [0.4, 80, 0.4],
        "axis": "y",
        "angle": 45,
    }
    eased = BRACKET | {"steps": [*BRACKET["steps"], {"op": "difference", "primitive": edge}]}
    assert get_measures(bracket, eased)["solved"] == 1


@pytest.mark.parametrize("depth", [1e-6, 0.001, 0.3, 0.5])
def test_an_engraved_box_has_the_lines_and_is_not_solved(depth, monkeypatch):
    sample = ask_question(make_program(CUBE, make_box((50, 0, 50), (100, 50, 100))))
    steps = [((50, 0, 50), (100, depth, 100)), ((100 - depth, 0, 50), (100, 50, 100))]
    engraved = make_program(
        CUBE, *(make_box(*each) for each in [*steps, ((50, 0, 100 - depth), (100, 50, 100))])
    )
    assert spare3d.reward(sample, engraved) < 0.1
    assert "only detail too fine to count" in spare3d.feedback(sample, engraved).text
    # With every line taken for real it is solved, so it is that rule which stops it.
    treat_every_line_as_real(monkeypatch)
    assert spare3d.reward(sample, engraved) == 1


@pytest.mark.parametrize("solids", ["csg", "csg:parts", "csg:blocks"])
@pytest.mark.parametrize("profile", ["paper", "hard"])
def test_the_true_program_is_solved_and_each_feature_leads_toward_it(solids, profile):
    is_rise = []
    for sample in spare3d.stream(TASK, solids=solids, profile=profile)[:8]:
        assert spare3d.reward(sample, sample["answer"]) == 1
        assert bool(sample["grid"]) == (solids == "csg:blocks")
        truth = json.loads(sample["answer"])
        prefixes = (truth["steps"][:count] for count in range(len(truth["steps"]) + 1))
        rewards = [spare3d.reward(sample, truth | {"steps": steps}) for steps in prefixes]
        is_rise += list(np.diff(rewards) > 0)
    assert np.mean(is_rise) >= 0.9


def test_the_silhouettes_never_give_a_built_solid_but_a_users_own_is_asked_as_it_is():
    plate = make_program(make_box((0, 0, 0), (100, 60, 20)), HOLE | {"height": 40})
    assert spare3d.reward(ask_question(plate), plate) == 1
    assert parse_reference(ask_question(plate)["reference"]).is_trivial
    samples = spare3d.stream(TASK, solids="csg:blocks", primitives=2)[:30]
    assert not any(parse_reference(each["reference"]).is_trivial for each in samples)


@given(st.integers(0, 10**6))
def test_the_iou_is_that_of_a_boolean(seed):
    (first, one), (_, other) = support.sampled(seed), support.sampled(seed + 1)
    reference = parse_reference(ask_question(first)["reference"])
    verdict = grade_solid(other, reference)
    moved = other.manifold.translate(np.mean(one.bounds, axis=0) - verdict.center)
    exact = (one.manifold ^ moved).volume() / (one.manifold + moved).volume()
    assert verdict.volume.iou == pytest.approx(exact, abs=0.01)


@given(st.integers(0, 10**6))
def test_unmatched_line_is_what_close_samples_find(seed):
    rng = np.random.default_rng(seed)
    lines, others = rng.integers(0, 12, (2, 5, 4)) + rng.choice([0, 0.5], (2, 5, 4))
    lines, others = (each[(each[:, :2] != each[:, 2:]).any(axis=1)] for each in (lines, others))
    along = (np.arange(200)[:, None, None] + 0.5) / 200
    points, near = (e[:, :2] + along * (e[:, 2:] - e[:, :2]) for e in (lines, others))
    apart = [
        np.linalg.norm(own[:, None] - near.reshape(-1, 2), axis=2).min(axis=1)
        for own in points.swapaxes(0, 1)
    ]
    expected = sum(
        math.dist(e[:2], e[2:]) * (own > 1.4).mean() for e, own in zip(lines, apart, strict=True)
    )
    assert length_of(unmatched(lines, others, 1.4)) == pytest.approx(expected, abs=0.4)


WRONG = json.dumps(make_program(CUBE))


@pytest.mark.parametrize(
    "reply",
    [
        "{}",
        "Here it is: {} I hope that it fits.",
        "```\n{}\n```",
        f"First:\n```json\n{WRONG}\n```\nNo, rather:\n```json\n{{}}\n```\nIt beats {WRONG}.",
        f"<think>```json\n{WRONG}```</think>{{}}",
        "```json\n{}",
        "<answer>{}</answer>",
        f"I will end with ``` fences. A draft: {WRONG}\nBetter:\n```json\n{{}}\n```",
        f"```\nA draft: {WRONG}\nThe final answer: {{}}",
        f"```json\n{WRONG}\n```\nThat stray ``` aside:\n```json\n// Final\nprogram = {{}};\n```",
        f'```json\n{WRONG}\n```\nRather:\n```json\n{{"program": {{}}}}\n```',
        f"It was {WRONG[:-9]} and is now:\n~~~\n{{}}\n~~~",
    ],
)
def test_the_program_is_found_in_a_reply(bracket, reply):
    for written in (json.dumps(BRACKET), json.dumps(BRACKET, indent=4).replace("centre", "center")):
        text = reply.replace("{}", written)
        assert spare3d.reward(bracket, text) == 1
        assert spare3d.reward(bracket, [{"role": "assistant", "content": text}]) == 1


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("", "holds no CSG program"),
        (None, "holds no CSG program"),
        (f"<think>{json.dumps(BRACKET)}", "holds no CSG program"),
        ("import os; os.remove('x')", "holds no CSG program"),
        ("```python\nimport cadquery as cq\nresult = 1\n```", "CadQuery script, which was not run"),
        ("result = cq.Workplane().box(1, 2, 3)", "CadQuery script, which was not run"),
        (BRACKET | {"units": "cm"}, "lengths must be in mm, not 'cm'"),
        (BRACKET | {"step": []}, "step: no such key"),
        ('{"base": {"kind": "box"', "invalid JSON: an unclosed value at line 1 column 10"),
        ('{"base": {"kind": "box", "name": "\ud800", "size": [1, 1]}}', "base"),
        (make_program(CUBE, {"kind": "pyramid"}), "step 1: primitive: kind 'pyramid'"),
        (make_program(CUBE, CUBE), "its solid is empty"),
        (b"", "neither STEP nor STL"),
        (stl(np.eye(4, 3))[:80] + b"\3\0\0\0" + stl(np.eye(4, 3))[84:-50], "not closed"),
        (bytes(21 << 20), "over 20 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_invalid_answer_scores_nothing_and_says_why(bracket, answer, reason):
    found = spare3d.feedback(bracket, answer)
    assert (found.measures["invalid"], spare3d.reward(bracket, answer), found.image) == (1, 0, None)
    assert reason in found.text


@pytest.mark.parametrize("name", COSTLY)
def test_a_costly_program_is_refused(bracket, name):
    assert get_measures(bracket, COSTLY[name])["invalid"] == 1


def assert_judged(sample, seeds):
    outcomes = Counter()
    for seed in seeds:
        found = get_measures(sample, fuzzed(np.random.default_rng(seed)))
        assert all(0 <= value <= 1 for value in found.values()), seed
        outcomes[found["invalid"]] += 1
    assert min(outcomes[0], outcomes[1]) > len(seeds) / 4


def test_any_program_is_judged(bracket):
    assert_judged(bracket, range(100))


@pytest.mark.slow
def test_any_of_many_programs_is_judged(bracket):
    assert_judged(bracket, range(100, 1500))


def test_feedback_marks_what_is_missing_and_what_is_extra(bracket):
    def colours(answer):
        pixels = spare3d.feedback(bracket, answer).image.reshape(-1, 3).tolist()
        return [0, 0, 255] in pixels, [255, 0, 0] in pixels

    plain = BRACKET | {"steps": BRACKET["steps"][:1]}
    more = {"op": "difference", "primitive": HOLE | {"centre": [85, 12, 15], "radius": 6}}
    assert colours(BRACKET) == (False, False)
    assert colours(plain) == (True, False)
    assert colours(BRACKET | {"steps": [*BRACKET["steps"], more]}) == (False, True)
    assert (
        "is 100 × 60 × 20, and should be 100 × 60 × 70"
        in spare3d.feedback(bracket, {"base": BRACKET["base"]}).text
    )
    with pytest.raises(Spare3dError, match="only a solid"):
        spare3d.feedback(spare3d.stream("isometric-to-pose")[0], "A")


@pytest.mark.parametrize("damage", ["", "AAAA", None])
def test_a_damaged_reference_is_an_error_and_not_a_score(bracket, damage):
    text = bracket["reference"][:-400] if damage is None else damage
    with pytest.raises(Spare3dError, match="reference is damaged"):
        spare3d.reward(bracket | {"reference": text}, BRACKET)


def test_a_folder_of_files_is_scored_and_a_bad_one_costs_only_its_question(occt, tmp_path):
    import cadquery as cq

    release = spare3d.build(
        tmp_path / "release", tasks=TASK, solids="csg:parts", questions=5, split="0:0:1", jobs=1
    )
    (folder := tmp_path / "run").mkdir()
    for question, suffix in zip(release.questions(), ["step", "STL", "stp", "stl"], strict=False):
        exec(Program.parse(question.answer).cadquery(), scope := {})
        path = folder / f"{question.id}.{suffix}"
        cq.exporters.export(
            scope["result"].translate((9, 0, 0)),
            str(path),
            "STL" if "l" in suffix.lower() else "STEP",
        )
        if suffix == "stp":
            path.write_bytes(path.read_bytes()[:2000])
    (folder / "notes.txt").write_text("mine")
    scores = spare3d.score(release, folder)[TASK]
    assert [scores[name] for name in ("solved", "invalid", "missing")] == [0.6, 0.2, 1]
    assert scores["floor"]["reward"] == pytest.approx(0.15)
    assert "truncated" in spare3d.results(release, folder)[2].reason


def test_a_step_solid_is_asked_at_its_own_size_and_its_file_is_right(occt, tmp_path):
    (path := tmp_path / "part.step").write_bytes(
        support.program_step(
            Program.of(
                **make_program(make_box((0, 0, 0), (10, 6, 2)), make_box((0, 0, 1), (4, 3, 2)))
            )
        )
    )
    sample = ask_question(path)
    assert [sample[side] for side in ("width", "depth", "height")] == [10, 6, 2]
    assert (sample["answer"], spare3d.reward(sample, path)) == ("", 1)
