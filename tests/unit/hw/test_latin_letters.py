"""A name in any Latin alphabet appears properly or plainly folded, on every output."""

import unicodedata

import pytest

from hw.encoder import cea608
from hw.encoder.caption_encoder import EncoderSettings
from hw.panel.status_picture import caption_end, status_font
from hw.text.folding import PLAIN, fold
from hw.video import typeface
from hw.video.band import Look
from tools.cli.demo.terminal_room import TerminalRoomSettings

LATIN = [
    each
    for each in map(chr, range(0x10000))
    if each.isalpha() and unicodedata.name(each, "").startswith("LATIN")
]
OUTPUTS = {
    "picture": Look(),
    "terminal": TerminalRoomSettings(),
    **{each: EncoderSettings(port="port", protocol=each) for each in ("cea608", "eeg", "evertz")},
}


def on_the_display(text):
    return caption_end(text, 21, 1)[0]


@pytest.mark.parametrize("output", [*OUTPUTS, "display"])
def test_every_letter_stays_a_letter_and_adds_no_digit_or_point(output):
    shown = on_the_display if output == "display" else OUTPUTS[output].layout().fold
    assert len(LATIN) > 1100
    for letter in LATIN:
        for typed in (letter, unicodedata.normalize("NFD", letter), letter + "\u0323\u0301\u0361"):
            letters = [each for each in shown(typed) if not unicodedata.combining(each)]
            assert letters, ascii(typed)
            assert all(each.isalpha() or each == "'" for each in letters), ascii(typed)


def test_each_output_can_draw_what_it_keeps():
    font, text = typeface.TIRESIAS, "".join(LATIN)
    assert PLAIN.issuperset(fold(text))
    assert cea608.SHOWABLE.issuperset(cea608.fold(text))
    for letter in set(typeface.fold(font, text)):
        assert typeface.glyph(font, letter, 32)[0].getbbox(), letter
        assert typeface.glyph(font, letter, 32) != typeface.glyph(font, typeface.IN_NO_FONT, 32), letter
    missing = bytes(status_font().getmask(typeface.IN_NO_FONT))
    for letter in set("".join(map(on_the_display, LATIN))):
        assert bytes(status_font().getmask(letter)) != missing, letter


def test_names_fold_as_their_owners_write_them_in_plain_letters():
    names = "Łukasz Dvořák Yıldız Đặng Nguyễn Søren Ærø Þór Ștefan Weiß Ọ̀ṣun Kaʻiulani"  # noqa: RUF001
    assert fold(names) == "Lukasz Dvorak Yildiz Dang Nguyen Soren Aero Thor Stefan Weiss Osun Ka'iulani"


def test_a_mark_on_a_digit_is_not_dropped():
    assert fold("0.3\N{COMBINING OVERLINE} mg") == "0.3? mg"


@pytest.mark.parametrize(
    ("output", "shown"),
    [("cea608", "Lucja, José: 5 mcg"), ("eeg", "Lucja, Jose: 5 mcg"), ("terminal", "Łucja, José: 5 µg")],
)
def test_a_layout_folds_as_its_output_does(output, shown):
    layout = OUTPUTS[output].layout()
    assert {layout: layout.fold("Łucja, José: 5 µg")}[layout] == shown
