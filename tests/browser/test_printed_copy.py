from daemon.common.clock import Moment
from daemon.protocol.events import Speaker
from daemon.room.archive.file_format import Heading, SavedUtterance, SavedVisit, SavedWord
from tools.cli.visit_export.large_print import large_print

PRINTED_WIDTH = 657  # the pixels between an A4 page's margins; Chromium shrinks anything wider
ADDRESS = "https://portal.example.org/" + "patientinstructions" * 6


def test_a_long_word_of_any_kind_stays_within_the_printed_page(browser):
    words = [SavedWord(ADDRESS + end, is_doubtful=doubt) for end in ("", "2") for doubt in (False, True)]
    records = [SavedUtterance(n, Speaker.DOCTOR, n, n, (word,)) for n, word in enumerate(words)]
    with browser.new_page(viewport={"width": PRINTED_WIDTH, "height": 900}) as page:
        page.emulate_media(media="print")
        page.set_content(large_print(SavedVisit(Heading(Moment.now(), 7), records, True)))
        assert page.evaluate("document.documentElement.scrollWidth") <= PRINTED_WIDTH
