"""The input (`Speech`) and the output (`Written`) of each inverse text normalisation rule.

A rule reads ahead as if the whole sentence were there. Asking for a word that has not come yet stops
it, so no result can depend on such a word, and a rule that asks for less decides sooner.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from daemon.protocol.events import COMMA, SENTENCE_ENDS, Stake
from models.punctuation.context import PAUSE_S

MARKED_PAUSE_S = 0.1  # this much silence is a pause, where a mark is proposed too


@dataclass(frozen=True)
class Break:
    """What lies between two spoken words."""

    silence_s: float = 0.0
    mark: str | None = None  # only proposed: a text that spans the break swallows it

    @property
    def is_pause(self) -> bool:
        return self.silence_s >= (MARKED_PAUSE_S if self.mark else PAUSE_S)

    @property
    def is_stop(self) -> bool:
        """Whether both the sound and the words end the sentence here."""
        return self.is_pause and self.mark in SENTENCE_ENDS


@dataclass(frozen=True)
class Written:
    text: str
    length: int  # how many spoken words it stands for
    doubt: Stake | None = None  # set if the text may mislead though every word was heard right
    rivals: tuple[str, ...] = ()  # other readings of the same words
    replaces: str | None = None  # the shown text that the doctor took back
    is_aside: bool = False  # it stands between commas
    is_joined: bool = False  # it is one number across a pause, and its rival is the parts


class Glossary:
    """Terms with a written form of their own. `texts` maps "dexcom g seven" to "Dexcom G7"."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self.texts = texts or {}
        phrases = [spoken.split() for spoken in self.texts if " " in spoken]
        self._beginnings = {" ".join(words[:n]) for words in phrases for n in range(1, len(words))}

    def begins(self, words: Sequence[str]) -> bool:
        """Whether the words are the start of a longer term."""
        return " ".join(words) in self._beginnings

    def matches(self, word_at: Callable[[int], str]) -> Iterator[tuple[str, int]]:
        """Each term that the words begin with, and its length, shortest first. No needless word is read."""
        spoken, length = word_at(0), 1
        while True:
            if spoken in self.texts:
                yield self.texts[spoken], length
            if spoken not in self._beginnings:
                return
            spoken, length = f"{spoken} {word_at(length)}", length + 1


class NotYetSpokenError(Exception):
    """A rule asked for a word that may still come."""


@dataclass(frozen=True)
class Speech:
    """The words that are not yet shown, and the text before them."""

    shown: Sequence[str]  # the last few texts, oldest first, with each mark as an item of its own
    words: Sequence[str]
    is_last: bool  # no word follows
    breaks: Sequence[Break] = ()  # before each word; speech is fluent where they run out
    coming: Sequence[str] = ()  # the decoder's unstable hypothesis of the next words
    glossary: Glossary = field(default_factory=Glossary)

    @cached_property
    def before(self) -> list[str]:
        """The shown words and sentence ends, in lower case."""
        return " ".join(self.shown).lower().replace(", ", " ").removesuffix(COMMA).split()

    @property
    def sentence(self) -> list[str]:
        """The shown words of the open sentence."""
        return list(takewhile(lambda word: word not in SENTENCE_ENDS, reversed(self.before)))[::-1]

    def word(self, index: int) -> str:
        """The word at `index`, or "" past the end. Raises NotYetSpokenError if it may still come."""
        if index < len(self.words):
            return self.words[index]
        if self.is_last:
            return ""
        raise NotYetSpokenError

    def peek(self, index: int) -> str:
        """The word at `index`, even if it is still unstable, or "". It never waits."""
        return "".join([*self.words, *self.coming][index : index + 1])

    def break_before(self, index: int) -> Break:
        return self.breaks[index] if self.word(index) and index < len(self.breaks) else Break()

    def pauses_before(self, index: int) -> bool:
        return self.break_before(index).is_pause

    def fluent_word(self, index: int) -> str:
        """The word at `index`, or "" if a pause comes before it."""
        return "" if self.pauses_before(index) else self.word(index)

    def span(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(self.word(index) for index in range(start, end))

    def says(self, start: int, phrase: str) -> bool:
        """Whether `phrase` is spoken at `start`. Reads no further than the first word that differs."""
        return all(self.word(index) == word for index, word in enumerate(phrase.split(), start))

    def unchanged(self, length: int) -> Written:
        return Written(" ".join(self.span(0, length)), length)

    def back(self, steps: int) -> str:
        """An item of `before`; 1 is the last. Empty if there is none."""
        return self.before[-steps] if steps <= len(self.before) else ""

    @property
    def previous(self) -> str:
        return self.back(1)

    @property
    def follows_comma(self) -> bool:
        return bool(self.shown) and self.shown[-1] == COMMA

    def has_mentioned(self, cues: frozenset[str], within: int = 0) -> bool:
        """Whether any of `cues` has been shown, in the last `within` words if that is given."""
        return not cues.isdisjoint(self.before[-within:])

    def after(self, length: int, *texts: str) -> "Speech":
        """What is left once `length` words have been shown as `texts`."""
        shown = [*self.shown, *texts]
        return replace(self, shown=shown, words=self.words[length:], breaks=self.breaks[length:])

    def with_break(self, index: int, new: Break) -> "Speech":
        breaks = [new if n == index else self.break_before(n) for n in range(len(self.words))]
        return replace(self, breaks=breaks)

    def to_sentence_end(self) -> "Speech":
        """The speech up to the next proposed stop, for a rule that must not read past one."""
        ends = (n for n, each in enumerate(self.breaks) if n and each.mark in SENTENCE_ENDS)
        end = next(ends, None)
        return self if end is None else replace(self, words=self.words[:end], is_last=True)
