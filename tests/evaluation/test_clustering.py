"""Scores and audits of a release in which one solid serves several questions."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from click.testing import CliRunner

import spare3d
from spare3d.cli.score import command
from spare3d.evaluation.audit import ceiling, measure
from spare3d.evaluation.audit.features import Features, read_features
from spare3d.evaluation.audit.probes import Probe
from spare3d.evaluation.clustering import get_solid_id
from spare3d.evaluation.intervals import interval
from spare3d.sources.recipe import Recipe, SourceFile
from tests import support

TASK = "three-view-to-isometric"
SOLID_COUNT, QUESTION_COUNT = 6, 24


@pytest.fixture(scope="module")
def clustered_release(tmp_path_factory):
    directory = tmp_path_factory.mktemp("programs")
    for seed in range(SOLID_COUNT):
        (directory / f"{seed}.json").write_text(support.sampled(seed)[0].model_dump_json())
    output_directory = tmp_path_factory.mktemp("clustered") / "release"
    settings = {"tasks": TASK, "questions": QUESTION_COUNT, "all_in": "test", "jobs": 1}
    release = spare3d.build(output_directory, solids=directory, **settings)
    assert set(Counter(question.recipe.given.name for question in release).values()) == {4}
    return release


def make_predictions(release, solved_count):
    """Answer correctly exactly the questions on the first `solved_count` solids."""
    return {
        question.id: (question.answer + (int(question.recipe.given.name[0]) >= solved_count)) % 4
        for question in release
    }


def test_the_interval_counts_solids(clustered_release):
    metrics = spare3d.score(clustered_release, make_predictions(clustered_release, 3))[TASK]
    assert (metrics["questions"], metrics["solids"]) == (QUESTION_COUNT, SOLID_COUNT)
    assert metrics["interval"] == pytest.approx(interval(3, SOLID_COUNT))


def test_breakdowns_count_solids(clustered_release):
    metrics = spare3d.score(clustered_release, make_predictions(clustered_release, 6))[TASK]
    for breakdown in metrics["by_primitives"].values():
        solid_count = breakdown["questions"] / 4
        assert breakdown["interval"] == pytest.approx(interval(solid_count, solid_count))


def test_the_paired_test_counts_solids(clustered_release):
    runs = {str(count): make_predictions(clustered_release, count) for count in (1, 4)}
    paired = spare3d.compare(clustered_release, runs)["4"][TASK]["paired"]["accuracy"]
    assert paired["p"] == pytest.approx(2 / 2**3)
    assert paired["interval"][0] < 0 < paired["difference"]


def test_the_table_notes_the_number_of_solids(clustered_release, tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(make_predictions(clustered_release, 3)))
    output = CliRunner().invoke(command, [str(clustered_release.path), str(path)]).stdout
    assert "clustered by solid (6 for 24 questions)" in output


def test_a_challenge_truth_file_is_scored_by_solid(clustered_release, tmp_path):
    path = tmp_path / "submission.json"
    path.write_text(json.dumps(make_predictions(clustered_release, 3)))
    metrics = spare3d.score_submission(clustered_release.files[0].path, path)
    assert metrics["interval"] == pytest.approx(interval(3, SOLID_COUNT))


def test_the_audit_counts_solids(clustered_release):
    expected = pytest.approx(interval(SOLID_COUNT, SOLID_COUNT), abs=1e-4)
    assert ceiling(clustered_release.questions())["interval"] == expected
    features = Features.joined(map(read_features, clustered_release.files))
    oracle = Probe("prior", "oracle", lambda seen, _, test: seen.answers[test, None] == range(4))
    assert measure(oracle, features._replace(families=features.ids))["interval"] == expected


def test_a_step_file_is_identified_by_its_content(release):
    def get_step_solid_id(name, sha256):
        recipe = Recipe(file=SourceFile(name=name, sha256=sha256, centre=(0, 0, 0), scale=1))
        question = release.questions(TASK)[0]
        return get_solid_id(replace(question, truth={"recipe": recipe.to_json()}))

    assert get_step_solid_id("a.step", "0" * 64) == get_step_solid_id("b.step", "0" * 64)
    assert get_step_solid_id("a.step", "0" * 64) != get_step_solid_id("a.step", "1" * 64)
