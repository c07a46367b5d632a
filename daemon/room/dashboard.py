"""The doctor's light, and the gauges on the display."""

from collections.abc import Iterable

from daemon.events import MARKS, Event, Rate, Word
from daemon.room.alerts import Alerts
from daemon.room.pace import RateLight, Reader
from daemon.room.review import Review
from daemon.room.settings import Pace
from daemon.room.visit import NEVER, Visit
from daemon.separation.speakers import Speaker
from hw.views import Mode, Saving, Signal, Status

QUIETEST_DB, LEVEL_STEPS = -60, 20  # of the level bar
DOUBT_S = 4


class Dashboard:
    """For one visit."""

    def __init__(self, visit: Visit, review: Review, pace: Pace) -> None:
        self.rate_light = RateLight(pace)
        self._visit, self._review, self._reader = visit, review, Reader()
        self._doubted_at = NEVER

    def hear(self, events: Iterable[Event], now: float) -> None:
        for event in events:
            if isinstance(event, Rate):
                self.rate_light.hear(event.words_a_minute, now)
            elif isinstance(event, Word) and event.doubtful:
                self._doubted_at = now

    def follow_patient(self, shown: Iterable[Event], now: float) -> None:
        for event in shown:
            if isinstance(event, Word) and event.text not in MARKS:
                self._reader.give(len(event.text.split()), now)

    def signal(self, alerts: Alerts, now: float) -> Signal:
        if self._visit.is_talking_unheard(now):
            return Signal.UNHEARD
        if alerts.fault or alerts.may_mislead:
            return Signal.FAULT
        if self._visit.is_ending(now):
            return Signal.ENDING
        if now - self._doubted_at < DOUBT_S:
            return Signal.DOUBT
        if self._review.is_overdue(now):
            return Signal.OVERDUE
        if not self._visit.is_live:
            return Signal.PAUSED
        return Signal.HOLDING if self._review.held else self.rate_light.signal(now)

    def status(
        self, alerts: Alerts, sound: tuple[Speaker, float], profile: str, saving: Saving, now: float
    ) -> Status:
        """With no words of the visit, and only the message that can wait."""
        visit, (speaker, lapel_db) = self._visit, sound
        return Status(
            mode=Mode.PAUSED if not visit.is_live else Mode.FAULT if alerts.fault else Mode.LIVE,
            message=alerts.warning or self._prompt(profile),
            speaker="" if speaker is Speaker.PAUSE else speaker.title(),
            level=round(min(1.0, max(0.0, 1 - lapel_db / QUIETEST_DB)) * LEVEL_STEPS) / LEVEL_STEPS,
            words_a_minute=self.rate_light.words_a_minute(now),
            reader_behind_s=int(self._reader.behind_s(now)),
            is_idle=not visit.is_live and visit.seconds_left(now) <= 0,
            saving=saving,
        )

    def _prompt(self, profile: str) -> str:
        if self._visit.is_paused and profile and not self._visit.has_started:
            return f"{profile.title()[:19]}: press pause to start"
        return self._visit.prompt
