from daemon.events import RecordEnd, Word
from tools.commands.showing import show


def test_a_correction_cannot_be_read_as_a_second_number(capsys):
    show([Word("six", 0, 1, 2), Word("sixty", 0, 1, 3, corrects="six"), Word("units", 1, 2, 3), RecordEnd(4)])
    assert capsys.readouterr().out == "six [correction: sixty] units\n"
