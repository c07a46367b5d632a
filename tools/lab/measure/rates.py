"""The speech rate that the light follows, against the same sum over the true words and their times."""

from bisect import bisect
from pathlib import Path

import numpy as np

from daemon.asr.speech_rate import MOST_WORDS, words_a_minute
from daemon.text.word_kinds import is_hesitation
from tools.lab.measure.yardstick import ReferenceWord, read_events, read_reference

MARKS = ".,?!"


def rate_errors(said: list[ReferenceWord], moments: list[tuple[float, float]]) -> list[float]:
    """Each moment is a time and the rate given for it. A true word counts once half of it is spoken."""
    spoken = [each for each in said if each.speaker == "doctor"]
    words = [each for each in spoken if not is_hesitation(each.text.lower().strip(MARKS))]
    middles = [(word.start + word.end) / 2 for word in words]
    truths = (words_a_minute(words[: bisect(middles, time)][-MOST_WORDS:]) for time, _ in moments)
    return [abs(rate - truth) for (_, rate), truth in zip(moments, truths, strict=True) if truth]


def rate_figures(wavs: list[Path], events_suffix: str) -> dict[str, float]:
    """The rate's error at each moment when it is reported, so that lateness counts as error."""
    errors = []
    for wav in wavs:
        events = read_events(wav.with_suffix(events_suffix), "rate")
        moments = [(event["shown"], event["words_a_minute"]) for event in events]
        errors += rate_errors(read_reference(wav), moments)
    return {f"rate_error_p{n}": round(float(np.percentile(errors, n)), 1) for n in (50, 90) if errors}
