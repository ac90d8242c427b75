"""Headless Chromium and Firefox under Selenium, from PATH and without background networking."""

import os
import shutil

from selenium import webdriver

from tests.support import missing

CHROMIUM_ARGUMENTS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
]
# geckodriver's own defaults also disable updates, telemetry and safe browsing.
FIREFOX_PREFERENCES = {
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # the tests use only 127.0.0.1
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
FIREFOX_TOUCH_PREFERENCES = {
    "dom.w3c_touch_events.enabled": 1,
    "ui.primaryPointerCapabilities": 1,  # a coarse pointer that cannot hover
    "ui.allPointerCapabilities": 1,
    "ui.useOverlayScrollbars": 1,
}


def find_executable(*names):
    """Return the path of the first of `names` that is on PATH, or skip the test."""
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])


def launch_chromium(has_touch):
    options = webdriver.ChromeOptions()
    options.binary_location = find_executable("chromium", "chromium-browser")
    options.enable_bidi = True
    for argument in CHROMIUM_ARGUMENTS:
        options.add_argument(argument)
    if os.geteuid() == 0:  # Chromium refuses to start its sandbox as root
        options.add_argument("--no-sandbox")
    if has_touch:
        options.add_argument("--touch-events=enabled")
        options.add_argument("--blink-settings=primaryPointerType=2,primaryHoverType=1")
    return webdriver.Chrome(options, webdriver.ChromeService(find_executable("chromedriver")))


def launch_firefox(has_touch):
    options = webdriver.FirefoxOptions()
    options.binary_location = find_executable("firefox-esr", "firefox")
    options.enable_bidi = True
    options.add_argument("--headless")
    preferences = FIREFOX_PREFERENCES | (FIREFOX_TOUCH_PREFERENCES if has_touch else {})
    for name, value in preferences.items():
        options.set_preference(name, value)
    # Without this variable, a release build ignores services.settings.server.
    environment = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    service = webdriver.FirefoxService(find_executable("geckodriver"), env=environment)
    return webdriver.Firefox(options, service)


LAUNCHERS = {"chromium": launch_chromium, "firefox": launch_firefox}
