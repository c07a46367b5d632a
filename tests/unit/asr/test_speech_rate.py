import pytest

from daemon.asr.itn.writer import SpokenWord
from daemon.asr.speech_rate import words_a_minute


def steady(rate, count, start=0.0):
    return [SpokenWord("", start + n * 60 / rate, start + (n + 1) * 60 / rate) for n in range(count)]


@pytest.mark.parametrize("rate", [80, 143, 150, 217])
def test_steady_speech_gives_its_rate_and_not_a_multiple_of_thirty(rate):
    assert words_a_minute(steady(rate, 20)) == pytest.approx(rate)


def test_only_the_last_two_seconds_count():
    assert words_a_minute(steady(240, 40) + steady(120, 4, start=10)) == pytest.approx(120)


def test_the_patients_turn_is_not_slow_speech():
    assert words_a_minute(steady(240, 8) + steady(240, 4, start=60)) > 190


def test_a_word_or_two_give_no_rate():
    assert words_a_minute([]) is words_a_minute(steady(200, 2)) is None
