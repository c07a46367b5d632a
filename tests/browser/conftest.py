import pytest
from playwright.sync_api import expect

from tests.browser.tablet import PATIENCE_MS, TABLET, paired
from tools.cli.commands.demo import temporary_page
from tools.lab.demo.staged_room import StagedRoom, headless_chromium

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with headless_chromium() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Each is another device. An error in the page's script fails the test."""
    contexts, errors = [], []

    def opened(address):
        contexts.append(browser.new_context(viewport=TABLET, has_touch=True))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def room():
    with temporary_page() as settings, StagedRoom(settings) as room:
        yield room


@pytest.fixture
def page(new_page, room):
    return paired(new_page(room.page.path), room)
