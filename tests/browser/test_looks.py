"""Contrast and target sizes, computed from what the browser draws."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.tablet import be_sure, button, hold, outcome, press, say, spoken
from tools.lab.demo.page_picture import DOSE, OPENING

SIZES = [(1024, 768), (768, 1024), (1920, 1080), (844, 390), (360, 740)]
TONES = ["calm", "held", "warning", "overdue", "bad"]
COLOURS = """() => [...document.querySelectorAll("body *")].flatMap((element) => {
    if (!element.checkVisibility() || element.closest(".spoken")) return [];
    const ground = (each) => {
        const colour = getComputedStyle(each).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? ground(each.parentElement) : colour;
    };
    const pairs = [], badge = getComputedStyle(element, "::after");
    const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const isField = element.matches("input, textarea");
    if (hasText || isField) pairs.push([getComputedStyle(element).color, ground(element)]);
    if (element.placeholder) pairs.push([getComputedStyle(element, "::placeholder").color, ground(element)]);
    if (element.matches(".doubtful, .corrected")) pairs.push([badge.color, badge.backgroundColor]);
    return pairs.map((pair) => [element.id || element.className, ...pair]);
})"""
TOO_SMALL = """() => [...document.querySelectorAll("button, input, select, textarea")].filter((element) => {
    const { width, height, right } = element.getBoundingClientRect();
    return element.checkVisibility() && (Math.min(width, height) < 44 || right > innerWidth);
}).map((element) => element.outerHTML)"""


def luminance(colour):
    shares = [int(each) / 255 for each in re.fullmatch(r"rgb\((\d+), (\d+), (\d+)\)", colour).groups()]
    linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def assert_legible(page):
    assert not [each for each in page.evaluate(COLOURS) if contrast(*each[1:]) < 4.5]


def assert_usable(page):
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        assert not page.evaluate(TOO_SMALL)
    assert_legible(page)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_state_has_aa_contrast_and_targets_of_44_pixels(page, room, scheme):
    page.emulate_media(color_scheme=scheme)
    room.recognise(*OPENING)
    say(page, "Zorvex")
    expect(button(page, "No thanks")).to_be_visible()
    hold(page, "Everything")
    room.recognise(*OPENING, *DOSE)
    spoken(page, "14 mg").wait_for()
    assert_usable(page)
    spoken(page, "of").press("Enter")
    assert_legible(page)
    spoken(page, "14 mg").press("Enter")
    assert_usable(page)
    press(page, "Edit sentence")
    assert_usable(page)
    page.keyboard.press("Escape")
    button(page, "No thanks").click()
    say(page, "Take 5000 mg of warfarin")
    outcome(page, "Not done").wait_for()
    assert_usable(page)
    for tone, mode in zip(TONES, ["Live", "Paused", "Fault", "Offline", "Live"], strict=True):
        restyle = f"banner.dataset.tone = '{tone}'; mode.dataset.mode = '{mode}'"
        colours = page.evaluate(f"() => {{ {restyle}; return ({COLOURS})(); }}")
        assert not [each for each in colours if contrast(*each[1:]) < 4.5]
    button(page, "Unpair").click()
    be_sure(page)
    expect(page.get_by_role("alert")).to_be_visible()
    assert_usable(page)


def test_doubt_is_told_without_colour_and_no_field_keeps_or_sends_its_text(page, room):
    room.recognise(*OPENING, *DOSE)
    assert spoken(page, "14 mg").evaluate("e => getComputedStyle(e, '::after').content") == '"?"'
    expect(spoken(page, "chest")).to_have_css("text-decoration-style", "dotted")
    expect(spoken(page, "prednisolone")).to_have_css("font-weight", "700")
    for field in page.locator("input, textarea").all():
        helpers = [
            field.get_attribute(each) for each in ("autocomplete", "autocorrect", "spellcheck", "name")
        ]
        assert helpers == ["off", "off", "false", None]
