import random

import pytest

from hw.encoder import cea608
from hw.encoder.roll_up_steps import Move, RollUpStep, RollUpSteps
from hw.text.folding import fold
from hw.views import CaptionFrame, Row
from tests.support.emulated_encoder import Screen, page_of

ERASE = RollUpStep(Move.ERASE)


def steps(roll_up, page):
    return list(iter(lambda: roll_up.next_step(page), None))


def showing(page, spaces_words=False):
    roll_up = RollUpSteps(fold, spaces_words)
    steps(roll_up, page)
    return roll_up


def test_only_the_difference_is_sent_and_a_phrase_goes_whole():
    assert steps(showing(page_of("Good", "Take")), page_of("Take 25 mg", "daily", first=1)) == [
        RollUpStep(Move.SAME_ROW, " 25 mg"),
        RollUpStep(Move.NEXT_ROW, "daily"),
    ]


@pytest.mark.parametrize("first", [1, 9])
def test_a_page_that_has_moved_on_is_sent_to_an_erased_screen(first):
    assert steps(showing(page_of("old")), page_of("new", first=first)) == [
        ERASE,
        RollUpStep(Move.FIRST_ROW, "new"),
    ]


def test_an_empty_page_erases_once():
    assert steps(showing(page_of("old")), CaptionFrame()) == [ERASE]


def test_a_row_that_is_too_long_goes_on_below():
    sent = steps(showing(CaptionFrame()), page_of("x" * 29 + " 2500 mg"))
    assert sent == [RollUpStep(Move.FIRST_ROW, "x" * 29), RollUpStep(Move.NEXT_ROW, "2500 mg")]


@pytest.mark.parametrize(
    ("shown", "whole", "is_redrawn"),
    [
        ("2", "25", True),
        ("2", "2.5", True),
        ("Stop", "Stop. 5 mg", True),
        ("Stop.", "Stop. 5 mg", True),
        ("Stop", "Stop. Then", False),
        ("Take", "Take 5 mg", False),
    ],
)
def test_the_space_after_each_word_never_alters_a_number(shown, whole, is_redrawn):
    assert (ERASE in steps(showing(page_of(shown), spaces_words=True), page_of(whole))) == is_redrawn


def test_width_is_that_of_the_folded_text():
    assert cea608.layout(3).width("≤5 µg") == len("at most 5 mcg") / 32
    assert RollUpSteps(fold, spaces_words=True).layout(3).width("2.5 mg?") == len("2.5 mg ?") / 32


def test_hello_is_the_known_bytes():
    pairs = cea608.doubled(cea608.RollUpWindow(3).pairs(RollUpStep(Move.FIRST_ROW, "Hello")))
    assert cea608.with_parity(b"".join(pairs)).hex(" ", 2) == "9426 9426 94ad 94ad 9470 9470 c8e5 ecec ef80"


@pytest.mark.parametrize("seed", range(26))
def test_a_decoder_ends_with_the_page_however_far_the_writer_lags(seed):
    chance, letters = random.Random(seed), [*sorted(cea608.SHOWABLE - {" "}), "♪♪", "üü", "½", "\\", "\x14,"]
    depth, base_row = 2 + seed % 3, 15 - seed % 12
    roll_up, window, screen = RollUpSteps(cea608.fold), cea608.RollUpWindow(depth, base_row), Screen()

    def send(page, most_steps):
        for _ in range(most_steps):
            if step := roll_up.next_step(page):
                pairs = window.pairs(step)
                for pair in cea608.doubled(pairs) if seed % 2 else pairs:
                    screen.take(*pair)

    rows = []
    for number in range(150):
        word = "a" + "".join(chance.choices(letters, k=chance.randint(1, 5)))
        if chance.random() < 0.05:
            rows = []
        elif rows and cea608.layout(depth).width(grown := f"{rows[-1].text} {word}") <= 1:
            rows[-1] = Row(rows[-1].number, grown)
        else:
            rows = [*rows, Row(number, word)][-depth:]
        most_steps = chance.choice([0, 0, 0, 1, 1, depth + 1])
        send(CaptionFrame(tuple(rows)), most_steps)
        if most_steps > depth:
            assert screen.rows == [cea608.fold(row.text) for row in rows]
    assert screen.base_row == base_row
