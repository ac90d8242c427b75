"""Parts, blocks, folders of programs, and mixtures of them, in releases and in the stream."""

import json
import shlex
from collections import Counter

import numpy as np
import pytest

import spare3d
from spare3d.errors import Spare3dError
from spare3d.evaluation.score.table import score_rows
from spare3d.generator.settings import Settings, read_config
from spare3d.sources.parts import sample_program
from tests.evaluation.planting import planted
from tests.support import contents, run

POSE, DRAWN = "isometric-to-pose", "isometric-generation"


def write_programs(folder, count, seed):
    folder.mkdir()
    rng = np.random.default_rng(seed)
    for number in range(count):
        (folder / f"{number}.json").write_text(sample_program((3, 5), rng).model_dump_json())
    return folder


def features(question):
    return {shape.name for shape in question.recipe.program.shapes}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = write_programs(tmp_path_factory.mktemp("own") / "programs", 70, 0)
    (folder / "wrong.json").write_text('{"base": {"kind": "sphere"}}')
    (folder / "twin.json").write_text((folder / "0.json").read_text() + "\n")
    return folder


@pytest.fixture(scope="module")
def mixed(programs):
    return spare3d.build(
        programs.with_name("mixed"),
        solids=["csg", "csg:parts", " CSG:Blocks", programs],
        tasks=[POSE, DRAWN],
        questions=24,
        split="1:0:1",
        primitives="4:6",
        hold_out="Set_Screw-hole, rib",
        jobs=1,
    )


def test_a_mixture_has_equal_shares_and_each_row_names_its_source(mixed):
    sources = ["csg", "csg:parts", "csg:blocks", "programs"]
    assert mixed.settings["solids"] == sources
    assert Counter(each.source for each in mixed.questions(POSE, "test")) == dict.fromkeys(
        sources, 3
    )
    for each in mixed:
        shapes = len(each.recipe.program.shapes)
        assert each.primitives == shapes - (each.source == "csg:blocks")
        assert bool(each.recipe.read_from) == (each.source == "programs")
    assert spare3d.verify(mixed, deep=True, jobs=1) == []


def test_held_out_features_are_in_every_test_part_and_no_other(mixed):
    held = {"rib", "set screw hole"}
    parts = [each for each in mixed if each.source == "csg:parts"]
    assert all(bool(features(each) & held) == (each.split == "test") for each in parts)
    stream = spare3d.stream(POSE, release=mixed, solids="csg:parts")
    assert stream[0]["source"] == "csg:parts" and 4 <= stream[0]["primitives"] <= 6


@pytest.mark.parametrize(
    ("source", "change", "fault"),
    [
        ("csg:blocks", {"family": "block-0"}, "family is not that of its solid"),
        ("csg:parts", {"primitives": 9}, "the 9 primitives that it states"),
        ("programs", {"source": "other"}, "not in equal shares"),
    ],
)
def test_verify_holds_a_row_to_its_source(mixed, tmp_path, source, change, fault):
    def tamper(rows):
        next(row for row in rows if row["source"] == source).update(change)

    tampered = planted(mixed, tmp_path / "copy", POSE, tamper, "test")
    assert any(fault in str(each) for each in spare3d.verify(tampered, jobs=1))


def test_verify_finds_a_held_out_feature_in_training(mixed, tmp_path):
    def tamper(rows):
        row = next(row for row in rows if row["source"] == "csg:parts")
        recipe = json.loads(row["recipe"])
        recipe["program"]["steps"][0]["primitive"]["name"] = "rib"
        row["recipe"] = json.dumps(recipe)

    tampered = planted(mixed, tmp_path / "copy", POSE, tamper, "train")
    assert any("has rib of those" in str(each) for each in spare3d.verify(tampered, jobs=1))


def test_scores_are_broken_down_by_source_and_primitives(mixed):
    questions = list(mixed.questions(POSE, "test"))
    right = [each for each in questions if each.source == "csg:blocks"]
    answers = {each.id: (each.answer + (each not in right)) % 4 for each in questions}
    scores = spare3d.score(mixed, answers)
    by_source = scores[POSE]["by_source"]
    assert {name: each["accuracy"] for name, each in by_source.items()} == {
        "csg": 0, "csg:blocks": 1, "csg:parts": 0, "programs": 0
    }  # fmt: skip
    counts = {
        name: each["questions"] for name, each in by_source["csg:blocks"]["by_primitives"].items()
    }
    assert counts == Counter(str(each.primitives) for each in right)
    parts = [row["part"] for row in score_rows({"": scores}, mixed.statements)]
    assert f"csg:blocks, {right[0].primitives} primitives" in parts


def test_a_stream_mixes_too_whatever_the_rank(programs):
    stream = spare3d.stream(POSE, solids=["csg:blocks", programs], rank=0, world_size=2, jobs=1)
    assert {sample["source"] for sample in stream[:12]} == {"csg:blocks", "programs"}


def test_two_folders_are_sorted_together(programs, tmp_path):
    others = write_programs(tmp_path / "others", 12, 1)
    (others / "copy.json").write_text((programs / "1.json").read_text())
    request = {"tasks": POSE, "questions": 120, "all_in": "train", "jobs": 1}
    release = spare3d.build(tmp_path / "out", solids=[programs, others], **request)
    assert Counter(each.source for each in release) == {"programs": 60, "others": 60}
    assert release.manifest["catalogue"]["skipped"]["duplicate"] == 2
    skipped = release.manifest["catalogue"]["skipped_files"]
    assert skipped["wrong.json"] == "it is not a CSG program: base: radius: missing"
    assert spare3d.verify(release, jobs=1) == []


def test_small_blocks_keep_to_their_split(tmp_path):
    request = {"solids": "csg:blocks", "primitives": 2, "tasks": [POSE, DRAWN], "jobs": 1}
    release = spare3d.build(tmp_path / "few", questions=12, split="1:1:1", **request)
    homes = {
        (each.family, each.split, each.task if each.split != "train" else "") for each in release
    }
    assert len(homes) == len({each.family for each in release})


@pytest.mark.slow
def test_a_request_for_more_blocks_than_exist_is_refused(tmp_path):
    request = {"solids": "csg:blocks", "primitives": 2, "tasks": POSE, "jobs": 1}
    with pytest.raises(Spare3dError, match=r"csg:blocks can give about .* --primitives") as error:
        spare3d.build(tmp_path / "many", questions=1000, split="0:0:1", **request)
    most = int(str(error.value).split()[4])
    assert len(spare3d.build(tmp_path / "few", questions=most // 2, split="0:0:1", **request)) > 150


def test_a_program_in_metres_is_cut_as_one_in_millimetres_is():
    program = {"base": {"kind": "box", "size": [0.1, 0.06, 0.04]}}
    assert spare3d.ask(program, "three-view-to-isometric")[0]["answer"] in range(4)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"solids": "csg:part"}, "did you mean 'csg:parts'"),
        ({"solids": []}, "at least one"),
        ({"solids": ["a/parts", "b/parts"]}, "two are named parts"),
        ({"solids": ["csg:blocks", "csg:parts"], "primitives": "2:21"}, "2 to 20 for csg:parts"),
        ({"solids": "csg:blocks", "primitives": 151}, "2 to 150"),
        ({"solids": "csg:parts", "hold_out": "ribs"}, "did you mean 'rib'"),
        ({"hold_out": "rib"}, "only csg:parts"),
    ],
)
def test_a_bad_source_is_named(typed, cause):
    with pytest.raises(Spare3dError, match=cause):
        Settings.of(**typed)


def test_a_settings_file_may_list_sources(tmp_path):
    (tmp_path / "set.toml").write_text('solids = ["CSG:parts", "own"]\nhold-out = ["v-groove"]')
    chosen = Settings.of(**read_config(tmp_path / "set.toml"))
    assert chosen.solids == ("csg:parts", str(tmp_path / "own")) and chosen.hold_out == (
        "v-groove",
    )


@pytest.mark.slow
def test_a_mixtures_card_rebuilds_it_with_other_workers(mixed, programs):
    card = (mixed.path / "README.md").read_text()
    words = shlex.split(next(line for line in card.splitlines() if "spare3d build OUT" in line))
    assert run(*words[1:], "--jobs=2", cwd=programs.parent).returncode == 0
    assert contents(programs.with_name("OUT")) == contents(mixed.path)


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["paper", "hard"])
@pytest.mark.parametrize(
    ("solids", "primitives"),
    [("csg:parts", "2:8"), ("csg:parts", 20), ("csg:blocks", "3:15"), ("csg:blocks", 150)],
)
def test_every_task_works_on_parts_and_blocks(tmp_path, solids, primitives, profile):
    request = {"solids": solids, "primitives": primitives, "profile": profile, "points": 200}
    release = spare3d.build(tmp_path, tasks="all", questions=3, split="1:1:1", jobs=1, **request)
    assert spare3d.verify(release, deep=True, jobs=1) == []
