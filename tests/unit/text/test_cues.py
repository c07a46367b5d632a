import io
import subprocess
from itertools import pairwise

import pytest

from daemon.protocol.events import SegmentEnd, Word
from daemon.text.cues import cues_of, lines_of
from hw.text.subtitles import Cue, write_srt, write_vtt
from tests.support import said

SENTENCE = (
    "I am going to switch you from omeprazole to pantoprazole and you should take 2 tablets each morning"
)


def test_cues_follow_the_speech_and_never_overlap():
    events = [
        word for n, text in enumerate(f"Hi . {SENTENCE} .".split()) for word in said(text, 3599 + n / 4)
    ]
    cues = list(cues_of(events))
    assert [cue.text for cue in cues] == [
        "Hi.",
        "I am going to switch you from omeprazole\nto pantoprazole and you should take",
        "2 tablets each morning.",
    ]
    assert cues[0].start == 3599
    assert all(a.start < a.end <= b.start for a, b in pairwise(cues))


def test_text_has_a_line_a_turn_and_marks_a_correction():
    events = [*said("Any pain ?"), SegmentEnd(0), *said("You can"), Word("can't", 0, 0, 0, corrects="can")]
    assert lines_of(events) == ["Any pain?", "You can [correction: can't]"]


@pytest.mark.parametrize(
    ("write", "kind", "read"), [(write_srt, "srt", "a \u2039b\u203a & c"), (write_vtt, "webvtt", "a <b> & c")]
)
def test_ffmpeg_reads_the_times_and_takes_no_text_for_markup(write, kind, read):
    file = io.StringIO()
    write([Cue(3661.5, 3662.25, "a <b> & c")], file)
    command = f"ffmpeg -v error -f {kind} -i - -f ass -".split()
    last = subprocess.check_output(command, input=file.getvalue(), text=True).splitlines()[-1]
    assert last == f"Dialogue: 0,1:01:01.50,1:01:02.25,Default,,0,0,0,,{read}"
