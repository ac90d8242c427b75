import re
from collections import Counter

import pytest
from selenium.webdriver import ActionChains, Keys

from spare3d.drawing.svg import read_svg
from spare3d.tasks.reasons import reasons
from spare3d.viewer.notes import Notes
from spare3d.viewer.study import Study
from tests.viewer.browser.page import DESKTOP, PHONE, PHONES, use_devices
from tests.viewer.browser.support import assert_fits_phone, extend_input_block, run_server

pytestmark = pytest.mark.browser
GREEN = "rgb(21, 128, 61)"
REMARK, ALERT = "[name=remark]", "[role=alert]"


@pytest.fixture(scope="module")
def server_notes(release, tmp_path_factory):
    return Notes(release, tmp_path_factory.mktemp("site") / "notes.sqlite")


@pytest.fixture(scope="module")
def server(release, server_notes):
    with run_server(release, server_notes.path) as server:
        yield server


@pytest.fixture
def url(server, server_notes):
    server_notes.query("DELETE FROM flags")
    return server.url


def select_menu_item(page, name, value):
    page.find(f"select[name={name}]").find_element("css selector", f"[value={value}]").click()


def scroll_to_lazy_content(page):
    """Scroll to the overview's charts or a question's solid, which load only near the viewport."""
    page.evaluate("document.querySelector('main > [data-load], .stage')?.scrollIntoView()")


def enroll_participants(release, notes, response_counts):
    """Enroll one participant named Ada for each of `response_counts`, with that many responses."""
    study = Study(release, notes, practice=1, questions=1)
    for response_count in response_counts:
        for step in study.steps(study.enrol("Ada", False))[:response_count]:
            study.show(step)
            study.respond(step, 0)


def test_the_gallery_filters_and_the_arrow_keys_stay_in_the_filter(page, url, release):
    page.open(url)
    page.assert_count(".histogram", 3)
    page.navigate_by_click("nav a", "Gallery")
    page.navigate_by_key(Keys.RIGHT)
    page.find(".tile:first-child", "10000018")
    page.navigate_by_click("#tasks a", "isometric-to-pose")
    select_menu_item(page, "split", "test")
    page.assert_url(f"{url}/questions?task=isometric-to-pose&split=test")
    page.assert_count(".tile", 4)
    page.wait_until(lambda: page.find(".thumbnail").get_property("naturalWidth"))
    page.navigate_by_click(".tile", "20000036")
    for key, index in ((Keys.RIGHT, 37), (Keys.RIGHT, 38), (Keys.LEFT, 37)):
        page.navigate_by_key(key)
        assert page.url == f"{url}/questions/200000{index}?task=isometric-to-pose&split=test"
    page.navigate_by_click("a", release["20000037"].family)
    page.find(".tile", "20000037")
    page.fill("[name=id]", "30000005")
    page.navigate_by_key(Keys.ENTER)
    assert page.url == f"{url}/questions/30000005"


@pytest.mark.parametrize("query", ["style=drafting", "size=224", "style=drafting&size=224"])
def test_a_gallery_menu_keeps_the_style_and_size(page, url, query):
    page.open(f"{url}/questions/10000002?{query}")
    page.navigate_by_click(".trail a", "Gallery")
    select_menu_item(page, "split", "test")
    page.assert_url(f"{url}/questions?{query}&split=test")
    select_menu_item(page, "order", "hardest")
    page.assert_url(f"{url}/questions?{query}&split=test&order=hardest")
    page.find("#found .toolbar", "20 questions")
    assert query in page.find(".thumbnail").get_property("src")


def test_a_question_is_laid_out_and_reveals_its_answer_and_witnesses(page, url, release):
    question = release["10000002"]
    page.open(f"{url}/questions/{question.id}")
    top, front, right = (
        page.get_box(page.find(".board .panel", label)) for label in ("Top", "Front", "Right")
    )
    assert top["x"] == front["x"] < right["x"] and top["y"] < front["y"] == right["y"]
    page.assert_count(".highlight, #verdict", 0)
    page.press("r")
    page.assert_count(".highlight", 6)
    page.find("#verdict", f"The answer is {'ABCD'[question.answer]}")
    assert page.find_all(".option")[question.answer].value_of_css_property("border-color") == GREEN
    page.assert_texts(".evidence p span", list(reasons(question).values()))
    assert page.find_all(".board path.hidden")
    page.click("#hidden-lines")
    page.navigate_by_key(Keys.RIGHT)
    assert (
        page.evaluate("getComputedStyle(document.querySelector('path.hidden')).display") == "none"
    )
    page.assert_count(".highlight", 6)
    page.navigate_by_click("a", "drafting")
    assert (
        page.evaluate("getComputedStyle(document.querySelector('path.dashes')).display") == "none"
    )
    page.wait_until(lambda: page.evaluate("document.querySelector('.stage path.dashes')"))
    page.fill("[name=size]", "224")
    page.navigate_by_click("button", "Redraw")
    page.navigate_by_key(Keys.RIGHT)
    assert page.url == f"{url}/questions/10000004?style=drafting&size=224"
    page.assert_count(".board image", 7)


def test_back_shows_controls_that_match_the_page(page, url, release):
    question = release["10000002"]
    page.open(f"{url}/questions/{question.id}")
    page.press("abcd"[question.answer - 1])
    page.navigate_by_key(Keys.RIGHT)
    page.press("h")
    page.driver.back()
    page.find("#reveal:not(:checked)")
    page.find("#hidden-lines:not(:checked)")
    page.assert_count(".option :checked, .revealed", 0)
    page.open(f"{url}/questions?split=train")
    select_menu_item(page, "split", "test")
    page.find(".tile:first-child .chip", "test")
    with page.expect_navigation():
        page.evaluate("history.back()")
    page.find(".tile:first-child .chip", "train")
    page.assert_value("[name=split]", "train")
    page.fill("[name=family]", "csg")
    page.navigate_by_click("button", "Filter")
    page.driver.back()
    page.assert_value("[name=family]", "")


def test_a_page_from_the_back_forward_cache_is_reloaded(page, url):
    page.open(f"{url}/questions/10000002")
    page.press("a")
    with page.expect_navigation():
        page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    page.assert_count(".option :checked, .revealed", 0)


def test_arrow_keys_move_the_control_that_has_the_focus(page, url):
    page.open(f"{url}/questions")
    page.find(".keys", "other pages")
    page.focus("[name=split]")
    for split in ("train", "validation", "test"):
        page.press(Keys.DOWN)
        page.assert_url(f"{url}/questions?split={split}")
    assert page.evaluate("document.activeElement.name") == "split"
    page.open(question_url := f"{url}/questions/10000002")
    page.find(".keys", "A B C D guess")
    page.focus("pre")
    page.press(Keys.LEFT)
    page.focus("[name=look]:checked")
    page.press(Keys.RIGHT)
    page.find("label:has(:checked)", "Points")
    page.focus(".option input")
    page.press(Keys.DOWN + Keys.RIGHT)
    assert page.evaluate("document.activeElement.ariaLabel") == "C"
    page.assert_count(".option :checked, .revealed", 0)
    page.press(Keys.ENTER)
    page.assert_value(".revealed .option :checked", "2")
    assert page.url == question_url


def test_any_drawing_can_be_enlarged(page, url):
    page.open(question_url := f"{url}/questions/30000002")
    original = page.find_all(".option path.visible")[1]
    page.click("[aria-label='Enlarge Option A']")
    page.press(Keys.RIGHT)
    page.find("dialog", "Option B")
    enlarged = page.find("dialog path.visible")
    assert enlarged.get_dom_attribute("d") == original.get_dom_attribute("d")
    assert page.get_box(enlarged)["height"] > 2 * page.get_box(original)["height"]
    page.click("dialog button", "Choose this")
    page.assert_value(".revealed .option :checked", "1")
    page.click(".evidence:last-child .panel:last-child")
    page.find("dialog .highlight")
    page.press(Keys.ESCAPE)
    page.assert_count("dialog", 0)
    assert page.url == question_url


def test_the_hardest_come_first_and_an_empty_filter_names_its_cause(page, url, release):
    questions = sorted(release.questions("isometric-to-pose"), key=lambda q: -q.difficulty)
    page.open(f"{url}/questions?task=isometric-to-pose")
    select_menu_item(page, "order", "hardest")
    page.navigate_by_click(".tile:first-child", questions[0].digits)
    page.navigate_by_key(Keys.RIGHT)
    assert questions[1].digits in page.url
    page.open(f"{url}/questions?split=test&family=none")
    page.assert_texts(".empty", ["No question passes this filter In any family: 20"])


def test_dragging_turns_the_solid(page, url, release):
    def get_path_data():
        return page.find(".stage path.visible").get_dom_attribute("d")

    question = release["40000001"]
    page.open(f"{url}/questions/{question.id}")
    initial_path_data = get_path_data()
    page.get_target_point(".stage")
    ActionChains(page.driver).drag_and_drop_by_offset(page.find(".stage"), -150, 60).perform()
    page.wait_until(lambda: get_path_data() != initial_path_data)
    azimuth, elevation = map(int, re.findall(r"-?\d+", page.find("output").text))
    assert azimuth > 30 and elevation > 22
    page.click(".views button", "2")
    page.find("output", "above, front right")
    page.click(".segments label", "Points")
    page.find(".stage .cloud")
    page.click(".segments label", "Lines")
    page.find(".stage path.visible")
    markup = page.find(".stage").get_property("innerHTML")
    assert not read_svg(markup).differs(question.drawing("isometric"))


def test_the_solid_downloads_as_step(page, url, release, occt):
    page.open(f"{url}/questions/20000000")
    page.click("a", "STEP")
    assert page.read_download(f"{release[20000000].id}.step").startswith(b"ISO-10303-21")


def test_a_failed_download_stays_on_the_question(page, url, errors):
    page.open(question_url := f"{url}/questions/20000000")
    page.evaluate("document.querySelector('a[download]').href = '/questions/9/solid.step'")
    page.click("a", "STEP")
    page.assert_texts(ALERT, ["Not downloaded: This release has no question 9."])
    assert page.url == question_url and page.wait_until(lambda: errors).pop() == 404


def test_a_remark_is_typed_flagged_and_exported(page, url):
    page.open(f"{url}/questions/30000001")
    page.fill(REMARK, "<b>hard</b>" + Keys.RIGHT)
    page.find("#reveal:not(:checked)")
    page.click(".option")
    page.click("#flag .primary")
    page.find("button", "Remove flag")
    page.assert_value(".revealed .option :checked", "0")
    page.navigate_by_click("nav a", "Flags")
    page.assert_texts(".remark", ["<b>hard</b>"])
    page.click("a", "CSV")
    assert b"30000001" in page.read_download("flags.csv")


def test_an_unsaved_remark_is_warned_of_and_kept(page, url):
    prompts, window = [], page.driver.current_window_handle
    page.driver.browsing_context.add_event_handler("user_prompt_opened", prompts.append, [window])
    page.open(f"{url}/questions/30000001")
    page.click(REMARK)
    page.press("half a th")
    page.navigate_by_click("[rel=next]")
    page.assert_value(REMARK, "")
    page.navigate_by_key(Keys.LEFT)
    page.assert_value(REMARK, "half a th")
    page.assert_texts(ALERT, ["Not saved yet."])
    page.assert_equal(lambda: [prompt.type for prompt in prompts], ["beforeunload"])


@pytest.mark.parametrize(("remark", "expected"), [("", "newer"), ("older", "newer\nolder")])
def test_an_older_tab_overwrites_no_remark(
    page, url, release, server_notes, errors, remark, expected
):
    page.open(f"{url}/questions/30000001")
    server_notes.flag(release["30000001"], "newer")
    page.fill(REMARK, remark)
    page.click("#flag .primary")
    page.find(ALERT, "Another page saved")
    assert server_notes.remarks() == {"30000001": "newer"}
    assert page.wait_until(lambda: errors).pop() == 412
    page.click("button", "Save remark")
    page.assert_count(ALERT, 0)
    assert server_notes.remarks() == {"30000001": expected}


def test_the_flags_keep_their_size_and_lead_to_each_other(page, url, release, server_notes):
    for digits in ("10000005", "20000009", "40000001"):
        server_notes.flag(release[digits], "line\n" * 300 + "end")
    page.open(f"{url}/flags")
    assert page.get_box(page.find(".tile"))["height"] < 450
    page.navigate_by_click(".tile")
    page.navigate_by_key(Keys.RIGHT)
    page.click("button", "Remove flag")
    page.assert_value(REMARK, "")
    page.driver.refresh()
    page.navigate_by_key(Keys.RIGHT)
    assert "40000001" in page.url and list(server_notes.remarks()) == ["10000005", "40000001"]


def test_the_report_tells_namesakes_apart_and_excludes_one(page, release, notes):
    enroll_participants(release, notes, [6, 4, 1])
    with run_server(release, notes.path) as server:
        page.open(f"{server.url}/report")
        patterns = ["1. Ada.*finished", "2. Ada.*2 still to answer", "3. Ada.*no timed response"]
        for pattern, text in zip(patterns, page.get_texts(".person"), strict=True):
            assert re.match(pattern, text)
        page.click("button", "Exclude")
        page.find("p", "1 timed response from 1 participant,")
        assert page.evaluate("document.activeElement.innerText") == "Count again"
        page.click("button", "Count again")
        page.find("p", "4 timed responses from 2 participants")
        page.click("a", "CSV")
        assert b"Ada" in page.read_download("responses.csv")


@use_devices({"mouse": DESKTOP, "touch": PHONE})
def test_a_double_tap_on_exclude_excludes_one_participant(page, release, notes):
    def get_excluded():
        return [row["participant"] for row in notes.rows("participants") if row["excluded"]]

    def get_point(participant):
        return page.get_target_point(f".person:nth-of-type({participant}) button")

    # Only the first two have timed responses, so excluding either removes rows above the list.
    enroll_participants(release, notes, [6, 6, *[1] * 20])
    extend_input_block(page)
    with run_server(release, notes.path) as server:
        page.open(f"{server.url}/report")
        point = get_point(1)
        page.click_point(point)
        page.find("p", "from 1 participant,")
        page.click_point(point)  # on the updated report
        assert get_point(1)[1] == pytest.approx(point[1], abs=1)
        assert get_excluded() == [1]
        page.click_point(get_point(2), count=2)  # before the report is updated
        page.find("p", "from 0 participants")
        get_point(2)
        assert get_excluded() == [1, 2]


@use_devices({"keyboard": DESKTOP, "touch": PHONE})
def test_the_overviews_counts_are_readable_without_hovering(page, url, release):
    page.open(url)
    scroll_to_lazy_content(page)
    page.find("#balance")
    balance = page.get_texts("#balance")[0]
    assert balance.count("train A: 8 B: 8 C: 8 D: 8") == 3
    pose_counts = Counter(question.pose for question in release.questions("pose-to-isometric"))
    assert " ".join(f"pose {pose}: {pose_counts[pose]}" for pose in range(1, 9)) in balance
    rejections = page.get_texts("#rejections")[0]
    for reason, count in release.manifest["rejections"]["isometric-to-pose"].items():
        match = re.search(r"isometric-to-pose: (\d+)", rejections.partition(reason)[2])
        assert int(match[1]) == count
    if page.device.has_touch:
        page.click("#difficulty summary")
    else:
        page.focus("#difficulty summary")
        page.press(Keys.ENTER)
    page.find("#difficulty details a")
    assert sum(map(int, page.get_texts("#difficulty details b"))) == 40


def test_a_runs_wrong_replies_stand_beside_their_questions(page, release, notes, tmp_path):
    questions = release.questions("pose-to-isometric", "test")
    rows = [f"{q.id},Answer: {'ABCD'[q.answer - i % 2]}" for i, q in enumerate(questions)]
    (tmp_path / "tiny.csv").write_text("\n".join(["id,answer", *rows]))
    with run_server(release, notes.path, "--run", tmp_path / "tiny.csv") as server:
        page.open(server.url)
        page.navigate_by_click("a", "See the wrong ones")
        page.navigate_by_click(".tile")
        page.navigate_by_key(Keys.RIGHT)
        assert questions[3].digits in page.url
        page.assert_texts(".replies pre", [rows[3].partition(",")[2]])
        board, reply = (page.get_box(page.find(selector)) for selector in (".board", ".replies"))
        assert reply["top"] == board["top"] and reply["left"] > board["right"]


@use_devices(PHONES)
def test_every_page_fits_a_phone(page, url, release, server_notes):
    server_notes.flag(release["10000000"], "w" * 500)
    Study(release, server_notes).enrol("W" * 100, True)
    for path, last_loaded in {
        "": "#balance",
        "questions": ".tile",
        "questions/10000000": ".stage svg",
        "questions/50000000": ".stage svg",
        "flags": ".tile",
        "report": ".person",
    }.items():
        page.open(f"{url}/{path}")
        scroll_to_lazy_content(page)
        page.find(last_loaded)
        assert_fits_phone(page)
