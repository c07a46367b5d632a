from itertools import product

import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from hw.errors import DeviceError
from hw.video.band import Look, Painter
from hw.views import CaptionFrame, Row

HD = (1280, 720)
SCREENS = [HD, (1920, 1080), (1024, 768), (1280, 1024), (720, 1280), (721, 481)]
DOSE = ("Do not take more", "than 3,000 mg", "of Tylenol", "in a day.")


def band(*texts, size=HD, **look):
    rows = tuple(Row(n, text) for n, text in enumerate(texts))
    return np.asarray(Painter(Look(**look), size).band(rows).image.convert("L"))


@pytest.mark.parametrize(
    ("size", "preset", "position"), list(product(SCREENS, ["standard", "phone"], ["top", "bottom"]))
)
def test_the_badge_covers_no_caption_and_is_cropped_no_sooner(size, preset, position):
    painter = Painter(Look(preset=preset, position=position), size)
    *boxes, badge = painter.patches(CaptionFrame((Row(0, "Hello"),), DOSE[:2], says_saving=True))
    for box in boxes:
        assert badge.top + badge.image.height <= box.top or badge.top >= box.top + box.image.height
        assert box.left <= badge.left < badge.left + badge.image.width <= box.left + box.image.width


def inked_columns(pixels):
    return np.flatnonzero((pixels > 127).any(axis=0))


def strokes(pixels):
    """How many bars a line of "|" shows."""
    return 1 + np.count_nonzero(np.diff(inked_columns(pixels)) > 1)


def bars(share, **look):
    return "|" * int(share / Look(**look).layout().width("|"))


def test_an_empty_page_draws_nothing():
    assert Painter(Look(), HD).patches(CaptionFrame()) == []


@pytest.mark.parametrize("size", SCREENS)
def test_boxes_keep_to_the_frame_and_off_the_mouth_and_the_controls(size):
    width, height = size
    for (preset, aspect), rows, position in product(
        [("standard", 4 / 3), ("phone", 9 / 16)], [2, 3, 4], ["bottom", "top"]
    ):
        painter = Painter(Look(preset=preset, rows=rows, position=position), size)
        patches = painter.patches(CaptionFrame((Row(0, "Hello"),), DOSE[: painter.look.pinned_rows]))
        upper, lower = patches if position == "bottom" else reversed(patches)
        for (image, left, top), (least, most) in [(upper, (0.08, 0.34)), (lower, (0.62, 0.88))]:
            assert least * height - 2 <= top < top + image.height <= most * height + 2
            assert max(0, width - aspect * height) / 2 <= left
            assert left + image.width <= min(width, (width + aspect * height) / 2)


def test_the_largest_band_stays_in_the_picture():
    image, _, top = Painter(Look(rows=4, size=150, margin=30), HD).band((Row(0, "Hello"),))
    assert top >= 0
    assert top + image.height == pytest.approx(0.7 * 720, abs=1)


@pytest.mark.parametrize("size", [HD, (1280, 1024)])
def test_nothing_drawn_moves_as_the_rows_grow(size):
    first = "AVAST, take 7.5 mL of fluff"
    while Look().layout().width(first + "i") <= 1:
        first += "i"
    first += "?"  # a late mark on a full row
    steps = [(first[:n],) for n in range(1, len(first) + 1)] + [(first, "Then"), (first, "Then", "rest")]
    before = band("", size=size)
    for texts in steps:
        after = band(*texts, size=size)
        assert (after >= before).all()
        before = after
    assert before.any()


@pytest.mark.parametrize(("size", "preset"), list(product(SCREENS, ["standard", "phone"])))
def test_a_full_row_by_the_layout_fills_the_band_on_any_screen(size, preset):
    pixels = band(bars(1, preset=preset), size=size, preset=preset)
    assert 0.9 < inked_columns(pixels)[-1] / pixels.shape[1] < 0.99


def test_the_widest_row_is_squeezed_and_not_cut():
    text = bars(Look().layout().widest)
    assert len(text) > len(bars(1))
    assert strokes(band(text)) == len(text)


def test_a_notice_is_in_inverse_video():
    image = Painter(Look(), HD).band((Row(0, "Captions paused"), Row(1, "Captions paused", True))).image
    speech, notice, empty = np.array_split(np.asarray(image.convert("L")), 3)
    assert [np.median(each) for each in (speech, notice, empty)] == [0, 255, 0]
    assert (notice[10:-10] == 0).any()


@pytest.mark.parametrize("preset", ["standard", "phone"])
def test_a_pin_is_as_large_as_the_captions_and_no_taller_than_it_needs(preset):
    painter = Painter(Look(preset=preset), HD)
    one, full = (np.asarray(painter.pinned(DOSE[:rows]).image.convert("L")) for rows in (1, 3))
    inside = slice(8, -8)
    assert (full[inside, inside] == band(*DOSE[:3], preset=preset)[inside, inside]).all()
    assert len(one) < len(full) / 2


def test_markup_and_control_characters_are_only_text():
    assert inked_columns(band("<b>a</b>"))[-1] > 3 * inked_columns(band("a"))[-1]
    assert not band("a\nb\x00\u202e\U0001f48a")[80:].any()


def test_colours_are_used():
    look = Look(text_colour="yellow", band_colour="#000080")
    picture = Painter(look, HD).paint(CaptionFrame((Row(0, "Hello"),)), Image.new("RGB", HD, "red"))
    commonest = [colour for _, colour in sorted(picture.getcolors(1000), reverse=True)[:3]]
    assert commonest == [(255, 0, 0), (0, 0, 128), (255, 255, 0)]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"text_colour": "blue"}, "contrast of 2.4 to 1"),
        ({"band_colour": "white"}, "contrast of 1.0 to 1"),
        ({"band_colour": "#00000080"}, "#rrggbb"),
        ({"text_colour": "whitish"}, "#rrggbb"),
        ({"rows": 5}, "rows"),
    ],
)
def test_an_unreadable_look_is_refused(keys, reason):
    with pytest.raises(ValidationError, match=reason):
        Look(**keys)


def test_a_missing_font_names_its_package(tmp_path):
    with pytest.raises(DeviceError, match="fonts-tiresias"):
        Look(font=tmp_path / Look().font.name).layout()
