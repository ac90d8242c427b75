"""The real command as the browser tests' server, and checks that several tests share."""

import re
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

from tests.support import command

_SMALL_CONTROLS = """[...document.querySelectorAll("a, button, select, summary, input, textarea")]
    .filter((each) => each.checkVisibility() && !each.closest(".histogram"))
    .map((each) => [each.outerHTML, (each.closest(".switch") ?? each).getBoundingClientRect()])
    .filter(([, box]) => Math.min(box.width, box.height) < 43.9)
    .map(([markup]) => markup.slice(0, 120))"""
_EXTEND_ANIMATIONS = """() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { animation-duration: 3s !important; }");
    document.adoptedStyleSheets = [sheet];
}"""


class Server(NamedTuple):
    url: str
    process: subprocess.Popen


@contextmanager
def run_server(release, notes_path, *options, port=0):
    """Run `spare3d inspect`. It is killed on exit, so only what it has written to disk remains."""
    arguments = command("inspect", release.path, "--port", port, "--notes", notes_path, *options)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(re.search(r"http://[\d.:]+", process.stdout.readline())[0], process)
        finally:
            process.kill()


def extend_input_block(page):
    """Make new content ignore taps for long enough that a busy machine's second tap is in time."""
    page.add_preload_script(_EXTEND_ANIMATIONS)


def assert_fits_phone(page):
    """Assert that the page has no horizontal overflow, and no control smaller than 44 px."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.device.width, page.url
    assert page.evaluate(_SMALL_CONTROLS) == [], page.url
