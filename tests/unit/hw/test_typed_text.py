"""The doctor can type anything."""

import io

import pytest

from hw.text.subtitles import Cue, write_srt, write_vtt
from hw.text.terminal import Terminal
from hw.video.band import Look, Painter
from hw.video.typeface import TIRESIAS, fold
from hw.views import CaptionFrame, Row

CODES = "1\x1b[2J\x9b\x084\N{RIGHT-TO-LEFT OVERRIDE} é\ud800"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("25 µg", "25 mcg"),
        ("≤1½ g/m²", "at most 1 1/2 g/m2"),
        ("10⁹/L", "10^9/L"),
        ("\u0662\u066b\u0665 or \uff14\uff10 mg", "2.5 or 40 mg"),
        ("1\x085\n5😀5", "1 5 5?5"),
        ("Dvořák, Jose\N{COMBINING ACUTE ACCENT}", "Dvorák, José"),
    ],
)
def test_the_picture_spells_out_what_its_font_lacks(typed, shown):
    def drawn(text):
        return Painter(Look(), (640, 360)).patches(CaptionFrame((Row(0, text),), (text,)))

    assert fold(TIRESIAS, typed) == shown
    assert drawn(typed) == drawn(shown)
    assert Look().layout().width(typed) == Look().layout().width(shown)


def test_the_picture_keeps_what_its_font_has():
    text = "[Correction] Ménière’s 14 mg [?] \N{MINUS SIGN}2° ~5"
    assert fold(TIRESIAS, text) == text


def test_a_terminal_is_sent_no_code():
    screen = io.StringIO()
    Terminal(screen).add_word(CODES)
    assert screen.getvalue() == "1 [2J  4 é?"


@pytest.mark.parametrize("write", [write_srt, write_vtt])
def test_subtitles_hold_no_code(write):
    file = io.StringIO()
    write([Cue(1, 2, CODES)], file)
    assert file.getvalue().endswith("\n1 [2J  4 é?\n\n")


def test_no_one_character_is_spelt_wider_than_the_narrowest_row():
    """A row is cut between characters, and then gains a hyphen and a mark."""
    layout = Look(preset="phone", rows=2, size=150).layout()
    for code in [*range(0x400), *range(0x2000, 0x2500), *range(0x3200, 0x3400), *range(0xFDF0, 0xFE00)]:
        assert layout.width(f"{chr(code)}-?") <= layout.widest
