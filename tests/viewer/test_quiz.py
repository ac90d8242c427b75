import re
from collections import Counter
from dataclasses import replace

import pytest

import spare3d
from spare3d import Release, Spare3dError
from spare3d.evaluation.intervals import interval
from spare3d.viewer import study as study_module
from spare3d.viewer.app import quiz_site
from spare3d.viewer.look import Look
from spare3d.viewer.notes import Notes
from spare3d.viewer.results import quiz_report, table
from spare3d.viewer.study import Study


def enrolled(quiz, name="Ada"):
    return quiz.post("/quiz", data={"name": name, "trained": "no"}).location


def take(quiz, home, steps):
    """Choose B each time, and return every page met."""
    pages = []
    for position in range(steps):
        pages.append(quiz.get(home).text)
        if 'name="begin"' in pages[-1]:
            pages.append(quiz.post(f"{home}/{position}", data={"begin": ""}).text)
            pages.append(quiz.get(home).text)
        pages.append(quiz.get(quiz.post(f"{home}/{position}", data={"choice": 1}).location).text)
    return pages


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 1000.0

        def time(self):
            return self.now

    monkeypatch.setattr(study_module, "time", made := Clock())
    return made


def test_practice_comes_first_from_train_and_the_rest_from_test(study, release):
    steps = study.steps(study.enrol("Ada", False))
    assert [release[step.id].split for step in steps] == ["train"] * 3 + ["test"] * 6
    assert [bool(step.practice) for step in steps] == [True] * 3 + [False] * 6


def test_participants_cover_the_test_split_evenly_and_start_on_each_task(study):
    plans = [study.steps(study.enrol(str(i), False))[3:] for i in range(6)]
    assert list(Counter(step.id for plan in plans for step in plan).values()) == [3] * 12
    assert list(Counter(plan[0].task for plan in plans).values()) == [2] * 3


def test_no_page_depends_on_the_truth_of_a_test_question(release, tmp_path, clock, monkeypatch):
    def pages(name):
        quiz = quiz_site(Study(release, Notes(release, tmp_path / name), 1, 2)).test_client()
        home = enrolled(quiz)
        met = [quiz.get("/").text, *take(quiz, home, 9)]
        met += [quiz.get(f"{home}/{position}?choice=0").text for position in range(10)]
        met += [quiz.get(f"{home}/{position}").text for position in range(10)]
        return [re.sub("[0-9a-f]{32}|began .* UTC", "", page) for page in met]

    honest, stored = pages("honest"), Release.__getitem__

    def falsified(self, question_id):
        item = stored(self, question_id)
        truth = dict.fromkeys(["witnesses", "recipe", "family", "frame", "id", "difficulty"])
        truth["answer"] = (item.answer + 1) % 4
        return replace(item, truth=item.truth | truth) if item.split == "test" else item

    monkeypatch.setattr(Release, "__getitem__", falsified)
    assert pages("falsified") == honest
    assert "Thank you" in honest[-21]


def test_the_quiz_has_no_other_route(quiz):
    rules = {rule.rule for rule in quiz.application.url_map.iter_rules()}
    ours = {"/", "/quiz", "/quiz/<token>", "/quiz/<token>/<int:position>"}
    assert rules == ours | {"/static/<path:filename>"}


def test_feedback_is_only_for_practice_that_has_been_answered(quiz, study, release):
    home = enrolled(quiz)
    assert quiz.get(f"{home}/0").location == home
    take(quiz, home, 9)
    answer = release[study.steps(home.split("/")[-1])[0].id].answer
    feedback = quiz.get(f"{home}/0").text
    assert f"The answer is {'ABCD'[answer]}." in feedback
    assert ("Right." in feedback) == (answer == 1)
    assert [quiz.get(f"{home}/{i}").status_code for i in range(10)] == [200] * 3 + [302] * 7


def test_a_question_and_its_clock_survive_a_reload_and_a_restart(quiz, release, notes, clock):
    home = enrolled(quiz)
    take(quiz, home, 4)
    page = quiz.get(home).text
    clock.now += 7
    restarted = quiz_site(Study(release, Notes(release, notes.path))).test_client()
    assert restarted.get(home).text == page.replace('seconds="0.0"', 'seconds="7.0"')
    clock.now += 5
    restarted.post(f"{home}/4", data={"choice": 2})
    assert [(row["choice"], row["seconds"]) for row in notes.rows("responses")][3:] == [
        (1, 0),
        (2, 12),
    ]


def test_a_repeated_early_or_empty_response_changes_nothing(quiz, notes):
    home = enrolled(quiz)
    quiz.post(f"{home}/0", data={"choice": 3})  # not shown yet
    take(quiz, home, 1)
    quiz.post(f"{home}/1", data={"begin": ""})
    assert quiz.post(f"{home}/0", data={"choice": 3}).location == f"{home}/0?choice=3"
    quiz.post(f"{home}/5", data={"choice": 3})
    assert quiz.post(f"{home}/1", data={"choice": 4}).status_code == 400
    assert quiz.post(f"{home}/1").status_code == 400
    assert [(row["position"], row["choice"]) for row in notes.rows("responses")] == [(0, 1)]


def test_a_closed_tab_is_found_again_and_a_name_is_needed(quiz):
    home = enrolled(quiz)
    assert home in quiz.get("/").text
    assert enrolled(quiz, "Bo") != home
    assert enrolled(quiz.application.test_client()) != home  # a namesake, on another device
    assert quiz.post("/quiz", data={"name": " "}).status_code == 400
    assert quiz.get("/quiz/nobody").status_code == 404


def test_a_name_in_use_on_the_device_is_asked_about_before_any_quiz_starts(quiz, notes):
    first_url = enrolled(quiz)
    take(quiz, first_url, 2)
    form = {"name": " ADA", "trained": "yes"}
    page = quiz.post("/quiz", data=form, follow_redirects=True).text
    assert "Is this you?" in page and f'href="{first_url}"' in page and "2 of 9 answered" in page
    assert len(notes.rows("participants")) == 1
    hidden_fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
    second_url = quiz.post("/quiz", data=hidden_fields | {"is_new": ""}).location
    people = [(row["name"], row["trained"]) for row in notes.rows("participants")]
    assert second_url != first_url and people == [("Ada", 0), ("ADA", 1)]
    page = quiz.post("/quiz", data=form, follow_redirects=True).text
    assert first_url in page and second_url in page
    assert first_url not in quiz.application.test_client().get("/quiz?name=Ada").text


def test_a_resubmitted_form_is_not_asked_about_and_updates_the_training(quiz, notes):
    form = {"name": "Ada", "ticket": "one form"}
    urls = {quiz.post("/quiz", data=form | {"trained": value}).location for value in ("no", "yes")}
    assert len(urls) == 1 and [row["trained"] for row in notes.rows("participants")] == [1]


@pytest.mark.parametrize("position", [0, 3, 8], ids=["practice", "timed", "last"])
def test_a_second_choice_is_told_that_the_first_counted(quiz, study, position):
    def submit(choice):
        return quiz.post(f"{url}/{position}", data={"choice": choice}, follow_redirects=True).text

    url = enrolled(quiz)
    take(quiz, url, position + 1)
    steps = study.steps(url.split("/")[-1])
    assert "B counts and A does not" in submit(0)
    assert study.steps(url.split("/")[-1]) == steps  # no choice changed, and no clock started
    assert "counts and" not in submit(1) + submit(99) + submit(-1)


def test_a_choice_that_loses_a_race_is_told_which_counted(quiz, study, monkeypatch):
    url, respond = enrolled(quiz), study.respond
    quiz.post(f"{url}/0", data={"begin": ""})
    monkeypatch.setattr(study, "respond", lambda step, own: [respond(step, c) for c in (3, own)])
    page = quiz.post(f"{url}/0", data={"choice": 0}, follow_redirects=True).text
    assert "D counts and A does not" in page


def test_a_form_that_is_sent_twice_enrols_one_person(study, notes):
    tokens = [study.enrol(name, False, "ticket") for name in ("Ada", "Ada", "Bo")]
    assert tokens[0] == tokens[1] != tokens[2]
    assert [row["asked"] for row in notes.rows("participants")] == [6, 6]


def test_an_example_is_neither_practised_nor_tested(release, notes):
    study = Study(release, notes, practice=31)
    asked = {step.id for step in study.steps(study.enrol("Ada", False))}
    examples = [study.example(task) for task in study.tasks]
    assert all(each.split == "train" and each.digits not in asked for each in examples)


def test_a_participant_keeps_the_look_that_they_began_in(release, notes):
    quiz = quiz_site(Study(release, notes, 1, 1, Look("drafting", 224))).test_client()
    assert "Dashed lines are hidden" in quiz.get("/").text
    home, restarted = enrolled(quiz), quiz_site(Study(release, notes)).test_client()
    page = take(restarted, home, 1)[-1]
    assert (
        page.count("<image ") == 7
        and 'class="dashes"' in page
        and '"red"' not in page.replace('class="red"', "")
    )
    assert [(row["style"], row["size"]) for row in notes.rows("responses")] == [("drafting", 224)]


def test_the_report_lists_everyone_and_counts_no_one_excluded(study, release, notes):
    for name, answered in (("trial", 9), ("Ada", 9), ("Ada", 5), ("B|o\x1b", 1)):
        for step in study.steps(study.enrol(name, False))[:answered]:
            study.show(step)
            study.respond(step, (release[step.id].answer + (name == "trial")) % 4)
    assert quiz_report(release, notes.path, [1])["participants"][0]["participant"] == 2
    notes.exclude(1, True)
    report = quiz_report(release, notes.path)
    assert [found["all"]["accuracy"] for found in report["tasks"].values()] == [1] * 3
    people = [
        [cell.strip() for cell in line.split(" | ")] for line in table(report).split("\n")[-4:]
    ]
    assert [(row[1], row[5]) for row in people] == [
        ("trial", "excluded"),
        ("Ada", "finished"),
        ("Ada", "4 still to answer"),
        ("B\\|o?", "no timed response yet"),
    ]
    with pytest.raises(Spare3dError, match="no participant 5"):
        quiz_report(release, notes.path, [5])


def test_a_pure_test_set_has_no_practice_and_a_set_without_one_has_no_quiz(tmp_path):
    def study_of(split):
        settings = {"tasks": "isometric-to-pose", "questions": 3, "split": split, "jobs": 1}
        release = spare3d.build(tmp_path / split.replace(":", ""), **settings)
        return Study(release, Notes(release, tmp_path / release.hash))

    quiz = quiz_site(study_of("0:0:1")).test_client()
    assert "practice" not in quiz.get("/").text
    assert "All 3 of your responses" in take(quiz, enrolled(quiz), 3)[-1]
    with pytest.raises(Spare3dError, match="no choice questions in its test split"):
        study_of("1:0:0")


def test_the_report_has_known_accuracy_time_and_intervals(release, notes, clock, client):
    assert table(quiz_report(release, notes.path)).startswith("Nobody")
    study = Study(release, notes, 1, 4)
    for trained, right in ((True, 4), (False, 1)):
        for step in study.steps(study.enrol("same name", trained)):
            place = (step.position - 3) % 4
            study.show(step)
            clock.now += 1 + place + 4 * trained
            study.respond(step, (release[step.id].answer + (place >= right)) % 4)
    report = quiz_report(release, notes.path)
    for task, found in report["tasks"].items():
        # Two participants who differ this much count as between one and two responses.
        low, high = found["all"]["interval"]
        assert interval(5 / 8, 1)[0] < low <= interval(10 / 8, 2)[0]
        assert interval(10 / 8, 2)[1] <= high < interval(5 / 8, 1)[1]
        assert found["groups"]["untrained"]["interval"] == list(interval(1, 4))
        assert found["all"] == {
            "responses": 8,
            "accuracy": 5 / 8,
            "interval": [low, high],
            "seconds": 4.5,
            "seconds_interval": None,
        }
        groups = {name: (g["accuracy"], g["seconds"]) for name, g in found["groups"].items()}
        assert groups == {"untrained": (0.25, 2.5), "trained": (1, 6.5)}
        assert found["groups"]["trained"]["seconds_interval"] is None
        difficulties = [item.difficulty for item in release.questions(task, "test")]
        for band, row in found["difficulty"].items():
            low, high = map(float, band.split(" to "))
            assert row["responses"] == 2 * sum(low <= each < high for each in difficulties)
    assert [row["responses"] for row in report["participants"]] == [12, 12]
    for shown in (table(report), client.get("/report").text):
        assert all(n in shown for n in ("62.5%", "80.5%", "60.2%", "58.6%", "94%", "91%", "65%"))
