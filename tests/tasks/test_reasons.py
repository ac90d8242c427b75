"""Explanations are true of the pixels, and the checker that shows it detects planted faults."""

import re
import tarfile
from collections import Counter
from pathlib import Path

import pytest

import spare3d
from spare3d.outputs.figures.projection import FIRST_ANGLE, THIRD_ANGLE
from spare3d.outputs.prompts import Manner
from spare3d.tasks.counterexamples import get_cited_witnesses
from spare3d.tasks.reasons import COORDINATE_DEFINITION, explanation, reasons
from tests.tasks.explanation_checker import POINT, ExplanationChecker

pytestmark = pytest.mark.slow

CHOICE_TASKS = "three-view-to-isometric,isometric-to-pose,pose-to-isometric,missing-view,section"
SOURCES = ["csg", "csg:parts", "csg:blocks"]
# The count is coprime with the 4 rotations, so consecutive questions cover every combination.
PRESENTATIONS = [
    ("paper", 448, Manner()),
    ("drafting", 448, Manner()),
    ("paper", 128, Manner()),
    ("drafting", 200, Manner(composite=True)),
    ("paper", 200, Manner(composite=True)),
    ("drafting", 448, Manner(composite=True, projection=FIRST_ANGLE)),
    ("paper", 224, Manner(composite=True, projection=THIRD_ANGLE)),
]


def create_checkers(release, library):
    """Return a checker for each choice question, cycling through presentations and rotations."""
    questions = [question for question in release.questions() if question.witnesses]
    checkers = []
    for index, question in enumerate(questions):
        style, size, manner = PRESENTATIONS[index % len(PRESENTATIONS)]
        checkers.append(
            ExplanationChecker(question.styled(style, size), library, index % 4, manner)
        )
    return checkers


def get_text(checker):
    return explanation(checker.question, checker.rotation)


def collect_errors(checkers):
    return [error for checker in checkers for error in checker.find_errors(get_text(checker))]


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reasons")
    settings = {"tasks": CHOICE_TASKS, "solids": SOURCES, "questions": 12, "jobs": 1}
    return [spare3d.build(directory / name, profile=name, **settings) for name in ("paper", "hard")]


@pytest.fixture(scope="module")
def checkers(releases):
    return [
        checker for release in releases for checker in create_checkers(release, release.library())
    ]


@pytest.fixture(scope="module")
def format_1_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).parents[1] / "format1.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return directory


@pytest.fixture(scope="module")
def format_1_step_checkers(occt, format_1_directory):
    release = spare3d.Release(format_1_directory / "step")
    return create_checkers(release, release.library(format_1_directory / "parts"))


def test_every_claim_is_true_of_the_pixels(checkers):
    assert len(checkers) == 120
    assert collect_errors(checkers) == []


def test_every_claim_about_step_solids_is_true(step_folder, step_release):
    assert collect_errors(create_checkers(step_release, step_release.library(step_folder))) == []


def test_format_1_programs_get_true_claims_about_lines(format_1_directory):
    release = spare3d.Release(format_1_directory / "csg")
    checkers = create_checkers(release, release.library())
    assert collect_errors(checkers) == []
    assert not any("rectangle" in get_text(checker) for checker in checkers)


def test_format_1_step_files_get_true_claims_about_regions(format_1_step_checkers):
    assert collect_errors(format_1_step_checkers) == []
    assert any("rectangle" in get_text(checker) for checker in format_1_step_checkers)


def swap_words(first, second):
    """Return a mutation that exchanges `first` and `second` in a line."""
    replacements = {first: second, second: first}
    return lambda line: re.sub(f"{first}|{second}", lambda match: replacements[match[0]], line)


def move_points(transform):
    """Return a mutation that applies `transform(x, y)` to each point of a line."""
    return lambda line: re.sub(POINT, lambda match: str(transform(*map(int, match.groups()))), line)


def move_last_point(line):
    return re.sub(
        rf"and {POINT}", lambda match: f"and {int(match[1]) + 9, int(match[2]) - 9}", line
    )


def shift_line_sideways(line):
    is_horizontal = "horizontal" in line
    return move_points(lambda x, y: (x, y + 10) if is_horizontal else (x + 10, y))(line)


def change_view(line):
    successors = {"front": "top", "top": "right", "right": "front"}
    return re.sub(r"(front|top|right) view", lambda match: f"{successors[match[1]]} view", line)


def change_cut(line):
    return re.sub(
        r"'s (\S+) cut",
        lambda match: "'s conical cut" if match[1] == "spherical" else "'s spherical cut",
        line,
    )


negate_prediction = swap_words("would have a ", "would have no ")
negate_observation = swap_words("has such a", "has no such")
invert_aspect = swap_words("wider than it is tall", "taller than it is wide")
# These leave the logic of a line valid, so only the pixels can reveal them.
LOCATION_FAULTS = {
    "shifted line": shift_line_sideways,
    "one moved point": move_last_point,
    "transposed points": move_points(lambda x, y: (y, x)),
    "other view": change_view,
    "other layer": swap_words("visible", "hidden"),
    "other direction": swap_words("horizontal", "vertical"),
}
OTHER_FAULTS = {
    "prediction and observation negated": lambda line: negate_prediction(negate_observation(line)),
    "prediction negated": negate_prediction,
    "observation negated": negate_observation,
    "inverted aspect": invert_aspect,
    "inverted verdict": swap_words("is wrong", "fits"),
    "other cut": change_cut,
    "other pose": lambda line: re.sub(r"(?<=pose )\d", lambda n: str(int(n[0]) % 8 + 1), line),
    "verdict first": lambda line: re.sub(r"^(\w: )(.*), so (.*)$", r"\1\3 \2.", line),
}


def detect_planted_faults(checkers, mutate, changes_location=False):
    """Return, for each line that `mutate` changes, whether its checker rejects the result."""
    detections = []
    for checker in checkers:
        for line in get_text(checker).splitlines()[1:]:
            # "Neither drawing has such a line" stays true nearly everywhere, so is no fault there.
            if changes_location and "would have no" in line and "has no such" in line:
                continue
            if (mutated := mutate(line)) != line:
                detections.append(checker.find_line_error(mutated) is not None)
    return detections


@pytest.mark.parametrize("fault", [*LOCATION_FAULTS, *OTHER_FAULTS])
def test_the_checker_detects_nine_in_ten_planted_faults(checkers, fault):
    mutate = (LOCATION_FAULTS | OTHER_FAULTS)[fault]
    detections = detect_planted_faults(checkers, mutate, fault in LOCATION_FAULTS)
    assert len(detections) >= 30
    assert sum(detections) >= 0.9 * len(detections)


def test_the_checker_detects_a_moved_region(format_1_step_checkers):
    def move_region(line):
        is_fault = "differ there" in line
        return move_points(lambda x, y: (x + 150, y))(line) if is_fault else line

    detections = detect_planted_faults(format_1_step_checkers, move_region)
    assert len(detections) >= 10
    assert sum(detections) >= 0.9 * len(detections)


def test_the_checker_detects_a_missing_line_and_another_rotation(checkers):
    for checker in checkers[::10]:
        definition, *lines = get_text(checker).splitlines()
        assert checker.find_errors("\n".join(lines))
        assert checker.find_errors("\n".join([definition, *lines[:-1]]))
        assert checker.find_errors(explanation(checker.question, checker.rotation + 1))


def test_the_wording_of_the_first_prediction_does_not_reveal_its_verdict(releases):
    counts = {"fits": Counter(), "is wrong": Counter()}
    phrases = ["", "have a ", "have no ", "would be", "because", "hidden", "isometric", "drawing A"]
    for question in (question for release in releases for question in release.questions()):
        for rotation in range(4):
            prediction, conclusion = explanation(question, rotation).splitlines()[1].split(". ")
            verdict = "fits" if "fits" in conclusion else "is wrong"
            counts[verdict].update(phrase for phrase in phrases if phrase in prediction)
    for phrase in phrases:
        correct_rate, wrong_rate = (count[phrase] / count[""] for count in counts.values())
        assert correct_rate > 0
        assert correct_rate == pytest.approx(wrong_rate, abs=0.12), phrase


def test_the_text_is_short_and_independent_of_style_and_size(releases):
    for question in releases[0].questions():
        text = explanation(question)
        assert text == explanation(question.styled("drafting", 672))
        assert len(text) < 1000


def test_reasons_are_the_lines_of_the_distractors_and_name_the_cited_view(releases):
    for question in releases[0].questions():
        lines, texts = explanation(question).splitlines()[1:], reasons(question)
        assert sorted([*texts, question.answer]) == [0, 1, 2, 3]
        for witness in get_cited_witnesses(question):
            assert lines[witness.option][3:] == texts[witness.option]
            label = witness.view if witness.view in question.given else "drawing"
            assert f" {label} " in texts[witness.option]


def test_samples_have_an_explanation_unless_they_are_blind(releases):
    release, task = releases[0], "section"
    expected = explanation(release.questions(task, "train")[0])
    assert spare3d.dataset(release, task, form="prompt")[0]["reason"] == expected
    assert spare3d.stream(task, form="composite")[0]["reason"].startswith(COORDINATE_DEFINITION)
    assert spare3d.dataset(release, task, form="prompt", blind=True)[0]["reason"] == ""
