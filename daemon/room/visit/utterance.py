"""One sentence of the visit: its words as they now stand, and how many of them the patient has."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from daemon.protocol.events import MARKS, Gap, Stake, Unclear, Word
from daemon.room.captions.pin.pin import may_overrule
from daemon.room.visit.typed_text import words_in
from daemon.text.phrases import note_of, phrase_of, phrases_of, with_marks_joined
from hw.desk import Block, BlockState, DeskWord

NO_BREAK = "\xa0"
MOST_RIVALS = 8


@dataclass(frozen=True)
class Entry:
    id: int
    event: Word | Gap | Unclear
    is_doctors: bool = False  # typed, or confirmed

    @property
    def text(self) -> str:
        """As the doctor edits it."""
        return self.event.text if isinstance(self.event, Word) and self.replaces else self.written

    @property
    def written(self) -> str:
        """As the patient reads it, but with no mark of doubt."""
        return phrase_of(self.event).text if isinstance(self.event, Word) else note_of(self.event)

    @property
    def replaces(self) -> str | None:
        return self.event.replaces if isinstance(self.event, Word) else None

    @property
    def is_doubtful(self) -> bool:
        return isinstance(self.event, Word) and self.event.doubtful

    @property
    def stake(self) -> Stake | None:
        return self.event.stake if isinstance(self.event, Word) else None

    def rewritten(self, text: str) -> "Entry":
        """What it was becomes a rival, so that one tap undoes a slip."""
        if not isinstance(self.event, Word):
            return Entry(self.id, Word(text, 0.0, 0.0, 0.0), is_doctors=True)
        rivals = tuple(
            each for each in dict.fromkeys((self.text, *self.event.rivals)) if each and each != text
        )
        replaces = self.replaces if text else None
        word = Word(text, 0.0, 0.0, 0.0, stake=self.stake, rivals=rivals[:MOST_RIVALS], replaces=replaces)
        return Entry(self.id, word, is_doctors=True)

    def on_desk(self, *, is_typed: bool) -> DeskWord:
        if not isinstance(word := self.event, Word):
            return DeskWord(self.id, self.text)
        confidence = None if word.text in MARKS else word.confidence
        is_corrected = self.is_doctors and not is_typed
        return DeskWord(
            self.id,
            self.text,
            confidence,
            bool(word.stake),
            word.doubtful,
            word.rivals,
            is_corrected,
            bool(word.replaces),
        )


@dataclass(eq=False)
class Sentence:
    """The desk has it as one block, or as two if only its start has been sent."""

    id: int
    rest_id: int  # of the second block
    is_typed: bool = False
    entries: list[Entry] = field(default_factory=list)
    shown: int = 0  # entries; the rest are held
    approved: int = 0  # entries that the doctor has sent
    seen: list[Entry] = field(default_factory=list)  # as the patient last had it, though it may be erased
    label: str = ""
    is_withdrawn: bool = False
    is_left_over: bool = False  # it was held when silence ended its visit
    held_since: float = 0.0
    blocks: tuple[Block, ...] = ()
    caption: str = ""
    may_overrule_pin: bool = False

    @property
    def is_held(self) -> bool:
        return self.shown < len(self.entries) and not self.is_withdrawn

    @property
    def has_shown_words(self) -> bool:
        return not is_empty(each for each in self.entries[: self.shown] if isinstance(each.event, Word))

    @property
    def is_risky(self) -> bool:
        """Whether it has a number or a drug, and a doubt that the doctor has not passed."""
        has_doubt = any(each.is_doubtful for each in self.entries[self.approved :])
        return has_doubt and any(each.stake in (Stake.NUMBER, Stake.DRUG) for each in self.entries)

    @property
    def differs_from_seen(self) -> bool:
        return any(then.text != now.text for then, now in zip(self.seen, self.entries, strict=False))

    def refresh(self) -> None:
        """After any change, so that no tick has to."""
        words = tuple(each.on_desk(is_typed=self.is_typed) for each in self.entries)
        parts = [(words[: self.shown], BlockState.SHOWN), (words[self.shown :], BlockState.HELD)]
        parts = [(words, BlockState.WITHDRAWN)] if self.is_withdrawn else [each for each in parts if each[0]]
        ids = self.id, self.rest_id
        self.blocks = tuple(Block(n, *part, self.is_typed) for n, part in zip(ids, parts, strict=False))
        self.caption = "" if self.is_withdrawn else caption_of(self.entries)
        self.may_overrule_pin = self.is_held and may_overrule(events_of(self.entries))


def is_empty(entries: Iterable[Entry]) -> bool:
    return all(each.text in ("", *MARKS) for each in entries)


def events_of(entries: Iterable[Entry]) -> list[Word | Gap | Unclear]:
    """Typed text is split, so that rows can break between its words."""
    events: list[Word | Gap | Unclear] = []
    for entry in entries:
        if entry.is_doctors and isinstance(entry.event, Word) and not entry.replaces:
            events += [replace(entry.event, text=text) for text in words_in(entry.text)]
        else:
            events.append(entry.event)
    return events


def caption_of(entries: Iterable[Entry]) -> str:
    """For the doctor's display, which breaks a row only at a plain space."""
    phrases = with_marks_joined(phrases_of(events_of(entries)))
    return " ".join(phrase.written.replace(" ", NO_BREAK) for phrase in phrases)
