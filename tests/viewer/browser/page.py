"""A browser window whose actions and assertions wait for the page."""

from contextlib import contextmanager
from typing import NamedTuple

import pytest
from selenium.common import JavascriptException, StaleElementReferenceException, TimeoutException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.wait import WebDriverWait

TIMEOUT_SECONDS = 60  # for a busy machine
_NAVIGATION_ERRORS = JavascriptException, StaleElementReferenceException
_FIND_VISIBLE = """
    const [selector, text] = arguments;
    const matches = [...document.querySelectorAll(selector)]
        .filter((element) => element.checkVisibility({ visibilityProperty: true }))
        .filter((element) => element.textContent.includes(text));
"""
_GET_TARGET_POINT = """
    const element = arguments[0];
    element.scrollIntoView({ block: "nearest" });
    // A part that is still loading above the element will move it.
    const placeholders = document.querySelectorAll("[data-load] > .waiting:not(.failure)");
    for (const placeholder of placeholders) {
        const order = placeholder.compareDocumentPosition(element);
        if (order & Node.DOCUMENT_POSITION_FOLLOWING && placeholder.checkVisibility()) {
            placeholder.scrollIntoView({ block: "nearest" });
            return null;
        }
    }
    const { x, y, width, height } = element.getBoundingClientRect();
    const point = [Math.round(x + width / 2), Math.round(y + height / 2)];
    if (element.contains(document.elementFromPoint(...point))) return point;
    element.scrollIntoView({ block: "center" }); // a sticky footer may cover it
"""


class Device(NamedTuple):
    width: int
    height: int
    has_touch: bool = True


DESKTOP, PHONE = Device(1280, 800, has_touch=False), Device(390, 664)
PHONES = {"320": Device(320, 568), "390": PHONE, "landscape": Device(667, 320)}


def use_devices(devices):
    """Return a decorator that runs a test on each of `devices`, a mapping from id to device."""
    return pytest.mark.parametrize("device", devices.values(), ids=devices)


class Page:
    """A `selector` is CSS. It matches the visible elements whose content includes `text`."""

    def __init__(self, driver, device, download_directory):
        self.driver, self.device, self.download_directory = driver, device, download_directory

    @property
    def url(self):
        return self.evaluate("location.href")

    def open(self, url):
        self.driver.get(url)

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def add_preload_script(self, function_source):
        """Run the JavaScript function `function_source` at the start of each later document."""
        contexts = [self.driver.current_window_handle]
        self.driver.script.add_preload_script(function_source, contexts=contexts)

    def wait_until(self, predicate, description=""):
        """Return the first truthy result of `predicate`."""
        wait = WebDriverWait(self.driver, TIMEOUT_SECONDS, 0.05, _NAVIGATION_ERRORS)
        return wait.until(lambda _: predicate(), description)

    def assert_equal(self, get_actual, expected):
        """Wait until `get_actual` returns `expected`."""
        try:
            self.wait_until(lambda: get_actual() == expected)
        except TimeoutException:
            assert get_actual() == expected

    def assert_url(self, expected):
        self.assert_equal(lambda: self.url, expected)

    def assert_count(self, selector, expected):
        self.assert_equal(lambda: len(self.find_all(selector)), expected)

    def assert_texts(self, selector, expected):
        self.assert_equal(lambda: self.get_texts(selector), expected)

    def assert_value(self, selector, expected):
        self.assert_equal(lambda: self.find(selector).get_property("value"), expected)

    def find_all(self, selector, text=""):
        return self.driver.execute_script(f"{_FIND_VISIBLE} return matches", selector, text)

    def find(self, selector, text=""):
        """Wait for a match, and return the first."""
        return self.wait_until(lambda: self.find_all(selector, text), f"{selector} {text!r}")[0]

    def get_texts(self, selector):
        """Return each match's rendered text, with whitespace collapsed."""
        script = f"{_FIND_VISIBLE} return matches.map((element) => element.innerText)"
        return [" ".join(text.split()) for text in self.driver.execute_script(script, selector, "")]

    def get_box(self, element):
        """Return the bounding box of `element` in viewport coordinates."""
        return self.driver.execute_script(
            "return arguments[0].getBoundingClientRect().toJSON()", element
        )

    def get_target_point(self, selector, text=""):
        """Scroll to the first match, and return its center once it accepts pointer events."""
        return self.wait_until(
            lambda: self.driver.execute_script(_GET_TARGET_POINT, self.find(selector, text)),
            f"{selector} {text!r} accepts no pointer events",
        )

    def click_point(self, point, count=1):
        """Click `point` `count` times, or tap it if the device has a touchscreen."""
        pointer_type = "touch" if self.device.has_touch else "mouse"
        actions = ActionBuilder(self.driver, PointerInput(pointer_type, pointer_type), duration=0)
        for _ in range(count):
            actions.pointer_action.move_to_location(*point).pointer_down().pointer_up()
        actions.perform()

    def click(self, selector, text=""):
        self.click_point(self.get_target_point(selector, text))

    def fill(self, selector, value):
        field = self.find(selector)
        field.clear()
        field.send_keys(value)

    def focus(self, selector, text=""):
        self.driver.execute_script("arguments[0].focus()", self.find(selector, text))

    def press(self, keys):
        ActionChains(self.driver).send_keys(keys).perform()

    @contextmanager
    def expect_navigation(self):
        """On exit, wait until another document has loaded."""
        self.wait_until(lambda: self.evaluate("document.readyState === 'complete'"))
        self.evaluate("window.isPreviousDocument = true")
        yield
        is_loaded = "!window.isPreviousDocument && document.readyState === 'complete'"
        self.wait_until(lambda: self.evaluate(is_loaded), "no other document loaded")

    def navigate_by_click(self, selector, text=""):
        with self.expect_navigation():
            self.click(selector, text)

    def navigate_by_key(self, key):
        self.wait_until(lambda: self.evaluate("document.getAnimations().length === 0"))
        with self.expect_navigation():
            self.press(key)

    def read_download(self, file_name):
        """Wait until the download `file_name` is complete, and return its bytes."""
        path = self.download_directory / file_name
        return self.wait_until(lambda: path.exists() and path.read_bytes(), file_name)
