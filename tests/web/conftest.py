from datetime import datetime
from pathlib import Path

import pytest
from browsing import CHROMIUM, USUAL
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, cli):
    """Export boards and open their page. The test fails if a script fails or fetches anything."""
    contexts, faults = [], []

    def open_page(words, *more, address="", now=None, script="", **settings):
        cli(f"export --force -o play.html {words}", *more)
        url = Path("play.html").resolve().as_uri()
        contexts.append(browser.new_context(**(USUAL | settings)))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda it: it.url.startswith((url, "blob:")) or faults.append(it.url))
        if now:
            page.clock.set_fixed_time(datetime.fromisoformat(now))
        if script:
            page.add_init_script(script)
        page.goto(url + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
