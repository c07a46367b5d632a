"""Groups each speaker's words into turns. Times are seconds from the start of the recording."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import inf

from daemon.protocol.events import Speaker, Unclear, Word
from daemon.text.phrases import Phrase, phrases_of, with_marks_joined
from hw.text.folding import harmless
from hw.text.numerals import kept_apart

LONGEST_PAUSE_S = 2.5  # inside a sentence, before another speaker's words may come between
NEW_TURN_S = 10.0  # after such a silence, even the same speaker gets a new line and time


@dataclass(frozen=True)
class Turn:
    speaker: Speaker  # DOCTOR, PATIENT, or BOTH where one microphone cannot tell them apart
    start: float
    end: float
    text: str
    phrases: tuple[Phrase, ...] = ()  # the text in timed parts, where they are known

    @classmethod
    def of(cls, speaker: Speaker, phrases: Iterable[Phrase]) -> "Turn":
        parts = tuple(phrases)
        text = kept_apart(" ".join(each.written for each in parts))
        return cls(speaker, parts[0].start, parts[-1].end, text, parts)

    @property
    def label(self) -> str:
        return "Speaker" if self.speaker is Speaker.BOTH else self.speaker.capitalize()

    @property
    def line(self) -> str:
        """Like `[00:01:02] Doctor: Take 25 mg daily.`, with no line end."""
        return f"[{clock(self.start)}] {self.label}: {harmless(' '.join(self.text.split()))}"


def clock(seconds: float) -> str:
    whole = max(0, int(seconds))
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"


def turns_of(words: Mapping[Speaker, Iterable[Word | Unclear]]) -> list[Turn]:
    """Sentences stay whole and go in the order that they began, so overlapping speech can be read."""
    sentences = [Turn.of(speaker, each) for speaker, said in words.items() for each in _sentences(said)]
    runs: list[list[Turn]] = []
    for _, same_speaker in groupby(sorted(sentences, key=lambda each: each.start), lambda each: each.speaker):
        runs.append([])
        for sentence in same_speaker:
            if runs[-1] and sentence.start - runs[-1][-1].end >= _turn_pause_s(sentence.speaker):
                runs.append([])
            runs[-1].append(sentence)
    return [Turn.of(run[0].speaker, (phrase for each in run for phrase in each.phrases)) for run in runs]


def _turn_pause_s(speaker: Speaker) -> float:
    """Where voices cannot be told apart, each sentence gets a line, so that a person can label it."""
    return -inf if speaker is Speaker.BOTH else NEW_TURN_S


def _sentences(words: Iterable[Word | Unclear]) -> Iterator[list[Phrase]]:
    sentence: list[Phrase] = []
    for phrase in with_marks_joined(phrases_of(words)):
        if sentence and (sentence[-1].ends_sentence or phrase.start - sentence[-1].end > LONGEST_PAUSE_S):
            yield sentence
            sentence = []
        sentence.append(phrase)
    if sentence:
        yield sentence
