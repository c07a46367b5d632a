import io

from hw.text.terminal import Terminal


def test_lines_break_between_words_and_notes_stand_alone(monkeypatch):
    monkeypatch.setenv("COLUMNS", "17")
    screen = io.StringIO()
    terminal = Terminal(screen)
    for word in "take two tablets twice a day".split():
        terminal.add_word(word)
    terminal.add_note("lost")
    terminal.end_line()
    assert screen.getvalue() == "take two\ntablets twice a\nday\n[lost]\n"


def test_a_mark_clings_to_its_word_and_a_stop_never_starts_a_line():
    screen = io.StringIO()
    terminal = Terminal(screen)
    terminal.add_word("Pain")
    terminal.add_mark("?")
    terminal.end_line()
    terminal.add_mark(".")
    terminal.add_word("5 mg")
    assert screen.getvalue() == "Pain?\n5 mg"
