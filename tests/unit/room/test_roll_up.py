import random
from itertools import pairwise

import pytest

from daemon.protocol.events import SegmentEnd, Word
from daemon.room.captions.screens import Screens, timed_frames
from daemon.room.visit.log import VisitLog
from daemon.settings import ReadingSettings
from hw.views import CaptionFrame, Layout
from tests.support import said

VOCABULARY = ["take", "the", "hydrochlorothiazide", "a", "of", "morning", "with", "25 mg", "1,500 mg"]
COUNTS = [("2", "tablets"), ("8", "hours"), ("one", "puff"), ("half a", "tablet"), ("fifty", "milligrams")]


def columns(count, rows=3, widest=1.0):
    return Layout(rows, lambda text: len(text) / count, widest)


class Captions:
    """One output."""

    def __init__(self, layout, reading):
        self.log, self.screens = VisitLog(), Screens()
        self.screens.follow(self.log)
        self.screens.arrange({self: layout}, reading, 0)

    def add(self, events, now):
        self.log.add_speech(events, now)

    def page(self, now, notice=""):
        return self.screens.frame(self, now, notice)


def texts_of(page):
    return [row.text for row in page.rows]


def random_speech(rng, seconds_a_word):
    events, now = [], 0.0
    for _ in range(150):
        now += rng.uniform(0, 2 * seconds_a_word)
        if rng.random() < 0.2:
            number, unit = rng.choice(COUNTS)
            events += said(number, now)
            now += rng.choice([0, 0, 2])  # a unit can come long after its number
            events += [SegmentEnd(now), *said(unit, now)][rng.random() < 0.8 :]
        else:
            events.append(Word(rng.choice(VOCABULARY), now, now, now))
        if rng.random() < 0.15:
            events += [Word(rng.choice(".?"), now, now, now), SegmentEnd(now)][: rng.randint(1, 2)]
    return events


@pytest.mark.parametrize("seed", range(30))
def test_rows_only_grow_lose_no_word_and_keep_a_number_with_its_unit(seed):
    rng = random.Random(seed)
    width, height = rng.randint(24, 40), rng.randint(2, 4)
    events = random_speech(rng, seconds_a_word=rng.choice([0.05, 0.3, 1]))
    rows = {}
    for _, page in timed_frames(events, columns(width, height), ReadingSettings()):
        assert len(page.rows) <= height
        for row in page.rows:
            assert row.text.startswith(rows.get(row.number, ""))
            assert len(row.text) <= width
            rows[row.number] = row.text
    whole = " ".join(event.text for event in events if isinstance(event, Word))
    assert " ".join(rows.values()) == whole.replace(" .", ".").replace(" ?", "?")
    numbers = ("25", "1,500", " half", *(number for number, _ in COUNTS))
    assert not [text for text in rows.values() if text.endswith(numbers)]


def test_a_burst_waits_until_the_top_row_has_been_read():
    pages = list(timed_frames(said("aaaa bbbb cccc dddd"), columns(6, rows=2), ReadingSettings()))
    assert [(time, texts_of(page)) for time, page in pages] == [
        (0, ["aaaa", "bbbb"]),
        (2, ["cccc", "dddd"]),
        (12, []),
    ]


def test_speech_too_fast_for_the_rows_does_not_fall_ever_further_behind():
    events = [word for n in range(3000) for word in said("word", n / 5)]
    pages = list(timed_frames(events, columns(10, rows=2), ReadingSettings(hold_seconds=5)))
    assert pages[-2][0] < events[-1].shown + 15
    assert min(b - a for (a, _), (b, _) in pairwise(pages)) > 0


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("It should not . Take it . Now .", ["It should not.", "Take it. Now."]),
        ("No . Aspirin tonight .", ["No.", "Aspirin tonight."]),
        ("Never . Use 3 puffs .", ["Never.", "Use 3 puffs."]),
        ("Nope , rest is best , I think .", ["Nope,", "rest is best, I think."]),
        ("If it doesn't , use ice .", ["If it doesn't,", "use ice."]),
        ("No, typed words too", ["No,", "typed words too"]),
    ],
)
def test_words_after_a_negation_and_a_mark_start_a_row(text, rows):
    captions = Captions(columns(32), ReadingSettings())
    captions.add(said(text), 0)
    assert texts_of(captions.page(0)) == rows


def test_a_turn_starts_a_row_and_a_late_stop_starts_none():
    captions = Captions(columns(32), ReadingSettings())
    captions.add([*said("Okay ."), SegmentEnd(0), *said("Take 5")], 0)
    assert texts_of(captions.page(0)) == ["Okay.", "Take 5"]
    assert captions.page(10) == CaptionFrame()
    captions.add(said(". 25 mg"), 11)
    assert texts_of(captions.page(11)) == ["25 mg"]


@pytest.mark.parametrize(
    ("text", "widest", "rows"),
    [
        ("one fifty milligram", 1.0, ["one", "fifty milligram"]),
        ("1,000 international units", 1.7, ["1,000 international units"]),
        ("pseudohypoparathyroidism", 1.0, ["pseudohypopa-", "rathyroidism"]),
    ],
)
def test_a_phrase_wider_than_a_row_parts_where_it_does_least_harm(text, widest, rows):
    captions = Captions(columns(16, widest=widest), ReadingSettings())
    captions.add([Word(text, 0, 0, 0)], 0)
    assert texts_of(captions.page(0)) == rows


def test_a_notice_stays_last_and_leaves_the_words_behind_it():
    captions = Captions(columns(32), ReadingSettings())
    captions.add(said("Take two"), 0)
    first = captions.page(0, "Paused")
    captions.add(said("tablets ."), 1)
    second, third = captions.page(1, "Paused"), captions.page(2)
    assert [texts_of(each) for each in (first, second, third)] == [
        ["Take two", "Paused"],
        ["Take two tablets.", "Paused"],
        ["Take two tablets."],
    ]
    assert first.rows[-1].number < second.rows[0].number < second.rows[-1].number < third.rows[0].number
    assert texts_of(captions.page(600, "Paused")) == ["Paused"]


def test_a_notice_never_parts_a_sentence_from_its_not():
    captions = Captions(columns(20, rows=2), ReadingSettings())
    captions.add(said("Please do not take more aspirin ."), 0)
    before = texts_of(captions.page(0))
    assert texts_of(captions.page(1, "Paused")) == before
    assert texts_of(captions.page(1.5, "Paused")) == ["Paused"]
