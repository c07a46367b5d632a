import io

from daemon.events import RecordEnd, Word
from hw.terminal import Terminal
from tools.commands.showing import show


def test_a_correction_cannot_be_read_as_a_second_number():
    words = [Word("six", 0, 1, 2), Word("sixty", 0, 1, 3, corrects="six"), Word("units", 1, 2, 3)]
    show([*words, RecordEnd(4)], Terminal(screen := io.StringIO()))
    assert screen.getvalue() == "six [correction: sixty] units\n"
