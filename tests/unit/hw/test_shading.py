import io
import random
import re
import subprocess

import numpy as np
import pytest
from pydantic import ValidationError

from hw.encoder import cea608
from hw.encoder.caption_encoder import EncoderSettings
from hw.encoder.roll_up_steps import RollUpSteps
from hw.encoder.scc import write_scc
from hw.text.shading import Shade
from hw.text.subtitles import Cue, write_srt, write_vtt
from hw.text.terminal import Terminal
from hw.video.band import Look, Painter, contrast, inks, rgb
from hw.views import CaptionFrame, Rating, Row
from tests.support.decoders import by_ffmpeg, by_ttconv, cues_in
from tests.support.emulated_encoder import Screen

STYLES = {0.9: ("white", False), 0.5: ("yellow", False), 0.49: ("yellow", True)}


def rated(words, number=0):
    text, ratings = "", []
    for word, confidence in words:
        text = f"{text} {word}".lstrip()
        ratings.append(Rating(len(text) - len(word), len(text), confidence))
    return Row(number, text, ratings=tuple(ratings))


ROW = rated([("Take", 0.7), ("just", 0.95), ("14 µg", 0.2), ("daily", 1.0)])


def band(row, **look):
    return np.asarray(Painter(Look(**look), (1280, 720)).band((row,)).image)


def test_the_band_fades_unsure_words_in_place_and_only_if_asked():
    plain, shaded = band(ROW), band(ROW, shade=True)
    assert (plain == band(Row(0, ROW.text))).all()
    solid = plain[..., 0] == 255
    levels = shaded[..., 0].T[solid.T]  # from left to right
    runs = levels[np.flatnonzero(np.diff(levels, prepend=0))]
    colours = inks("white", "black")
    assert list(runs) == [rgb(colours[Shade(each)])[0] for each in (1, 0, 2, 0)]
    assert len(set(runs)) == 3


def test_any_colours_that_may_be_shaded_keep_a_contrast_of_seven():
    chance, allowed = random.Random(0), 0
    for _ in range(300):
        light, dark = ("#" + bytes(chance.choices(span, k=3)).hex() for span in (range(150, 256), range(60)))
        text, back = chance.sample([light, dark], 2)
        try:
            Look(text_colour=text, band_colour=back, shade=True)
        except ValidationError:
            continue
        allowed += 1
        plain, unsure, guess = (contrast(ink, back) for ink in inks(text, back).values())
        assert plain > unsure > guess >= 7
    assert 30 < allowed < 300


@pytest.mark.parametrize("protocol", ["eeg", "evertz"])
def test_realtime_text_refuses_to_shade(protocol):
    with pytest.raises(ValidationError, match='shade needs protocol = "cea608"'):
        EncoderSettings(port="port", protocol=protocol, shade=True)


@pytest.mark.parametrize("base_row", range(3, 16))
def test_a_decoder_shows_each_word_in_its_style_and_in_no_more_cells(base_row):
    chance, words, number = random.Random(base_row), [], 0
    roll_up, window, screen = RollUpSteps(cea608.fold, shade=True), cea608.RollUpWindow(3, base_row), Screen()
    for _ in range(200):
        word = chance.choice(["a", "14 mg", "1½", "≤5 µg", "Über", "♪", "[?]"]), chance.choice([*STYLES])
        if cea608.layout(3).width(rated([*words, word]).text) > 1:
            words, number = [], number + 1
        words.append(word)
        if chance.random() < 0.3:  # the writer lags
            continue
        row = rated(words, number)
        while step := roll_up.next_step(CaptionFrame((row,))):
            for pair in cea608.doubled(window.pairs(step)):
                screen.take(*pair)
        assert (screen.rows, screen.base_row) == ([cea608.fold(row.text)], base_row)
        shown = [style for cell, style in zip(screen.rows[0], screen.styles, strict=True) if cell != " "]
        assert shown == [STYLES[sure] for text, sure in words for cell in cea608.fold(text) if cell != " "]


@pytest.mark.parametrize("decode", [by_ffmpeg, by_ttconv])
def test_other_decoders_read_a_shaded_row(decode):
    file = io.StringIO()
    write_scc([(0, CaptionFrame((ROW,)))], file, shade=True)
    srt = decode(file.getvalue())
    assert cues_in(srt)[-1] == ["Take just 14 mcg daily"]
    assert [re.sub("<.*?>", "", each).strip() for each in re.findall("<u>(.*?)</u>", srt)] == ["14 mcg"]


@pytest.mark.parametrize(("write", "kind"), [(write_srt, "srt"), (write_vtt, "webvtt")])
@pytest.mark.parametrize("shade", [True, False])
def test_ffmpeg_reads_shaded_subtitles(write, kind, shade):
    file = io.StringIO()
    write([Cue(1, 2, ROW.text, ROW.ratings)], file, shade)
    command = f"ffmpeg -v error -f {kind} -i - -f srt -".split()
    srt = subprocess.check_output(command, input=file.getvalue(), text=True)
    assert cues_in(srt) == [[ROW.text]]
    assert re.findall("<u>(.*?)</u>", srt) == ["14", "µg"] * shade


@pytest.mark.parametrize(("shade", "is_terminal"), [(True, True), (True, False), (False, True)])
def test_only_a_terminal_that_is_asked_gets_styles(shade, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    terminal = Terminal(screen, shade)
    for word, confidence in [("Take", None), ("just", 0.7), ("14", 0.2)]:
        terminal.add_word(word, confidence)
    styled = "Take \x1b[2mjust\x1b[0m \x1b[2;4m14\x1b[0m"
    assert screen.getvalue() == (styled if shade and is_terminal else "Take just 14")
