"""Debian's Chromium, which can reach nothing but 127.0.0.1."""

import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
WINDOW = {"width": 1280, "height": 800}
PATIENCE = 60_000  # ms
expect.set_options(timeout=PATIENCE)


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        give_up = pytest.fail if os.environ.get("BAYESLAB_NEEDS_BROWSER") else pytest.skip
        give_up("needs `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[NO_NETWORK])


def open_page(browser, address, **options):
    page = browser.new_page(**{"viewport": WINDOW, **options})
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    return page


def press(page, *keys):
    """Each key once the desk is ready for it."""
    for key in keys:
        settled(page)
        page.keyboard.press(key)


def settled(page):
    page.wait_for_selector('#screen[aria-busy="false"]')


def scrolling(page):
    """Whatever has more in it than shows."""
    return page.evaluate(
        """[...document.querySelectorAll("html, #work, #marking")]
        .filter(box => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth)
        .map(box => `${box.id || "page"}: ${box.scrollHeight - box.clientHeight} px`)"""
    )


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    serious = (fault for fault in found if fault["impact"] in ("serious", "critical"))
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in serious]
