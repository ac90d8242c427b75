import json
import shutil
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spare3d
from benchmarks.judges import matched
from spare3d.errors import Spare3dError
from spare3d.generator.settings import Settings
from tests.support import assert_refused, contents, run

SMALL = {"questions": 10, "points": 100, "jobs": 1}


def images(release):
    return {item.pixels(name).tobytes() for item in release.questions() for name in item.names}


def test_a_release_has_every_task_in_its_splits_and_verifies(release):
    assert len(release.tasks) == 5
    for task in release.tasks:
        assert [len(release.questions(task, s)) for s in ("train", "validation", "test")] == [
            32,
            4,
            4,
        ]
    assert spare3d.verify(release, deep=True, jobs=1) == []
    assert sorted(path.name for path in release.path.iterdir() if path.is_file()) == [
        "README.md",
        "examples.svg",
        "release.json",
    ]
    assert not any(
        str(release.path.parent).encode() in content for content in contents(release.path).values()
    )


def test_options_differ_by_the_plain_definition(release):
    for item in release.questions(split="test"):
        options = [item.drawing(name) for name in item.names if name.startswith("option")]
        for pair in combinations(options, 2):
            unmatched = [
                sum(
                    np.diff(matched(mine / 100, theirs / 100))[0]
                    for mine, theirs in ((a.visible, b.visible), (a.hidden, b.hidden))
                )
                for a, b in (pair, pair[::-1])
            ]
            assert max(unmatched) >= 20


def test_a_cloud_projects_inside_each_outline_by_the_releases_matrices(release):
    from scipy.ndimage import binary_fill_holes

    for cloud, drawn in zip(
        *(release.questions(task) for task in release.tasks[:2:-1]), strict=True
    ):
        points = np.column_stack([cloud.points, np.ones(len(cloud.points))])
        assert 0.45 < np.abs(cloud.points).max() <= 0.5 + 1e-6
        for name, view in zip(drawn.names, "ftr2", strict=True):
            x, y = np.array(release.manifest["cameras"][view]) @ points.T
            inside = binary_fill_holes(drawn.pixels(name)[..., 1] < 220)
            assert inside[y.astype(int), x.astype(int)].all()


@pytest.mark.parametrize("style", ["paper", "drafting"])
def test_the_sizes_of_the_views_do_not_hint_at_the_pose(release, style):
    for question in release.styled(style).questions("isometric-to-pose")[:5]:
        views = "front", "top", "right"
        assert len({(len(question.png(name)), len(question.svg(name))) for name in views}) == 1


def test_a_stored_point_takes_half_of_its_twelve_bytes(tmp_path):
    release = spare3d.build(tmp_path, tasks="point-cloud-generation", questions=10, split="1:0:0")
    assert release.files[0].path.stat().st_size < 10 * (10_000 * 6 + 20_000)


@pytest.mark.slow
def test_two_workers_give_the_same_bytes(release, tmp_path):
    result = run(
        "build",
        tmp_path / "out",
        "--questions",
        40,
        "--points",
        500,
        "--shard-size",
        30,
        "--jobs",
        2,
    )
    assert "Rejected candidates" in result.stdout
    assert contents(tmp_path / "out") == contents(release.path)


def test_another_seed_shares_no_drawing(release, tmp_path):
    assert not images(release) & images(spare3d.build(tmp_path / "out", seed=1, **SMALL))


def test_datasets_loads_the_splits_and_sees_a_rebuilt_release(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    import datasets

    for seed in (0, 1):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        release = spare3d.build(tmp_path / "out", seed=seed, **SMALL)
        for task in release.tasks:
            loaded = datasets.load_dataset(str(release.path), task, cache_dir=str(tmp_path / "hf"))
            assert loaded.num_rows == {"train": 8, "validation": 1, "test": 1}
            item = release.questions(task, "test")[0]
            for name in item.names:
                assert np.array_equal(np.array(loaded["test"][0][name]), item.pixels(name))
        assert np.array_equal(loaded["test"][0]["points"], item.points)


def test_the_hard_profile_keeps_to_one_side_one_cutter_and_many_orientations(tmp_path):
    release = spare3d.build(tmp_path / "out", profile="hard", **SMALL)
    recipes = [item.recipe for item in release.questions()]
    assert len({recipe.turn for recipe in recipes}) > 12
    assert {len({pose > 4 for pose in r.option_poses}) for r in recipes if r.option_poses} == {1}
    cutters = [{cut.model_dump_json(exclude={"centre"}) for cut in r.option_cuts} for r in recipes]
    assert {len(each) for each in cutters if each} == {1}
    assert spare3d.verify(release, deep=True, jobs=1) == []


def test_a_range_of_difficulty_and_another_size(tmp_path):
    release = spare3d.build(
        tmp_path / "out", difficulty="0.4:0.6", size=256, split="0:0:1", **SMALL
    )
    assert all(
        0.4 <= item.difficulty <= 0.6 for item in release.questions() if item.answer is not None
    )
    assert {item.split for item in release.questions()} == {"test"}
    assert release[10000000].pixels("front").shape == (256, 256, 3)
    assert spare3d.verify(release, deep=True, jobs=1) == []


@settings(max_examples=12)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["three-view-to-isometric", "isometric-to-pose", "pose-to-isometric"]),
)
def test_gates_and_difficulty_do_not_depend_on_which_option_is_true(release, index, task):
    from spare3d.tasks import TASKS
    from spare3d.tasks.task import Slot, Workpiece

    item = release.questions(task)[index % 40]
    solid = release.library().solid(item.recipe)
    slots = (Slot(answer, {}, False, 1, 200) for answer in range(4))
    asked = [TASKS[task].build(Workpiece(solid), item.recipe, slot) for slot in slots]
    assert {built["difficulty"] for built in asked} == {item.difficulty}


def test_a_witness_marks_line_that_the_distractors_solid_lacks_or_adds(release):
    from spare3d.drawing.draw import Subject
    from spare3d.evaluation.verify.rays import near, samples

    for item in release.questions("three-view-to-isometric", "test"):
        for witness in item.witnesses:
            solid = (
                release.library().solid(item.recipe).cut(item.recipe.option_cuts[witness.option])
            )
            pair = item.drawing(witness.view), Subject(solid, item.frame)[witness.view[0]]
            has, lacks = pair if witness.drawn_in == "answer" else pair[::-1]
            (x, y, width, height), length = witness.box, 0
            for mine, theirs in ((has.visible, lacks.visible), (has.hidden, lacks.hidden)):
                points, lengths = samples(mine / 100)
                inside = (
                    np.abs(points - (x + width / 2, y + height / 2))
                    <= (width / 2 + 1, height / 2 + 1)
                ).all(axis=1)
                length += lengths[inside & ~near(points, theirs / 100)].sum()
            assert length >= 20


def test_a_step_release_reuses_solids_by_cutting_them(step_release, step_folder):
    assert spare3d.verify(step_release, deep=True, solids=step_folder, jobs=1) == []
    assert step_release.manifest["catalogue"]["read"] == 40
    cut = sum(bool(recipe.cuts) for recipe in step_release.recipes())
    assert cut == sum(step_release.manifest["cut_first"].values()) > 0


def test_a_small_request_reads_few_files(step_folder, tmp_path):
    release = spare3d.build(
        tmp_path / "out", solids=step_folder, questions=4, tasks="isometric-to-pose", jobs=1
    )
    assert release.manifest["catalogue"]["read"] == 5


def test_a_source_too_small_says_how_many_it_can_give_and_then_gives_them(step_folder, tmp_path):
    request = {"solids": step_folder, "tasks": "isometric-generation", "uses": 2, "jobs": 1}
    with pytest.raises(Spare3dError, match=r"at most (\d+) questions") as caught:
        spare3d.build(tmp_path / "out", questions=1000, **request)
    assert not (tmp_path / "out").exists()
    most = int(str(caught.value).split("at most ")[1].split()[0])
    assert len(spare3d.build(tmp_path / "out", questions=most, **request).questions()) == most


def test_symmetric_solids_are_rescued_and_repeated_drawings_replaced(occt, tmp_path):
    from spare3d.primitives.program import Program
    from spare3d.primitives.shapes import Cylinder
    from tests.support import program_step

    (tmp_path / "in").mkdir()
    # All have the same top view, and no cut in their lower halves changes it much.
    for height in (50, 60, 70):
        (tmp_path / f"in/{height}.step").write_bytes(
            program_step(Program(base=Cylinder(radius=50, height=height)))
        )
    shutil.copy(tmp_path / "in/50.step", tmp_path / "in/copy.step")
    (tmp_path / "in/junk.step").write_text("junk")
    release = spare3d.build(
        tmp_path / "out", solids=tmp_path / "in", all_in="train", questions=5, points=50, jobs=1
    )
    assert release.manifest["catalogue"]["skipped"] == {"duplicate": 1, "not a STEP file": 1}
    assert release.manifest["cut_first"]["isometric-to-pose"] == 5
    assert spare3d.verify(release, jobs=1) == []


def test_the_finish_replaces_a_question_whose_drawing_repeats(tmp_path, monkeypatch):
    from spare3d.sources import grammars

    draw, drawn = grammars.draw_csg_family, []

    def repeating(*arguments):
        drawn.append(draw(*arguments))
        return drawn[0] if len(drawn) <= 3 else drawn[-1]

    monkeypatch.setattr(grammars, "draw_csg_family", repeating)
    release = spare3d.build(
        tmp_path / "out", tasks="isometric-generation,point-cloud-generation", **SMALL
    )
    assert release.manifest["rejections"]["isometric-generation"]["a drawing repeats"] == 2
    assert spare3d.verify(release, deep=True, jobs=1) == []


def test_a_rerun_leaves_a_release_alone_restores_only_what_is_missing_and_refuses_other_settings(
    tmp_path,
):
    release = spare3d.build(tmp_path / "out", **SMALL)
    whole = contents(release.path)
    with pytest.raises(Spare3dError, match="seed 0, not 7"):
        spare3d.build(release.path, seed=7, **SMALL)
    assert contents(spare3d.build(release.path, **SMALL).path) == whole
    release.files[0].path.write_bytes(b"edited")
    release.files[1].path.unlink()
    with pytest.raises(Spare3dError, match=f"{release.files[0].name} is not as it was built"):
        spare3d.build(release.path, **SMALL)
    assert release.files[0].path.read_bytes() == b"edited"
    release.files[0].path.unlink()
    assert contents(spare3d.build(release.path, **SMALL).path) == whole


def test_the_cards_command_rebuilds_the_release(tmp_path):
    import shlex

    release = spare3d.build(tmp_path / "out", profile="hard", seed=5, split="3:1:1", **SMALL)
    card = (release.path / "README.md").read_text()
    words = shlex.split(next(line for line in card.splitlines() if "spare3d build OUT" in line))
    assert run(*words[1:], cwd=tmp_path).returncode == 0
    assert contents(tmp_path / "OUT") == contents(release.path)


def test_the_help_gives_each_settings_real_default():
    from spare3d.cli.build import command
    from spare3d.sources.grammars import GRAMMARS

    shown = {
        option.name: option.help.rpartition("default: ")[2][:-1] for option in command.params[1:]
    }
    usual = ["{}:{}".format(*grammar.usual) for grammar in GRAMMARS.values()]
    assert shown["primitives"] == "{}, {} and {}".format(*usual)
    worded = ("tasks", "all_in", "primitives", "hold_out")
    typed = {name: shown[name] for name in Settings.model_fields if name not in worded}
    assert Settings.of(**typed) == Settings()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--solids", "nowhere"], "nowhere does not exist"),
        (["--solids", "empty"], "holds no"),
        (["--config", "bad.toml"], "line 1"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--questions", "0"], "questions"),
        (["--jobs", "0"], "jobs"),
        (["--part", "0/3"], "from 1 to N"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, words, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "bad.toml").write_text("questions = = 3")
    assert_refused(run("build", "out", *words, cwd=tmp_path), cause)
    assert not (tmp_path / "out").exists()


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(Spare3dError, match="already holds something else"):
            spare3d.build(out, **SMALL)
    assert contents(tmp_path) == {"thesis.txt": b"mine"}


def test_a_later_format_is_refused_by_name(release, tmp_path):
    (tmp_path / "release.json").write_text(json.dumps(release.manifest | {"format_version": 4}))
    with pytest.raises(Spare3dError, match="format version 4"):
        spare3d.Release(tmp_path)


@pytest.mark.slow
def test_the_abc_corpus_gives_all_five_tasks(corpus, tmp_path):
    release = spare3d.build(tmp_path / "out", solids=corpus / "abc.7z", questions=150, jobs=1)
    assert spare3d.verify(release, deep=True, jobs=1) == []
    skipped = release.manifest["catalogue"]["skipped"]
    apart = sum(skipped.pop(why) for why in list(skipped) if "another split" in why)
    undrawn = sum(n for why, n in skipped.items() if why != "duplicate" and "drawing" not in why)
    assert undrawn <= 0.03 * release.manifest["catalogue"]["read"]
    assert apart <= 0.15 * release.manifest["catalogue"]["read"]


def test_a_size_at_which_options_blur_together_is_refused(tmp_path):
    with pytest.raises(Spare3dError, match=r"size.*128"):
        spare3d.build(tmp_path, size=32, **SMALL)


def test_a_repeated_option_is_never_dropped(tmp_path):
    result = run("build", tmp_path, "--solids=absent", "--solids=csg")
    assert_refused(result, "absent does not exist")
    tasks = ["isometric-to-pose", "section"]
    assert run("build", tmp_path, "--questions=1", *(f"--tasks={t}" for t in tasks)).returncode == 0
    assert spare3d.Release(tmp_path).tasks == tasks


def test_a_range_of_difficulty_shows_its_rate_or_fails_early(tmp_path, caplog):
    request = SMALL | {"tasks": "isometric-to-pose"}
    with pytest.raises(Spare3dError, match="none of 60 isometric-to-pose candidates"):
        spare3d.build(
            tmp_path / "out", solids="csg:blocks", primitives="40:40", difficulty="0:0.1", **request
        )
    assert not (tmp_path / "out").exists()
    caplog.set_level("INFO", "spare3d")
    spare3d.build(tmp_path / "out", difficulty="0:0.6", **request)
    assert "are accepted" in caplog.text
