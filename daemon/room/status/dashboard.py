"""The doctor's light, and the gauges on the display."""

from collections.abc import Iterable, Sequence

from daemon.common.clock import NEVER
from daemon.protocol.events import MARKS, Event, Rate, Speaker, Word
from daemon.room.status.alerts import Alerts
from daemon.room.visit.changes import Change, Corrected, Released
from daemon.room.visit.log import VisitLog
from daemon.room.visit.state import Visit
from daemon.settings import PaceSettings
from hw.views import Mode, Saving, Signal, Status

QUIETEST_DB, LEVEL_STEPS = -60, 20  # the level bar's floor and resolution
DOUBT_S = 4

BY_SPEED = (Signal.QUIET, Signal.EASY, Signal.BRISK, Signal.TOO_FAST)
SILENCE_S = 1.5  # a speech rate expires after this long
# Against flicker, the light steps down only this far under a limit, and after this long in a colour.
MARGIN, STEADY_S = 10, 1.0
READING_S = 60 / 150  # the time to read one word


class Dashboard:
    """Works out the light's signal and the display's gauges, for one visit."""

    def __init__(self, visit: Visit, log: VisitLog, pace: PaceSettings) -> None:
        self.rate_light = RateLight(pace)
        self._visit, self._log, self._reading_lag = visit, log, ReadingLag()
        log.subscribe(self._count_words)
        self._doubted_at = NEVER

    def on_events(self, events: Iterable[Event], now: float) -> None:
        for event in events:
            if isinstance(event, Rate):
                self.rate_light.set_rate(event.words_a_minute, now)
            elif isinstance(event, Word) and event.doubtful:
                self._doubted_at = now

    def _count_words(self, changes: Sequence[Change], now: float) -> None:
        for change in changes:
            if isinstance(change, Released | Corrected):
                start = change.start if isinstance(change, Released) else 0
                words = change.utterance.words[start : change.utterance.shown]
                self._reading_lag.give(
                    sum(len(each.text.split()) for each in words if each.text not in MARKS), now
                )

    def signal(self, alerts: Alerts, now: float) -> Signal:
        if self._visit.is_talking_unheard(now):
            return Signal.UNHEARD
        if alerts.fault or alerts.may_mislead:
            return Signal.FAULT
        if self._visit.is_ending(now):
            return Signal.ENDING
        if now - self._doubted_at < DOUBT_S:
            return Signal.DOUBT
        if self._log.is_overdue(now):
            return Signal.OVERDUE
        if not self._visit.is_live:
            return Signal.PAUSED
        return Signal.HOLDING if self._log.held else self.rate_light.signal(now)

    def status(
        self, alerts: Alerts, sound: tuple[Speaker, float], profile: str, saving: Saving, now: float
    ) -> Status:
        """Returns the gauges and any routine message. `Display.fill` adds the words and urgent messages."""
        visit, (speaker, lapel_db) = self._visit, sound
        return Status(
            mode=Mode.PAUSED if not visit.is_live else Mode.FAULT if alerts.fault else Mode.LIVE,
            message=alerts.warning or self._prompt(profile),
            speaker="" if speaker is Speaker.PAUSE else speaker.title(),
            level=round(min(1.0, max(0.0, 1 - lapel_db / QUIETEST_DB)) * LEVEL_STEPS) / LEVEL_STEPS,
            words_a_minute=self.rate_light.words_a_minute(now),
            reader_behind_s=int(self._reading_lag.behind_s(now)),
            is_idle=not visit.is_live and visit.seconds_left(now) <= 0,
            saving=saving,
        )

    def _prompt(self, profile: str) -> str:
        if self._visit.is_paused and profile and not self._visit.has_started:
            return f"{profile.title()[:19]}: press pause to start"
        return self._visit.prompt


class RateLight:
    def __init__(self, limits: PaceSettings) -> None:
        self._limits = limits.amber_above, limits.red_above
        self._rate, self._rated_at = 0, float("-inf")
        self._step, self._stepped_at = 0, float("-inf")

    def set_rate(self, words_a_minute: int, now: float) -> None:
        self._rate, self._rated_at = words_a_minute, now

    def words_a_minute(self, now: float) -> int | None:
        return self._rate if now - self._rated_at < SILENCE_S else None

    def signal(self, now: float) -> Signal:
        rate = self.words_a_minute(now)
        least, most = (0, 0) if rate is None else (self._step_for(rate), self._step_for(rate + MARGIN))
        if least > self._step:
            self._step, self._stepped_at = least, now
        elif most < self._step and now - self._stepped_at >= STEADY_S:
            self._step, self._stepped_at = most, now
        return BY_SPEED[self._step]

    def _step_for(self, rate: int) -> int:
        return 1 + sum(rate > limit for limit in self._limits)


class ReadingLag:
    """Estimates how far behind the captions a patient is who reads 150 words a minute."""

    def __init__(self) -> None:
        self._done_at = float("-inf")

    def give(self, words: int, now: float) -> None:
        self._done_at = max(self._done_at, now) + words * READING_S

    def behind_s(self, now: float) -> float:
        return max(0.0, self._done_at - now)
