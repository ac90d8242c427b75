import re
import signal

import pytest
from selenium.webdriver import Keys

from spare3d.tasks.reasons import reasons
from spare3d.viewer.notes import Notes
from spare3d.viewer.results import quiz_report
from tests.viewer.browser.page import DESKTOP, PHONE, PHONES, use_devices
from tests.viewer.browser.support import assert_fits_phone, extend_input_block, run_server

pytestmark = pytest.mark.browser
OPTIONS = "--quiz", "--practice", 1, "--questions", 2
# The test ends the latest request's timeout itself, instead of waiting for it.
MANUAL_TIMEOUT = """() => {
    AbortSignal.timeout = () => (window.timeoutController = new AbortController()).signal;
}"""


@pytest.fixture(scope="module")
def server_notes(release, tmp_path_factory):
    return Notes(release, tmp_path_factory.mktemp("quiz") / "notes.sqlite")


@pytest.fixture(scope="module")
def url(release, server_notes):
    with run_server(release, server_notes.path, *OPTIONS) as server:
        yield server.url


def fill_enrollment_form(page, url, name):
    page.open(url)
    page.click("[name=trained][value=no]")
    page.fill("[name=name]", name)


def start_quiz(page, url, name="Ada"):
    fill_enrollment_form(page, url, name)
    page.navigate_by_click("button", "Start")


def select_option(page, index):
    page.click(f".option input[value='{index}']")


def get_due_question(release, notes):
    """Return the next question of the latest participant."""
    order = "ORDER BY participant DESC, position"
    return release[notes.query(f"SELECT id FROM steps WHERE choice IS NULL {order}")[0]["id"]]


def double_tap(page, label, is_second_tap_on_next_page):
    point = page.get_target_point("button", label)
    with page.expect_navigation():
        page.click_point(point, count=1 if is_second_tap_on_next_page else 2)
    if is_second_tap_on_next_page:
        page.click_point(point)
    page.wait_until(lambda: page.evaluate("document.getAnimations().length === 0"))


def measure_path(page, path):
    """Return the width and height in px of the SVG element `path`, with its stroke.

    Browsers disagree on whether `getBoundingClientRect` includes the stroke.
    """
    script = """
        const [path] = arguments;
        const { width, height } = path.getBBox();
        const strokeWidth = parseFloat(getComputedStyle(path).strokeWidth.match(/[0-9.]+/));
        return [width, height].map((length) => length * path.getScreenCTM().a + strokeWidth);
    """
    return page.driver.execute_script(script, path)


def assert_in_viewport(page, element):
    box = page.get_box(element)
    assert box["bottom"] > 0 and box["top"] < page.device.height


@use_devices(PHONES)
def test_a_phone_gets_a_lesson_a_whole_question_and_the_reason(page, url, release, server_notes):
    fill_enrollment_form(page, url, "W" * 100)
    assert_fits_phone(page)
    page.navigate_by_click("button", "Start")
    question = get_due_question(release, server_notes)
    assert page.find_all("p", question.statement.hint) and page.find_all(".option.right")
    assert_fits_phone(page)
    page.navigate_by_click("button", "Begin")
    assert_fits_phone(page)
    width, height, _ = page.device
    assert page.evaluate("document.documentElement.scrollHeight") == height
    board, footer = (page.get_box(page.find(selector)) for selector in (".board", ".foot"))
    assert board["bottom"] < footer["top"] or board["right"] < footer["left"]
    assert board["width"] * board["height"] > 0.68 * width * height
    sizes = [measure_path(page, path) for path in page.find_all(".board path.visible")]
    assert max(map(max, sizes[:3])) > {320: 75, 390: 95, 667: 100}[width]
    page.click("[aria-label='Enlarge Front']")
    assert measure_path(page, page.find("dialog path.visible"))[0] > 1.8 * sizes[1][0]
    assert_fits_phone(page)
    page.click("button", "Close")
    distractor = (question.answer + 1) % 4
    select_option(page, distractor)
    page.navigate_by_click("button", "Confirm")
    assert_in_viewport(page, page.find(".evidence p", reasons(question)[distractor]))
    assert_in_viewport(page, page.find(".highlight"))
    assert_fits_phone(page)
    fill_enrollment_form(page, url, "W" * 100)
    assert_fits_phone(page)
    page.navigate_by_click("button", "Start")
    page.assert_texts("h1", ["Is this you?"])
    assert_fits_phone(page)


@use_devices(PHONES)
def test_the_section_lesson_and_question_fit_a_phone(page, section_release, tmp_path):
    with run_server(section_release, tmp_path / "notes.sqlite", *OPTIONS) as server:
        start_quiz(page, server.url)
        page.assert_texts(".section-steps figcaption", ["Top", "Cut open", "Section"])
        assert_fits_phone(page)
        page.click("[aria-label='Enlarge Cut open']")
        page.find("dialog path.hatch")
        page.click("button", "Close")
        page.navigate_by_click("button", "Begin")
        page.assert_texts(".panel:not(.option) figcaption", ["Top", "Front", "Right"])
        assert page.evaluate("document.documentElement.scrollHeight") == page.device.height
        assert_fits_phone(page)


@use_devices({"390": PHONE})
@pytest.mark.parametrize("is_second_tap_on_next_page", [False, True])
def test_a_double_tap_acts_once(page, url, server_notes, is_second_tap_on_next_page):
    extend_input_block(page)
    initial_count = len(server_notes.rows("participants"))
    fill_enrollment_form(page, url, "Ada")
    double_tap(page, "Start", is_second_tap_on_next_page)
    assert len(server_notes.rows("participants")) == initial_count + 1
    page.navigate_by_click("button", "Begin")
    select_option(page, 0)
    double_tap(page, "Confirm", is_second_tap_on_next_page)
    assert "The answer is" in page.find("h1").text


def test_a_name_in_use_on_the_device_asks_whose_quiz_it_is(page, url, server_notes):
    initial_count = len(server_notes.rows("participants"))
    start_quiz(page, url, "Ada")
    first_url = page.url
    page.driver.back()
    page.click("[name=trained][value=no]")
    page.fill("[name=name]", "Ada")
    page.navigate_by_click("button", "Start")
    page.assert_texts("h1", ["Is this you?"])
    page.navigate_by_click("a", "Yes, go on as Ada")
    assert page.url == first_url
    start_quiz(page, url, "ada ")
    page.navigate_by_click("button", "No, start my own")
    assert page.url != first_url
    start_quiz(page, url, "Bo")
    page.open(url)
    assert [text.split()[3] for text in page.get_texts(".resume")] == ["Bo", "ada", "Ada"]
    page.navigate_by_click(".resume", "Go on as Ada")
    assert page.url == first_url
    assert len(server_notes.rows("participants")) == initial_count + 3


@pytest.mark.parametrize("is_reloaded", [False, True], ids=["retry", "reload"])
def test_a_changed_choice_after_a_timeout_is_told_which_counted(page, release, notes, is_reloaded):
    def confirm_until_timeout(index):
        server.process.send_signal(signal.SIGSTOP)
        select_option(page, index)
        page.click("button", "Confirm")
        page.find("#ask[aria-busy]")
        page.press("b")
        page.assert_value(".option :checked", str(index))
        page.evaluate("timeoutController.abort()")
        page.find("#ask:not([aria-busy]) [role=alert]", "Not saved yet")
        server.process.send_signal(signal.SIGCONT)

    page.add_preload_script(MANUAL_TIMEOUT)
    with run_server(release, notes.path, "--quiz", "--practice", 0) as server:
        start_quiz(page, server.url)
        page.navigate_by_click("button", "Begin")
        confirm_until_timeout(3)
        page.wait_until(lambda: notes.rows("responses"), "the delayed request is not recorded")
        if is_reloaded:
            confirm_until_timeout(0)
            page.driver.refresh()
        else:
            select_option(page, 0)
            page.navigate_by_click("button", "Confirm")
        page.find("[role=status]", "D counts and A does not")
        assert [row["choice"] for row in notes.rows("responses")] == [3]
        page.navigate_by_key(Keys.ENTER)
        page.find(".status", "Question 2 of")


@use_devices({"keyboard": DESKTOP, "phone": PHONE})
def test_a_whole_quiz_survives_a_reload_and_a_restart(page, release, notes):
    def submit(label):
        if page.device.has_touch:
            page.navigate_by_click("button", label)
        else:
            page.navigate_by_key(Keys.ENTER)

    def choose_option(is_right):
        index = (get_due_question(release, notes).answer + (not is_right)) % 4
        if page.find_all("button", "Begin"):
            submit("Begin")
        if page.device.has_touch:
            select_option(page, index)
        else:
            page.press("abcd"[index])
        return str(index)

    with run_server(release, notes.path, *OPTIONS) as server:
        fill_enrollment_form(page, server.url, "Ada <i>")
        submit("Start")
        for position in range(3):
            choose_option(is_right=position > 0)
            submit("Confirm")
            page.find("h1", "Right." if position else "Not quite.")
            submit("Next")
        choose_option(is_right=False)
        submit("Confirm")
        page.driver.refresh()
        assert re.fullmatch(r"Question 2 of 6 \d:\d\d", page.get_texts(".status")[0])
        quiz_url, choice = page.url, choose_option(is_right=True)
    page.click("button", "Confirm")
    page.find("[role=alert]", "Not saved yet")
    with run_server(release, notes.path, *OPTIONS, port=server.url.rpartition(":")[2]):
        if page.device.has_touch:
            page.open(f"{quiz_url}/4")  # the form's action
        page.assert_value(".option :checked", choice)
        submit("Confirm")
        for _ in range(4):
            choose_option(is_right=True)
            submit("Confirm")
        page.assert_texts("h1", ["Thank you"])
    (row,) = quiz_report(release, notes.path)["participants"]
    assert (row["name"], row["responses"], row["accuracy"]) == ("Ada <i>", 6, 5 / 6)
