"""A snapshot of the visit log's latest utterances, for the doctor's page and display."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from daemon.protocol.answers import Answers
from daemon.protocol.commands import Hold, Seen
from daemon.protocol.ids import VisitId
from daemon.room.visit.changes import Change
from daemon.room.visit.log import VisitLog
from daemon.room.visit.utterance import Block, Utterance
from hw.views import CaptionFrame, View

MOST_UTTERANCES, KEPT_UTTERANCES = 30, 20  # trimmed seldom, since the display's rows then wrap anew


@dataclass(frozen=True)
class LogView:
    visit: VisitId = field(default=VisitId(0))
    version: int = 0
    utterances: tuple[Utterance, ...] = ()  # the doctor's latest, oldest first, and all that are held
    hold: Hold = Hold.OFF
    is_overdue: bool = False  # held text seems forgotten

    @property
    def seen(self) -> Seen:
        return Seen(self.visit, self.version)

    @cached_property
    def held(self) -> tuple[Utterance, ...]:
        return tuple(each for each in self.utterances if each.is_held)

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(block for each in self.utterances for block in each.blocks)

    @cached_property
    def caption(self) -> str:
        return " ".join(filter(None, (each.caption for each in self.utterances[-MOST_UTTERANCES:])))

    @property
    def has_left_over(self) -> bool:
        """Whether text is still held from a visit that silence ended."""
        return bool(self.held) and self.held[0].is_left_over


@dataclass(frozen=True)
class PatientOutput:
    name: str
    frame: CaptionFrame
    fold: Callable[[str], str]  # gives a text in the letters that the output has
    works: bool


@dataclass(frozen=True)
class RoomView(View):
    """A device's view, with what only the doctor's page shows."""

    log: LogView = field(default_factory=LogView)
    outputs: tuple[PatientOutput, ...] = ()
    answers: Answers = field(default_factory=lambda: Answers(since=0.0))
    at: float = 0.0  # the second in which the room made it, by which a page's requests are dated


class LogFollower:
    """Subscribes to a log, and reuses one view until the log changes, so that views compare quickly."""

    def __init__(self, log: VisitLog) -> None:
        self._log, self._first = log, 0
        self._on_changes((), 0.0)
        log.subscribe(self._on_changes)

    def view(self, now: float) -> LogView:
        hold, is_overdue = self._log.hold, self._log.is_overdue(now)
        if (self._view.hold, self._view.is_overdue) != (hold, is_overdue):
            self._view: LogView = replace(self._view, hold=hold, is_overdue=is_overdue)
        return self._view

    def _on_changes(self, _changes: Sequence[Change], _now: float) -> None:
        log = self._log
        if not 0 <= log.first_held - self._first <= MOST_UTTERANCES:
            self._first = max(0, log.first_held - KEPT_UTTERANCES)
        self._view = LogView(log.visit, log.version, tuple(log.utterances[self._first :]), log.hold)
