"""Turns stable spoken words into written events. It holds words back until the rules can settle them."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod

from daemon.asr.confidence.critical_words import MOST_RIVALS
from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.decoder.boundaries import Boundary
from daemon.asr.itn.marks import is_number_unfinished, is_often_paused, keeps_mark, may_lose_mark, needs_comma
from daemon.asr.itn.punctuator import Punctuator
from daemon.asr.itn.rule_context import Break, Glossary, Speech, Written
from daemon.asr.itn.runs import is_inside_number, is_number_word
from daemon.asr.itn.spelling import SPELT
from daemon.asr.itn.written_form import differ_tenfold, next_written, rival_texts
from daemon.protocol.events import COMMA, MARKS, SENTENCE_ENDS, Stake, Word
from daemon.text.numbers import NUMERAL

NUMBER_WAIT_S = 1.5  # "twenty" may yet become "twenty five", even after a pause
LONGEST_WAIT_S = 3.0
MOST_HELD = 18  # more words than a telephone number or a spelt name has: the doctor is counting aloud
REMEMBERED = 16
SURE_LETTER = 0.6  # the confidence that each letter of a spelt word needs


@dataclass(frozen=True)
class SpokenWord:
    text: str
    start: float
    end: float
    confidence: WordConfidence = field(default_factory=WordConfidence)
    boundary: Boundary = field(default_factory=Boundary)  # the boundary before the word


@dataclass(frozen=True)
class _Mark:
    text: str
    confidence: float | None = None


@dataclass(frozen=True)
class _Held:
    word: SpokenWord
    mark: _Mark | None  # the mark proposed before the word

    @property
    def break_before(self) -> Break:
        return Break(self.word.boundary.silence_s, self.mark.text if self.mark else None)


@dataclass(frozen=True)
class _Shown:
    text: str
    source: Sequence[_Held] = ()  # empty for a mark


class Writer:
    """`casing` gives the text of each word or phrase that has a written form of its own."""

    def __init__(self, punctuator: Punctuator, casing: Mapping[str, str]) -> None:
        self._punctuator, self._glossary = punctuator, Glossary(casing)
        self._held: list[_Held] = []  # until later words settle how they are written
        self._shown: deque[_Shown] = deque(maxlen=REMEMBERED)
        self._waiting_mark: _Mark | None = None  # proposed in silence, but the next word may undo it
        self._corrects: str | None = None
        self._last_end = self._shown_end = 0.0

    @property
    def casing(self) -> Mapping[str, str]:
        return self._glossary.texts

    @casing.setter
    def casing(self, casing: Mapping[str, str]) -> None:
        self._glossary = Glossary(casing)

    def is_waiting(self, now: float) -> bool:
        """Whether a word or a sentence's mark is soon to be shown."""
        return bool(self._held) or (not self._starts_sentence and now - self._last_end < LONGEST_WAIT_S)

    def add(self, word: SpokenWord, coming: Sequence[str], now: float) -> list[Word]:
        """Adds a stable word. `coming` is the unstable hypothesis of the words after it."""
        mark = self._proposed(self._punctuator.mark_before([word.text, *coming], word.boundary))
        held = _Held(word, mark)
        self._held.append(held)
        self._waiting_mark, self._last_end = None, word.end
        words = self.release(coming, now)
        if (kept := self._mark_kept_before(held)) != held.break_before.mark:
            self._punctuator.overrule(kept)
        self._punctuator.add(word.text)
        return words

    def correct(self, word: SpokenWord, coming: Sequence[str], now: float) -> list[Word]:
        """Put `word` in place of the last one. If that has been shown, its whole text is shown anew."""
        self._punctuator.correct(word.text)
        if not self._held:
            while self._last_text in MARKS:
                self._shown.pop()
            last = self._shown.pop()
            self._held, self._corrects = list(last.source), last.text
        self._held[-1] = replace(self._held[-1], word=word)
        self._waiting_mark, self._last_end = None, word.end
        return self.release(coming, now)

    def release(self, coming: Sequence[str], now: float, *, is_last: bool = False) -> list[Word]:
        words: list[Word] = []
        while self._held:
            is_cut = is_last or len(self._held) > MOST_HELD
            speech, mark = self._speech(coming, is_last=is_cut), self._held[0].mark
            if not may_lose_mark(speech):
                words += self._show_mark(mark, now)
            alone = self._next_written(coming, is_cut)
            written = alone and self._rest_of_shown_number(alone, is_cut)
            if written is None:
                break
            if written is alone and keeps_mark(speech, written.text):
                words += self._show_mark(mark, now)
            words += self._show(written, now)
        return words

    def is_due(self, now: float, *, is_paused: bool) -> bool:
        """Whether the silence since the last word calls for `end_in_silence`."""
        silence_s = now - self._last_end
        return silence_s >= LONGEST_WAIT_S or (
            is_paused and (silence_s >= NUMBER_WAIT_S or not self._may_go_on)
        )

    def end_in_silence(self, now: float, boundary: Boundary, *, is_answered: bool) -> list[Word]:
        """Shows what a silence settles: held words, and the sentence's mark. `boundary` follows the last."""
        is_overdue, may_go_on = now - self._last_end >= LONGEST_WAIT_S, self._may_go_on
        mark = self._proposed(self._punctuator.mark_in_silence(boundary, is_answered=is_answered))
        is_stop = mark is not None and mark.text in SENTENCE_ENDS
        words = self.release([], now, is_last=is_stop or is_overdue or not may_go_on)
        if self._cuts_number(mark):
            self._punctuator.overrule(None)
            return words
        may_take_unit = mark is not None and mark.text == "." and NUMERAL.fullmatch(self._last_text)
        if is_stop and (is_overdue or is_answered or not may_take_unit):
            self._waiting_mark = None
            return words + self._show_mark(mark, now)
        self._waiting_mark = mark
        return words

    def close(self, now: float, boundary: Boundary) -> list[Word]:
        mark, self._waiting_mark = self._proposed(self._punctuator.close(boundary)), None
        return self.release([], now, is_last=True) + self._show_mark(mark, now)

    def break_off(self, now: float) -> list[Word]:
        """Flushes at a gap in the audio, with no stop and no held number: "twenty" may be half a dose."""
        if self._holds_number:
            self._held = []
        words = self.release([], now, is_last=True)
        self.close(now, Boundary())
        return words

    @property
    def _holds_number(self) -> bool:
        return any(is_number_word(each.word.text) for each in self._held)

    @property
    def _may_go_on(self) -> bool:
        """Whether what is held is often said with pauses in it."""
        return self._holds_number or (bool(self._held) and is_often_paused(self._speech()))

    @property
    def _last_text(self) -> str:
        return self._shown[-1].text if self._shown else ""

    @property
    def _starts_sentence(self) -> bool:
        return self._last_text in ("", *SENTENCE_ENDS)

    def _cuts_number(self, mark: _Mark | None) -> bool:
        return mark is not None and mark.text == "." and is_number_unfinished(self._speech())

    def _proposed(self, mark: str | None) -> _Mark | None:
        return _Mark(mark, self._punctuator.confidence) if mark else self._waiting_mark

    def _mark_kept_before(self, newest: _Held) -> str | None:
        """The mark that stands before the newest word, or would if no more words came."""
        if len(self._held) > 1:
            written = newest.mark and next_written(self._speech(is_last=True))
            return newest.break_before.mark if written and written.length < len(self._held) else None
        if not self._held and len(self._shown[-1].source) != 1:
            return None
        before = list(self._shown) if self._held else list(self._shown)[:-1]
        return before[-1].text if before and before[-1].text in MARKS else None

    def _speech(self, coming: Sequence[str] = (), *, is_last: bool = False, reopened: int = 0) -> Speech:
        """The last `reopened` of the shown texts are spoken words again."""
        shown = list(self._shown)
        kept = len(shown) - reopened
        held = [*(word for each in shown[kept:] for word in each.source), *self._held]
        return Speech(
            [each.text for each in shown[:kept]],
            [each.word.text for each in held],
            is_last,
            [each.break_before for each in held],
            coming,
            self._glossary,
        )

    def _rest_of_shown_number(self, written: Written, is_last: bool) -> Written | None:
        """`written`, or a doubtful text if the held words end a number that a long pause let out.

        None until that is known.
        """
        source: list[_Held] = []
        reopened = 0
        for each in reversed(self._shown):
            source, reopened = [*each.source, *source], reopened + 1
            if each.text.lower() not in (COMMA, ".", "and", "a"):
                break
        ends = (*self._shown[-reopened].source[-1:], self._held[0]) if source else ()
        if len(ends) < 2 or not all(is_inside_number(each.word.text) for each in ends):
            return written
        whole = next_written(self._speech(is_last=is_last, reopened=reopened))
        if whole is None:
            return None
        length = whole.length - len(source)
        if length <= 0:
            return written
        rest = written if written.length >= length else self._speech().unchanged(length)
        rivals = whole.rivals if whole.rivals and not whole.is_joined else (whole.text,)
        return replace(rest, doubt=Stake.NUMBER, rivals=rivals)

    def _next_written(self, coming: Sequence[str], is_last: bool) -> Written | None:
        """The next text. An unstable next word is enough to release "a" or "I", but never a number."""
        speech = self._speech(coming, is_last=is_last)
        if (written := next_written(speech)) or self._holds_number:
            return written
        if self._glossary.begins([*speech.words, *coming[:1]]):
            return None  # the rest of a term may be only half heard
        written = next_written(replace(speech, words=[*speech.words, *coming], coming=()))
        return written if written and written.length == 1 and not written.is_aside else None

    def _show(self, written: Written, now: float) -> list[Word]:
        words = self._show_mark(_Mark(COMMA), now) if needs_comma(self._speech(), written) else []
        word = self._word(written, now)
        self._shown.append(_Shown(word.text, self._held[: written.length]))
        self._held, self._corrects, self._shown_end = self._held[written.length :], None, word.end
        if written.is_aside and self._held:
            self._held[0] = replace(self._held[0], mark=_Mark(COMMA))
        return [*words, word]

    def _show_mark(self, mark: _Mark | None, now: float) -> list[Word]:
        """Shows the mark, unless one is there already or it would cut a number."""
        if mark is None or self._starts_sentence or self._last_text == mark.text:
            return []
        if self._cuts_number(mark):
            return []
        self._shown.append(_Shown(mark.text))
        return [Word(mark.text, self._shown_end, self._shown_end, now, mark.confidence)]

    def _word(self, written: Written, now: float) -> Word:
        spoken = [each.word for each in self._held[: written.length]]
        text, confidences = self._cased([written.text]), [each.confidence for each in spoken]
        misheard = [self._cased(parts) for parts in rival_texts(self._speech(), confidences)]
        tenfold = [other for other in misheard if differ_tenfold(text, other)]
        others = [*written.rivals, *tenfold, *misheard]
        is_misspelt = SPELT.fullmatch(text) and min(each.confidence for each in confidences) < SURE_LETTER
        doubt = written.doubt or (Stake.NUMBER if tenfold else Stake.DRUG if is_misspelt else None)
        return Word(
            text,
            spoken[0].start,
            spoken[-1].end,
            shown=now,
            confidence=prod(each.confidence for each in confidences),
            corrects=self._corrects,
            stake=doubt or next((each.stake for each in confidences if each.stake), None),
            doubtful=doubt is not None or any(each.is_doubtful for each in confidences),
            rivals=tuple(other for other in dict.fromkeys(others) if other != text)[:MOST_RIVALS],
            replaces=written.replaces,
        )

    def _cased(self, parts: Sequence[str]) -> str:
        text = " ".join(self.casing.get(part, part) for part in parts)
        first = text.split()[0].rstrip(COMMA)
        is_plain = first.islower() and first[0].isalpha() and "." not in first  # unlike eGFR or heart.org
        return text[0].upper() + text[1:] if self._starts_sentence and is_plain else text
