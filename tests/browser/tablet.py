"""What a doctor does on the page."""

import re

from playwright.sync_api import expect

PATIENCE_MS = 30_000
TABLET = {"width": 1024, "height": 768}
MARKUP = "<img src=x onerror=alert(1)>"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def spoken(page, text):
    return page.locator("#blocks .word").filter(has_text=re.compile(f"^{re.escape(text)}$", re.I)).last


def hold(page, name):
    button(page, name).click()
    expect(button(page, name)).to_have_attribute("aria-pressed", "true")


def say(page, text):
    page.get_by_label("A line for the patient").fill(text)
    button(page, "Show").click()


def take_time_to_read(page):
    """The page's own rule, so it is no race: a busy machine only gives the doctor longer."""
    page.evaluate("""async () => {
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        await new Promise((done) => setTimeout(done, 900));
    }""")


def all_text(page):
    """Hidden parts, attributes and fields too."""
    return page.content() + page.evaluate("[...document.querySelectorAll('input')].map(e => e.value).join()")


def assert_stores_nothing(page):
    assert page.evaluate("""async () => [
        localStorage.length, sessionStorage.length, (await indexedDB.databases()).length,
        (await caches.keys()).length, (await navigator.serviceWorker.getRegistrations()).length,
        history.state, document.cookie, name, location.search + location.hash, document.title,
    ]""") == [0, 0, 0, 0, 0, None, "", "", "", "Telecaption"]
