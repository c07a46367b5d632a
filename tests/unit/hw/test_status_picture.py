import random
from dataclasses import replace

import numpy as np
import pytest

from hw.errors import DeviceError
from hw.panel import status_picture
from hw.panel.board import BoardSettings
from hw.panel.status_picture import SHIFT_EVERY_S, SHIFTS, caption_end, held_rows, pages_of, text_rows
from hw.views import Check, Held, Mode, Status
from tests.support.driving import lumas_picture, same_pixels

SIZES = [(128, 64), (128, 32), (256, 64)]
LIVE = Status(Mode.LIVE, "", "Doctor", 0.6, 172, 12, "Keep going. Start lisinopril 2.5 mg by mouth every day")


def lit(status, size=(128, 64), minute=0):
    return np.array(lumas_picture(status, size, minute * SHIFT_EVERY_S))


def test_the_rows_of_a_live_display():
    head = ["LIVE   Doctor", "172 wpm   12 s behind"]
    assert text_rows(LIVE, 21, 5) == [*head, "Keep going. Start", "lisinopril 2.5 mg by", "mouth every day"]
    assert text_rows(LIVE, 21, 3) == [*head, "mg by mouth every day"]


@pytest.mark.parametrize("rows", [3, 5])
@pytest.mark.parametrize(
    "message", ["Muted", "No sound from lapel mic", "Caption encoder disconnected; plug it back"]
)
def test_a_message_is_shown_whole_with_the_mode_in_place_of_the_caption(message, rows):
    shown = text_rows(replace(LIVE, mode=Mode.FAULT, message=message), 21, rows)
    assert len(shown) <= rows
    assert shown[0].startswith("FAULT")
    assert " ".join(shown).endswith(message)


@pytest.mark.parametrize("rows", [1, 3])
def test_a_caption_is_cut_only_between_whole_words_and_numbers(rows):
    chance = random.Random(rows)
    choices = [
        "a",
        "take",
        "twice-daily",
        "hydrochlorothiazide",
        "0.125 mg",
        "x 1 1/2 x",
        "10,000\u00a0units.",
    ]
    for _ in range(300):
        caption = " ".join(chance.choices(choices, k=chance.randint(1, 12)))
        shown = caption_end(caption, 21, rows)
        assert 1 <= len(shown) <= rows
        assert f" {caption}".endswith(" " + " ".join(shown))
        assert all(len(row) <= 21 and not row.startswith(("1/2", "units")) for row in shown)


@pytest.mark.parametrize("rows", [3, 5])
def test_a_doubt_is_named_under_the_heading_on_any_display(rows):
    status = replace(LIVE, checks=(Check("hydrochlorothiazide", is_doubtful=True), Check("2.5 mg")))
    assert text_rows(status, 21, rows)[:3] == ["LIVE   Doctor", "? hydrochlorothiazide", "2.5 mg"]


@pytest.mark.parametrize("height", [32, 64])
def test_held_text_is_paged_with_nothing_left_out(height):
    text = "Esophagogastroduodenoscopy: take 1,000\xa0international\xa0units\xa0[?] and 14\xa0mg\xa0[?]."
    pages = pages_of(text, 21, held_rows(height))
    assert all(len(page) <= held_rows(height) and max(map(len, page)) <= 21 for page in pages)
    assert "".join("".join(row for page in pages for row in page).replace("-", "").split()) == "".join(
        text.split()
    )


def test_a_word_longer_than_a_row_keeps_its_start():
    assert caption_end("an esophagogastroduodenoscopy", 21, 1) == ["esophagogastroduoden…"]
    assert caption_end("hydrochlorothiazide\xa0[?]", 21, 1) == ["hydrochlorothiaz…\xa0[?]"]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    "change",
    [
        {"mode": Mode.PAUSED},
        {"message": "Muted"},
        {"speaker": "Both"},
        {"level": 0.7},
        {"words_a_minute": None},
        {"reader_behind_s": 13},
        {"caption": LIVE.caption + "."},
        {"checks": (Check("14 mg"),)},
        {"held": Held(("Take it.",))},
        {"is_holding": True},
    ],
)
def test_every_part_of_the_status_shows(size, change):
    assert not same_pixels(lumas_picture(LIVE, size), lumas_picture(replace(LIVE, **change), size))


@pytest.mark.parametrize("size", SIZES)
def test_the_picture_moves_every_minute_and_stays_on_the_panel(size):
    full = Status(Mode.PAUSED, "", "Patient", 1.0, 200, 100, " ".join(["MgyMgyMgyMgyMgyMgyMgM"] * 3))
    pictures = [lit(full, size, minute) for minute in range(len(SHIFTS))]
    assert len({picture.tobytes() for picture in pictures}) == len(SHIFTS)
    assert np.ptp([picture.sum() for picture in pictures]) <= 1  # a low panel trims the dot of the i


@pytest.mark.parametrize("size", SIZES)
def test_an_idle_night_wears_no_pixel_much(size):
    night = np.array([lit(Status(is_idle=True, message="Press to start"), size, m) for m in range(480)])
    assert len(set(night.sum(axis=(1, 2)))) == 1
    assert 0 < night.mean(axis=0).max() < 0.1


def test_a_fault_stays_readable_when_idle():
    fault = Status(Mode.FAULT, "No sound from lapel mic")
    assert same_pixels(lumas_picture(fault), lumas_picture(replace(fault, is_idle=True)))


def test_a_missing_font_names_its_package(monkeypatch, tmp_path):
    monkeypatch.setattr(status_picture, "FONT", tmp_path / "absent.otb")
    status_picture.status_font.cache_clear()
    with pytest.raises(DeviceError, match="install fonts-terminus-otb"):
        BoardSettings(port=str(tmp_path / "board")).open(print)


def test_what_the_font_lacks_or_would_blur_is_spelt_out():
    typed, spelt = "⩽1½ ㎍ Zoë", "at most 1 1/2 mcg Zoë"
    assert pages_of(typed, 21, 2) == [(spelt,)]
    for status in (Status(caption=typed), Status(message=typed), Status(checks=(Check(typed),))):
        assert spelt in text_rows(status, 21, 5)


def test_the_font_has_every_letter_that_is_not_spelt_out():
    font = status_picture.status_font()
    missing = bytes(font.getmask("\uffff"))
    assert {each for each in status_picture.LETTERS if bytes(font.getmask(each)) == missing} <= {"?"}
