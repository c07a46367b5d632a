import io

from daemon.protocol.events import SegmentEnd, Word
from hw.text.terminal import Terminal
from tools.cli.showing import show


def test_a_correction_cannot_be_read_as_a_second_number():
    words = [Word("six", 0, 1, 2), Word("sixty", 0, 1, 3, corrects="six"), Word("units", 1, 2, 3)]
    show([*words, SegmentEnd(4)], Terminal(screen := io.StringIO()))
    assert screen.getvalue() == "six [correction: sixty] units\n"
