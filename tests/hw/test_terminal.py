import io

from hw.terminal import Terminal


def test_lines_break_between_words_and_notes_stand_alone(monkeypatch):
    monkeypatch.setenv("COLUMNS", "16")
    screen = io.StringIO()
    terminal = Terminal(screen)
    for word in "take two tablets twice a day".split():
        terminal.add_word(word)
    terminal.add_note("lost")
    terminal.end_line()
    assert screen.getvalue() == "take two\ntablets twice a\nday\n[lost]\n"
