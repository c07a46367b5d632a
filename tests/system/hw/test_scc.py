import io
import random
import re

import pytest
from ttconv.time_code import FPS_29_97, SmpteTimeCode

from hw.encoder import cea608
from hw.encoder.scc import timecode, write_scc
from hw.views import CaptionFrame, Row
from tests.support.decoders import by_ffmpeg, by_ttconv, cues_in
from tests.support.emulated_encoder import page_of


def scc_of(pages, rows=3):
    file = io.StringIO()
    write_scc(pages, file, rows)
    return file.getvalue()


def rows_in(srt):
    """Each once, at its longest, though cues repeat a row as it grows and rolls."""
    rows = {}
    for line in (row for cue in cues_in(srt) for row in cue):
        if label := re.match(r"r\d+", line):
            rows[label[0]] = max(rows.get(label[0], ""), line, key=len)
    return list(rows.values())


def hurried_speech(rows):
    """Faster than CEA-608 can carry, in every character that it has. Each row starts with its own label."""
    chance, texts, pages, top = random.Random(rows), [], [], 0
    words = "Take 2.5 mg µg 1½ ≤4 don't ♪♪ 38° [unclear] 50% a\\b".split() * 8
    words += [f"a{each}{each}" for each in sorted(cea608.SHOWABLE - set(" <>"))]
    for count, word in enumerate(chance.sample(words, len(words))):
        if len(texts) > top and cea608.layout(rows).width(f"{texts[-1]} {word}") <= 1:
            texts[-1] += f" {word}"
        else:
            texts.append(f"r{len(texts)} {word}")
        top = max(top, len(texts) - rows)
        pages.append((count * 0.05, page_of(*texts[top:], first=top)))
        if chance.random() < 0.03:
            top = len(texts)
            pages.append((count * 0.05, CaptionFrame()))
    return pages, texts


@pytest.mark.parametrize("decode", [by_ffmpeg, by_ttconv])
@pytest.mark.parametrize("rows", [2, 3, 4])
def test_other_decoders_read_every_word(decode, rows):
    pages, texts = hurried_speech(rows)
    assert rows_in(decode(scc_of(pages, rows))) == [cea608.fold(text) for text in texts]


def test_a_line_starts_only_when_the_last_one_has_been_sent():
    free, lines = 0, re.findall(r"(\S+)\t(.*)", scc_of(hurried_speech(3)[0]))
    assert len(lines) > 100
    for code, pairs in lines:
        start = SmpteTimeCode.parse(code, FPS_29_97).to_frames()
        assert start >= free
        free = start + len(pairs.split())


def test_timecodes_count_every_frame():
    for frame in [*range(1790, 1810), *range(17_970, 17_990), *range(0, 400_000, 599)]:
        assert timecode(frame) == str(SmpteTimeCode.from_frames(frame, FPS_29_97))


@pytest.mark.parametrize("decode", [by_ffmpeg, by_ttconv])
def test_a_caption_is_on_time_after_an_hour(decode):
    srt = decode(scc_of([(0, CaptionFrame()), (3600, CaptionFrame((Row(0, "Goodbye"),)))]))
    assert re.search(r"01:00:00,[01]\d\d --> 01:00:05,0\d\d\n.*Goodbye", srt)
