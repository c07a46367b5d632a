"""What a doctor does on the page."""

import re

from playwright.sync_api import expect

from tools.lab.demo.staged_room import ask_for_code, type_code

PATIENCE_MS = 30_000
PHONE, SIDEWAYS = {"width": 390, "height": 720}, {"width": 844, "height": 390}
TABLET = {"width": 1024, "height": 768}
MARKUP = "<img src=x onerror=alert(1)>"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def spoken(page, text):
    return page.locator("#blocks .word").filter(has_text=re.compile(f"^{re.escape(text)}$", re.I)).last


def paired(page, room):
    ask_for_code(page)
    type_code(page, room.code())
    expect(page.locator("#mode")).to_have_text("Live")
    return page


def pause(page):
    """Waits, so that the next tap is not the second of a double tap."""
    page.wait_for_timeout(650)


def press(page, name):
    """Uses the keyboard, which need not pause between two buttons in one place."""
    button(page, name).last.press("Enter")


def be_sure(page):
    pause(page)
    button(page, "Sure?").click()


def outcome(page, text):
    return page.locator("#outcomes li").filter(has_text=re.compile(text))


def retype(page, word, text, label="The right word"):
    spoken(page, word).press("Enter")
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def texts(room, state):
    blocks = (block for block in room.view.log.blocks if block.state is state)
    return [each.text for block in blocks for each in block.words]


def hold(page, name):
    button(page, name).click()
    expect(button(page, name)).to_have_attribute("aria-pressed", "true")


def say(page, text):
    page.get_by_label("A line for the patient").fill(text)
    press(page, "Show")


def take_time_to_read(page):
    """The page's own rule, so it is no race: a busy machine only gives the doctor longer."""
    page.evaluate("""async () => {
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        await new Promise((done) => setTimeout(done, 900));
    }""")


def all_text(page):
    """Hidden parts, attributes and fields too."""
    values = page.locator("input, textarea").evaluate_all("fields => fields.map(each => each.value).join()")
    return page.content() + values


def assert_stores_nothing(page):
    assert page.evaluate("""async () => [
        localStorage.length, sessionStorage.length, (await indexedDB.databases()).length,
        (await caches.keys()).length, (await navigator.serviceWorker.getRegistrations()).length,
        history.state, document.cookie, name, location.search + location.hash, document.title,
    ]""") == [0, 0, 0, 0, 0, None, "", "", "", "Telecaption"]
