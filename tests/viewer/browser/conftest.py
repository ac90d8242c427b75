from contextlib import ExitStack
from functools import cache

import pytest

from tests.viewer.browser.drivers import LAUNCHERS
from tests.viewer.browser.page import DESKTOP, Page

_REPORT_CSP_VIOLATIONS = """() => addEventListener(
    "securitypolicyviolation", (event) => console.error(`CSP: ${event.violatedDirective}`))"""


@pytest.fixture(scope="session", params=LAUNCHERS)
def get_driver(request):
    """A function from `has_touch` to a driver, which launches each browser configuration once."""
    with ExitStack() as stack:
        yield cache(lambda has_touch: stack.enter_context(LAUNCHERS[request.param](has_touch)))


@pytest.fixture
def device():
    return DESKTOP


@pytest.fixture
def errors():
    """Script errors, and the status codes of error responses. Any that is left fails the test."""
    yield (recorded := [])
    assert recorded == []


@pytest.fixture
def page(get_driver, device, errors, tmp_path):
    """A window with its own cookies, storage and download directory."""

    def record_log_entry(entry):
        if entry.level == "error":
            errors.append(entry.text)

    def record_response(event):
        if event.response["status"] >= 400:
            errors.append(event.response["status"])

    driver = get_driver(device.has_touch)
    user_context = driver.browser.create_user_context()
    window = driver.browsing_context.create("window", user_context=user_context)
    driver.switch_to.window(window)
    driver.browsing_context.set_viewport(window, {"width": device.width, "height": device.height})
    page = Page(driver, device, tmp_path / "downloads")
    page.download_directory.mkdir()
    driver.browser.set_download_behavior(True, str(page.download_directory), [user_context])
    page.add_preload_script(_REPORT_CSP_VIOLATIONS)
    console_handler = driver.script.add_console_message_handler(record_log_entry)
    error_handler = driver.script.add_javascript_error_handler(record_log_entry)
    response_handler = driver.network.add_event_handler("response_completed", record_response)
    yield page
    driver.network.remove_event_handler("response_completed", response_handler)
    driver.script.remove_javascript_error_handler(error_handler)
    driver.script.remove_console_message_handler(console_handler)
    driver.browser.remove_user_context(user_context)
