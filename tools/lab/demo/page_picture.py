"""python -m tools.lab.demo.page_picture docs/page.png: the manual's picture, taken of the real page."""

from pathlib import Path

import typer

from daemon.protocol.events import Rate, Stake
from tools.cli.commands.demo import temporary_page
from tools.lab.demo.staged_room import StagedRoom, ask_for_code, headless_chromium, sentence, type_code, word

OPENING = [
    *sentence("Have you had a", word("fever", 0.8, None, "favour"), mark="?"),
    *sentence("It sounds like a", word("chest", 0.6, None, "test", "just"), "infection"),
    *sentence("It should", word("not", 0.98, Stake.NEGATION), "upset your stomach"),
]
DOSE = sentence(
    "Take",
    word("14 mg", 0.5, Stake.NUMBER, "40 mg", "4 mg", "140 mg"),
    "of",
    word("prednisolone", 0.97, Stake.DRUG),
    "each morning",
)


def take_picture(output: Path) -> None:
    with temporary_page() as settings, StagedRoom(settings) as room, headless_chromium() as browser:
        page = browser.new_page(viewport={"width": 1080, "height": 720})
        page.goto(settings.path)
        ask_for_code(page)
        type_code(page, room.code())
        page.get_by_role("button", name="Doubtful doses").click()
        page.get_by_role("button", name="Doubtful doses", pressed=True).wait_for()
        room.recognise(*OPENING)
        page.locator(".rows").get_by_text("stomach").wait_for()
        room.recognise(*DOSE)
        page.get_by_role("button", name="14 mg, unsure").click()
        page.locator(".rows").get_by_text("checking").wait_for()
        room.recognise(Rate(132, 0))
        page.get_by_text("132 words").wait_for()
        page.screenshot(path=output)


if __name__ == "__main__":
    typer.run(take_picture)
