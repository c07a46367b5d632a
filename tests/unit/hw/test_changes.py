"""Words that the doctor has corrected stand out on every output."""

import io
import random
import re

import numpy as np
import pytest
from rich.console import Console

from hw.encoder import cea608
from hw.encoder.caption_encoder import EncoderSettings
from hw.encoder.roll_up_steps import Move
from hw.encoder.scc import write_scc
from hw.text.changes import changed_spans
from hw.video.band import Look, Painter
from hw.views import CaptionFrame, Rating, Row, View
from tests.support.decoders import by_ffmpeg, by_ttconv, cues_in
from tests.support.emulated_encoder import Screen
from tools.cli.demo.terminal_room import TerminalRoomSettings

PLACES = ["Take *2.5 mg* daily", "*2.5 mg* daily", "Take *2.5 mg*", "*Take 2.5 mg*"]


def row_of(starred, number=0):
    """The changed parts are between stars."""
    text, ratings = "", []
    for count, part in enumerate(starred.split("*")):
        if count % 2:
            ratings.append(Rating(len(text), len(text + part), 1.0, is_changed=True))
        text += part
    return Row(number, text, ratings=tuple(ratings))


def steps(roll_up, row):
    return list(iter(lambda: roll_up.next_step(CaptionFrame((row,))), None))


def test_a_span_is_whole_words_of_the_folded_text_and_neighbours_join():
    row = row_of("≤1½ or 2.*5* *µg*, *not* 4 *5*")
    text = cea608.fold(row.text)
    assert [text[start:stop] for start, stop in changed_spans(row, cea608.fold)] == ["2.5 mcg, not", "5"]


@pytest.mark.parametrize("look", [Look(), Look(shade=True), Look(preset="phone")])
@pytest.mark.parametrize("starred", [*PLACES, "Łukasz, ≤1½ or else take *25 µg* of the other one"])
def test_the_picture_inverts_the_changed_words_and_moves_nothing(look, starred):
    row = row_of(starred)
    marked, plain = (
        np.asarray(Painter(look, (1280, 720)).band((each,)).image)[..., 0].astype(int)
        for each in (row, Row(0, row.text))
    )
    ys, xs = np.nonzero(marked != plain)
    box = np.s_[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
    assert abs(marked[box] + plain[box] - 255).max() <= 1
    assert marked[box][:, [0, -1]].min() > 200  # no edge cuts a letter
    width = look.layout().width
    inked = np.ptp(np.flatnonzero(plain.any(axis=0)))
    assert np.ptp(xs) / inked == pytest.approx(width(starred.split("*")[1]) / width(row.text), rel=0.2)


@pytest.mark.parametrize("decode", [by_ffmpeg, by_ttconv])
@pytest.mark.parametrize("starred", PLACES)
def test_other_decoders_show_the_changed_words_in_italics(decode, starred):
    file, row = io.StringIO(), row_of(starred)
    write_scc([(0, CaptionFrame((row,)))], file)
    srt = decode(file.getvalue()).replace("\\h", " ")
    assert cues_in(srt)[-1][0].split() == row.text.split()
    italics = [re.sub("<.*?>", "", each).strip() for each in re.findall("<i>(.*?)</i>", srt)]
    assert italics == [starred.split("*")[1]]
    assert "<u>" not in srt


@pytest.mark.parametrize("shade", [True, False])
def test_a_growing_row_keeps_its_words_and_styles_in_cea608(shade):
    chance, window = random.Random(0), cea608.RollUpWindow(3)
    for _ in range(150):
        roll_up, screen, words = EncoderSettings(port="port", shade=shade).roll_up(), Screen(), []
        while True:
            words.append(chance.choice(["{}", "*{}*"]).format(chance.choice(["a", "2.5 mg", "1½ g", "Über"])))
            if cea608.layout(3).width((row := row_of(" ".join(words))).text) > 1:
                break
            for step in steps(roll_up, row):
                for pair in cea608.doubled(window.pairs(step)):
                    screen.take(*pair)
            assert " ".join(screen.rows).split() == cea608.fold(row.text).split()
            assert not any(line[-1].isdigit() for line in screen.rows)
            styles = [
                style for cell, style in zip(screen.rows[-1], screen.styles, strict=True) if cell != " "
            ]
            expected = [
                ("aqua", "italic") if "*" in word else ("white", False)
                for word in words
                for _ in re.sub("[* ]", "", cea608.fold(word.strip("*")))
            ]
            assert styles == expected[-len(styles) :]


@pytest.mark.parametrize("protocol", ["eeg", "evertz"])
@pytest.mark.parametrize(
    ("starred", "shown"),
    [
        ("Take *2.5 mg*.", ["Take [ 2.5 mg ]."]),
        ("*Do not* take 5 *µg*", ["[ Do not ] take 5 [ mcg ]"]),
        ("And in the morning take *250* mg", ["And in the morning take", "[ 250 ] mg"]),
        ("*And in the morning take 2,500 mg*", ["[ And in the morning take ]", "[ 2,500 mg ]"]),
        (f"*{'x' * 32}*", ["x" * 32]),
    ],
)
def test_realtime_text_brackets_the_changed_words(protocol, starred, shown):
    roll_up = EncoderSettings(port="port", protocol=protocol).roll_up()
    assert [step.text for step in steps(roll_up, row_of(starred))[1:]] == shown


def test_a_bracketed_span_that_grows_is_drawn_again():
    roll_up = EncoderSettings(port="port", protocol="evertz").roll_up()
    steps(roll_up, row_of("Take *40*"))
    sent = [step[:2] for step in steps(roll_up, row_of("Take *40* *mg*"))]
    assert sent == [(Move.ERASE, ""), (Move.FIRST_ROW, "Take [ 40 mg ]")]
    assert [step[:2] for step in steps(roll_up, row_of("Take *40* *mg*."))] == [(Move.SAME_ROW, ".")]


@pytest.mark.parametrize("starred", PLACES)
def test_the_terminal_room_inverts_the_changed_words(starred, monkeypatch):
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=True, color_system="standard", width=100)
    monkeypatch.setattr("rich._console", console)
    room = TerminalRoomSettings().open(print)
    room.update(View(CaptionFrame((row_of(starred),))))
    room.close()
    assert set(re.findall(r"\x1b\[1;7[;\d]*m(.*?)\x1b", screen.getvalue())) == {starred.split("*")[1]}
