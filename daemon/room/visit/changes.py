"""What the visit log tells its subscribers. Each change holds its utterance as it stood just afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from daemon.protocol.events import Word
from daemon.protocol.ids import WordId
from daemon.room.visit.utterance import Utterance


@dataclass(frozen=True)
class Change:
    """The base class. On its own, it is a change to text that the patient is not reading."""

    utterance: Utterance


@dataclass(frozen=True)
class Released(Change):
    """The words from `start` up to `utterance.shown` have gone to the patient."""

    start: int
    is_sent: bool  # the doctor sent the words, so they come all at once
    changed: frozenset[WordId]  # where it differs from a start that the patient has seen before


@dataclass(frozen=True)
class Revised(Change):
    """The recogniser has changed the last word that it showed."""

    word: Word


@dataclass(frozen=True)
class Corrected(Change):
    """The doctor has changed a shown word, or confirmed a doubtful one."""

    changed: frozenset[WordId]
    is_confirmation: bool = False


class Recalled(Change):
    """The words that were shown are held again."""


class Withdrawn(Change):
    """The doctor has withdrawn the utterance. The patient had seen it if `last_shown` has words."""


class Restored(Change):
    """The doctor has undone its withdrawal."""


class Joined(Change):
    """Its words have gone to a later utterance, whose own change follows."""


class NoteRepeated(Change):
    """The note that ends the utterance, such as [another language], still holds."""


class Paused(Change):
    """The doctor has paused after the utterance, and nothing is held."""


Subscriber = Callable[[Sequence[Change], float], None]  # gets the changes of one step, and the time
