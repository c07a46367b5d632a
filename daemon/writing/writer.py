"""Spoken words in, the patient's text out: numbers, capitals and sentence marks."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod

from daemon.confidence.verdict import MOST_RIVALS, Verdict
from daemon.events import MARKS, SENTENCE_ENDS, Word
from daemon.writing.boundary import Boundary
from daemon.writing.rivals import rival_texts
from daemon.writing.sentences import Sentences
from daemon.writing.written_form import Written, continues_number, is_number_word, next_written

NUMBER_WAIT_S = 1.5  # "twenty" may yet become "twenty five", even after a pause
LONGEST_WAIT_S = 3.0
MOST_HELD = 14  # more words than a dose or a telephone number has: the doctor is counting aloud
REMEMBERED = 12


@dataclass(frozen=True)
class Spoken:
    text: str
    start: float
    end: float
    verdict: Verdict = field(default_factory=Verdict)
    boundary: Boundary = field(default_factory=Boundary)  # before it


class Writer:
    """`casing` gives the words that have capitals of their own."""

    def __init__(self, sentences: Sentences, casing: Mapping[str, str]) -> None:
        self._sentences, self.casing = sentences, casing
        self._held: list[Spoken] = []  # until later words settle how they are written
        self._behind_last_text: list[Spoken] = []
        self._shown: deque[str] = deque(maxlen=REMEMBERED)
        self._corrects: str | None = None
        self._last_end = 0.0

    def is_waiting(self, now: float) -> bool:
        """Whether a word or a sentence's mark is soon to be shown."""
        return bool(self._held) or (not self._starts_sentence and now - self._last_end < LONGEST_WAIT_S)

    def add(self, word: Spoken, coming: Sequence[str], now: float) -> list[Word]:
        """`coming` is the best guess so far at the words after it."""
        words = []
        if not continues_number([each.text for each in self._held], word.text):
            words = self._marked(self._sentences.mark_before([word.text, *coming], word.boundary), now)
        self._sentences.add(word.text)
        self._held.append(word)
        self._last_end = word.end
        return words + self.release(coming, now)

    def correct(self, word: Spoken, coming: Sequence[str], now: float) -> list[Word]:
        """Put `word` in place of the last one. If that has been shown, its whole text is shown anew."""
        self._sentences.correct(word.text)
        if not self._held:
            if self._shown[-1] in MARKS:
                self._shown.pop()
            self._held, self._corrects = self._behind_last_text, self._shown.pop()
        self._held[-1], self._last_end = word, word.end
        return self.release(coming, now)

    def release(self, coming: Sequence[str], now: float, *, is_last: bool = False) -> list[Word]:
        words = []
        while self._held and (written := self._next_written(coming, is_last)):
            self._behind_last_text, self._held = self._held[: written.length], self._held[written.length :]
            words.append(self._show(self._word(written.text, self._behind_last_text, now)))
        return words

    def wait(self, now: float, boundary: Boundary, *, is_paused: bool, is_answered: bool) -> list[Word]:
        """No word is on its way, and `boundary` follows the last. Unless `is_paused`, sound may yet give one."""
        silence_s = now - self._last_end
        is_overdue, holds_number = silence_s >= LONGEST_WAIT_S, self._holds_number
        if not is_overdue and (not is_paused or (holds_number and silence_s < NUMBER_WAIT_S)):
            return []
        if mark := self._sentences.mark_in_silence(boundary, is_answered=is_answered):
            return self._marked(mark, now)
        return self.release([], now, is_last=is_overdue or not holds_number)

    def close(self, now: float, boundary: Boundary) -> list[Word]:
        return self._marked(self._sentences.close(boundary), now)

    def break_off(self, now: float) -> list[Word]:
        """Speech is cut here. A stop would make it look whole, and "twenty" may be half of a dose."""
        if self._holds_number:
            self._held = []
        words = self.release([], now, is_last=True)
        if mark := self._sentences.close(Boundary()):
            self._shown.append(mark)
        return words

    @property
    def _holds_number(self) -> bool:
        return any(is_number_word(word.text) for word in self._held)

    @property
    def _starts_sentence(self) -> bool:
        return not self._shown or self._shown[-1] in SENTENCE_ENDS

    def _next_written(self, coming: Sequence[str], is_last: bool) -> Written | None:
        """A guess at the next word is enough to let "a" or "I" go, but never a number."""
        held, shown = [word.text for word in self._held], list(self._shown)
        if written := next_written(shown, held, is_last=is_last):
            return written
        if len(held) > MOST_HELD:
            return Written(" ".join(held), len(held))
        written = None if self._holds_number else next_written(shown, [*held, *coming], is_last=False)
        return written if written and written.length == 1 else None

    def _word(self, written: str, spoken: Sequence[Spoken], now: float) -> Word:
        text, verdicts = self._cased([written]), [each.verdict for each in spoken]
        others = map(self._cased, rival_texts(self._shown, [each.text for each in spoken], verdicts))
        return Word(
            text,
            spoken[0].start,
            spoken[-1].end,
            shown=now,
            confidence=prod(each.confidence for each in verdicts),
            stake=next((each.stake for each in verdicts if each.stake), None),
            doubtful=any(each.is_doubtful for each in verdicts),
            rivals=tuple(other for other in dict.fromkeys(others) if other != text)[:MOST_RIVALS],
        )

    def _cased(self, parts: Sequence[str]) -> str:
        text = " ".join(self.casing.get(part, part) for part in parts)
        is_plain = text.split()[0].islower()  # unlike eGFR
        return text[0].upper() + text[1:] if self._starts_sentence and is_plain else text

    def _marked(self, mark: str | None, now: float) -> list[Word]:
        if mark is None:
            return []
        word = Word(mark, self._last_end, self._last_end, now, self._sentences.confidence)
        return [*self.release([], now, is_last=True), self._show(word)]

    def _show(self, word: Word) -> Word:
        self._shown.append(word.text)
        corrects, self._corrects = self._corrects, None
        return replace(word, corrects=corrects)
