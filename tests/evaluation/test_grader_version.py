"""Every form of a score names the version of the grader that produced it."""

import csv
import io
import json

import pytest
from click.testing import CliRunner

import spare3d
from spare3d.cli.score import command

CHOICE_TASK, IMAGE_TASK = "isometric-to-pose", "isometric-generation"


@pytest.fixture
def run_directory(release, tmp_path, monkeypatch):
    monkeypatch.setattr(spare3d.Choice, "grader_version", 7)
    choice, image = (release.questions(task, "test")[0] for task in (CHOICE_TASK, IMAGE_TASK))
    (tmp_path / "predictions.json").write_text(json.dumps({choice.id: "A"}))
    (tmp_path / f"{image.id}.png").write_bytes(image.png("isometric"))
    return tmp_path


def run_score(release, *arguments):
    result = CliRunner().invoke(command, list(map(str, [release.path, *arguments])))
    assert result.exit_code == 0, result.exception
    return result.stdout


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_the_heading_names_each_version(release, run_directory, output_format):
    arguments = run_directory, "--format", output_format
    heading = f"Release {release.hash}, test split, grader version 7"
    assert run_score(release, *arguments, "--task", CHOICE_TASK).startswith(f"{heading}\n")
    assert run_score(release, *arguments).startswith(
        f"{heading} for {CHOICE_TASK}; grader version 1 for {IMAGE_TASK}\n"
    )


@pytest.mark.parametrize("options", [[], ["--each"]])
def test_every_csv_row_ends_with_the_version(release, run_directory, options):
    output = run_score(release, run_directory, "--format=csv", *options)
    reader = csv.DictReader(io.StringIO(output))
    versions = {(row["task"], row["grader_version"]) for row in reader}
    assert versions == {(CHOICE_TASK, "7"), (IMAGE_TASK, "1")}
    assert reader.fieldnames[-1] == "grader_version"


def test_json_and_python_results_hold_the_version(release, run_directory):
    expected = {CHOICE_TASK: 7, IMAGE_TASK: 1}
    scores = json.loads(run_score(release, run_directory, "--json"))
    assert {task: metrics["grader_version"] for task, metrics in scores.items()} == expected
    results = spare3d.results(release, run_directory)
    assert {result.question.task: result.grader_version for result in results} == expected


def test_a_challenge_score_holds_the_version(release, run_directory):
    [truth_file] = release.questions(CHOICE_TASK, "test").files
    metrics = spare3d.score_submission(truth_file.path, run_directory / "predictions.json")
    assert metrics["grader_version"] == 7


def test_the_version_is_not_stored_in_a_release(release):
    assert "grader_version" not in (release.path / "release.json").read_text()
