"""What must hold whatever is said, with any pauses and any proposed marks."""

import random
import re
from dataclasses import replace
from itertools import pairwise

import pytest

from daemon.asr.itn.rule_context import Break, Speech
from daemon.asr.itn.written_form import next_written
from daemon.protocol.events import MARKS
from tests.support.speaking import events_of
from tests.unit.itn.test_written_form import NUMBER_WORDS, UNSAFE
from tools.cli.analysis.spellings import OTHER_WORDS
from tools.lab.measure.typed_speech import WORD_S

WORDS = [
    *NUMBER_WORDS * 3,
    *OTHER_WORDS,
    *"sorry no mean spelled er phq double slash janumet clonidine insulin if is stage birth vision".split(),
]
BREAKS = [
    Break(silence_s, mark) for silence_s in (0, 0, 0, 0.15, 0.4, 2, 5) for mark in (None, None, ",", ".")
]


def utterances(seed, words=WORDS, count=300):
    rng = random.Random(seed)
    for _ in range(count):
        length = rng.randint(1, 10)
        yield rng.choices(words, k=length), rng.choices(BREAKS, k=length)


def script(words, breaks):
    rest = (
        f"{gap.mark or ''} ({gap.silence_s} s) {word}"
        for word, gap in zip(words[1:], breaks[1:], strict=True)
    )
    return words[0] + "".join(rest)


@pytest.mark.parametrize("seed", range(3))
def test_a_result_from_the_first_words_holds_for_them_all(seed):
    for words, breaks in utterances(seed, count=600):
        whole = Speech(["take", words[0]], words[1:] or words, True, breaks[1:])
        for n in range(1, len(whole.words) + 1):
            early = next_written(
                replace(whole, words=whole.words[:n], breaks=whole.breaks[:n], is_last=False)
            )
            assert early in (None, next_written(whole)), script(words, breaks)


@pytest.mark.parametrize("seed", range(3))
def test_no_word_is_lost_and_no_numeral_is_unsafe(seed):
    for words, breaks in utterances(seed):
        speech = script(words, breaks)
        events = events_of(speech)
        text = " ".join(event.text for event in events)
        assert not UNSAFE.search(text), speech
        assert not re.search(r"\d \. \d|[,.] ,", text), speech
        assert len(re.findall(r"\bno\b", text.lower())) == words.count("no") or "spelled" in words, speech
        starts = [sum(each.silence_s + WORD_S for each in breaks[1 : n + 1]) for n in range(len(words))]
        spans = [(event.start, event.end) for event in events if event.text not in MARKS]
        assert all(sum(a < start + WORD_S / 2 < b for a, b in spans) == 1 for start in starts), speech


@pytest.mark.parametrize("seed", range(3))
def test_tens_and_ones_are_never_joined_across_a_pause_unmarked(seed):
    checked = 0
    for words, breaks in utterances(seed, "sixty sixty four four units over take day times".split()):
        pairs = zip(pairwise(words), breaks[1:], strict=True)
        fluent = sum(not gap.is_pause for pair, gap in pairs if pair == ("sixty", "four"))
        certain = " ".join(event.text for event in events_of(script(words, breaks)) if not event.doubtful)
        assert len(re.findall("64|sixty four", certain.lower())) <= fluent, script(words, breaks)
        checked += "sixty four" in " ".join(words)
    assert checked > 30
