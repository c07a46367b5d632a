"""What the visit log holds: words and utterances. They are immutable, so any thread may keep one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from daemon.protocol.commands import Refusal, RefusedEditError
from daemon.protocol.events import MARKS, SENTENCE_ENDS, Gap, Speaker, Stake, Unclear, Word
from daemon.protocol.ids import UtteranceId, WordId
from daemon.text.doses import belong_together
from daemon.text.phrases import note_of, phrase_of, phrases_of, with_marks_joined

NO_BREAK = "\xa0"
MOST_RIVALS = 8
LONGEST_UTTERANCE = 100  # words with no full stop

BRACKETS = str.maketrans("[［⁅⟦【〔]］⁆⟧】〕", "(((((())))))")  # noqa: RUF001 - square brackets mark notes
# The rules for doses and negations read only ASCII: these are full-width forms, apostrophes and fractions.
ASCII_FORMS: dict[int, int | str] = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys((0x2018, 0x2019, 0x02BC), "'"),
    **{ord(each): " " + unicodedata.normalize("NFKC", each).replace("\u2044", "/") for each in "¼½¾⅓⅔⅛"},
}
RAISED_POINT = re.compile(r"(?<=\d)·(?=\d)")


@dataclass(frozen=True)
class LogWord:
    """A word, a number with its unit, a punctuation mark, or a note such as [unclear]."""

    id: WordId
    original: Word | Gap | Unclear  # as last recognised or first typed, timed by the monotonic clock
    edits: tuple[str, ...] = ()  # the doctor's texts, the latest last; "" deletes the word

    @property
    def start(self) -> float:
        return self.original.shown if isinstance(self.original, Gap) else self.original.start

    @property
    def original_text(self) -> str:
        return self.original.text if isinstance(self.original, Word) else note_of(self.original)

    @property
    def text(self) -> str:
        return self.edits[-1] if self.edits else self.original_text

    @cached_property
    def current(self) -> Word | Gap | Unclear:
        """The original with its edits made. Each earlier text becomes a rival, so one tap undoes a slip."""
        if not self.edits:
            return self.original
        word = self.original
        if not isinstance(word, Word):
            word = Word("", self.start, self.start, word.shown)
        texts = dict.fromkeys((*reversed(self.edits), word.text, *word.rivals))
        rivals = tuple(each for each in texts if each and each != self.text)[:MOST_RIVALS]
        edited = replace(word, text=self.text, rivals=rivals, confidence=None, doubtful=False)
        # A correction stays marked as one unless it is deleted, or it would read as a second dose.
        return edited if all(self.edits) else replace(edited, replaces=None, corrects=None)

    def edited(self, text: str) -> "LogWord":
        return replace(self, edits=(*self.edits, text))

    @property
    def is_correction(self) -> bool:
        """Whether the patient reads it as "[correction: ...]"."""
        return isinstance(self.current, Word) and bool(self.current.replaces or self.current.corrects)

    @property
    def written(self) -> str:
        """The text as the patient reads it, but with no mark of doubt."""
        return phrase_of(self.current).text if isinstance(self.current, Word) else self.text

    @property
    def is_doubtful(self) -> bool:
        return isinstance(self.current, Word) and self.current.doubtful

    @property
    def stake(self) -> Stake | None:
        return self.current.stake if isinstance(self.current, Word) else None


class BlockState(StrEnum):
    SHOWN = "shown"
    HELD = "held"
    WITHDRAWN = "withdrawn"  # the patient was told to ignore it, or never saw it


class Block(NamedTuple):
    """The words of an utterance that share one state."""

    utterance: UtteranceId
    words: tuple[LogWord, ...]
    state: BlockState


@dataclass(frozen=True)
class Utterance:
    """A spoken sentence, or a typed line."""

    id: UtteranceId
    speaker: Speaker = Speaker.DOCTOR
    words: tuple[LogWord, ...] = ()
    shown: int = 0  # how many words the patient has; the rest are held
    approved: int = 0  # how many the doctor has sent
    last_shown: tuple[LogWord, ...] = ()  # the words as the patient last had them, though they may be erased
    held_since: float = 0.0
    edited_in: int = 0  # the log's last version in which it changed, other than by growing or being sent
    is_open: bool = False  # still being spoken
    is_typed: bool = False
    is_withdrawn: bool = False
    is_joined: bool = False  # to the next utterance, which now has its words
    is_left_over: bool = False  # held when silence ended an earlier visit

    @property
    def is_held(self) -> bool:
        return self.shown < len(self.words) and not (self.is_withdrawn or self.is_joined)

    @property
    def has_shown_words(self) -> bool:
        return not is_empty(each for each in self.words[: self.shown] if isinstance(each.current, Word))

    @property
    def is_risky(self) -> bool:
        """Whether the utterance has a number or a drug, and a doubtful word that the doctor has not sent."""
        has_doubt = any(each.is_doubtful for each in self.words[self.approved :])
        return has_doubt and any(each.stake in (Stake.NUMBER, Stake.DRUG) for each in self.words)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """The utterance as one block, or as two if only its start has been sent."""
        parts = [(self.words[: self.shown], BlockState.SHOWN), (self.words[self.shown :], BlockState.HELD)]
        parts = [(self.words, BlockState.WITHDRAWN)] if self.is_withdrawn else parts
        return tuple(Block(self.id, words, state) for words, state in parts if words and not self.is_joined)

    @cached_property
    def caption(self) -> str:
        return "" if self.is_withdrawn or self.is_joined else caption_of(self.words)

    def with_word(self, at: int, word: LogWord) -> "Utterance":
        return replace(self, words=(*self.words[:at], word, *self.words[at + 1 :]))


def extended(utterance: Utterance, word: LogWord) -> Utterance:
    words = (*utterance.words, word)
    return replace(
        utterance, words=words, is_open=word.text not in SENTENCE_ENDS and len(words) < LONGEST_UTTERANCE
    )


def joined(parts: Sequence[Utterance]) -> Utterance:
    """The last part, with the words of them all. What the patient has must be a start of the whole."""
    *earlier, last = parts
    is_shown = any(each.shown for each in parts)
    if any(
        (each.is_typed, each.is_left_over) != (last.is_typed, last.is_left_over)
        or (is_shown and each.is_held)
        for each in earlier
    ):
        raise RefusedEditError(Refusal.CANNOT_JOIN)
    return replace(
        last,
        words=tuple(word for each in parts for word in each.words),
        last_shown=tuple(word for each in parts for word in each.last_shown),
        shown=sum(each.shown for each in parts),
        approved=sum(each.shown for each in earlier) + last.approved,
    )


def is_empty(words: Iterable[LogWord]) -> bool:
    return all(each.text in ("", *MARKS) for each in words)


def phrase_spans(words: Sequence[LogWord]) -> list[range]:
    """The places of the words that have text, with each number and its unit together."""
    spans: list[range] = []
    for at, word in enumerate(words):
        if word.text and spans and belong_together(text_of(words, spans[-1]), word.text):
            spans[-1] = range(spans[-1].start, at + 1)
        elif word.text:
            spans.append(range(at, at + 1))
    return spans


def text_of(words: Sequence[LogWord], span: range) -> str:
    return " ".join(filter(None, (words[at].text for at in span)))


def for_captions(words: Iterable[LogWord]) -> list[Word | Gap | Unclear]:
    """The words as they now stand, less those that were deleted."""
    return [word.current for word in words if word.text]


def caption_of(words: Iterable[LogWord]) -> str:
    """The words as one text, in which only a plain space may break a row."""
    phrases = with_marks_joined(phrases_of(for_captions(words)))
    return " ".join(phrase.written.replace(" ", NO_BREAK) for phrase in phrases)


def plain(typed: str) -> str:
    """Makes typed text one visible line, which cannot steer a screen or pass for a note in brackets."""
    letters = "".join(map(_visible, unicodedata.normalize("NFC", typed))).translate(BRACKETS)
    return " ".join(RAISED_POINT.sub(".", letters.translate(ASCII_FORMS)).split())


def _visible(letter: str) -> str:
    category = unicodedata.category(letter)
    return "" if category == "Cf" else " " if category.startswith("C") else letter


def changed_words(
    before: Sequence[LogWord], after: Sequence[LogWord], *, may_have_grown: bool = False
) -> frozenset[WordId]:
    """The words of `after` to point out to a reader of `before`: for a deletion, its neighbours."""
    old, new = [each.text for each in before if each.text], [each for each in after if each.text]
    texts, changed = [each.text for each in new], set()
    if may_have_grown and texts[: len(old)] == old[: len(texts)]:
        return frozenset()
    for kind, first, _, start, stop in SequenceMatcher(None, old, texts, autojunk=False).get_opcodes():
        if kind != "equal" and not (may_have_grown and first == len(old)):
            neighbours = [each for each in new[:start] if each.text not in MARKS][-1:] + new[stop : stop + 1]
            changed |= {each.id for each in (neighbours if is_empty(new[start:stop]) else new[start:stop])}
    return frozenset(changed)
