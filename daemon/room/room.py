"""Pulses and buttons in, a view for each device out. It reads no clock and touches no device."""

from collections.abc import Sequence

from daemon.config import Config
from daemon.events import MARKS, Event, Gap, Rate, Word
from daemon.link import Orders, Pulse
from daemon.room.captions import Captions
from daemon.room.pace import RateLight, Reader
from daemon.room.phrases import NEW_LINE, Phrase, phrases_of, with_marks_joined
from daemon.room.visit import NEVER, Visit
from daemon.separation.speakers import Speaker
from hw.device import Control, DeviceSettings
from hw.views import Mode, Page, Signal, Status, View

PAUSED, UNAVAILABLE = "Captions paused", "Captions unavailable"
STARTING, STOPPED, DEAD_LAPEL = (
    "Recognition is starting",
    "Recognition has stopped",
    "No sound from lapel mic",
)
LOST_AFTER_S = 1.5  # with no pulse
DEAD_DB, QUIETEST_DB = -80, -60  # a few bits of a 16-bit card; the foot of the level bar
LEVEL_STEPS = 20
MOST_PHRASES, KEPT_PHRASES = 200, 20  # for the display, whose rows wrap anew at each trim
NO_BREAK = "\xa0"


class Room:
    def __init__(self, config: Config, devices: Sequence[DeviceSettings], now: float) -> None:
        layouts = (device.layout() for device in devices)
        self._captions = [Captions(layout, config.reading) if layout else None for layout in layouts]
        self._pace, self._rules = config.pace, config.visit
        # Until a mute contact has been read, the call may be muted.
        self._muting = {n for n, device in enumerate(devices) if Control.MUTED in device.controls}
        self._troubles: Sequence[str] = [""] * len(devices)
        self._pulse = Pulse(visit=0.0, sent=NEVER, fault=STARTING)
        self._lapel_heard_at = now
        self._has_missed_words = False
        self._begin_visit(now, is_paused=False)

    @property
    def orders(self) -> Orders:
        return self._visit.orders

    def press(self, control: Control, device: int, now: float) -> None:
        is_paused = self._visit.is_paused
        match control:
            case Control.NEW_VISIT:
                return self._begin_visit(now, is_paused=is_paused)
            case Control.PAUSE if self._muting and all(self._troubles[n] for n in self._muting):
                self._muting, is_paused = set(), False  # or an unplugged contact would mute for good
            case Control.PAUSE:
                is_paused = not is_paused
            case Control.MUTE_KEY:  # if it could resume too, one missed press would invert it
                is_paused = True
            case Control.MUTED:
                self._muting.add(device)
            case Control.UNMUTED:
                self._muting.discard(device)
        return self._visit.switch(now, is_paused=is_paused, is_muted=bool(self._muting))

    def recover(self, now: float) -> None:
        """This process was held up, so a press of pause may have gone unseen for a while."""
        self._has_missed_words |= self._visit.is_live and self._pulse.sent > NEVER
        self._visit.disown_speech(now)

    def hear(self, pulse: Pulse, now: float) -> None:
        if pulse.lapel_db > DEAD_DB or self._is_lost(now):
            self._lapel_heard_at = now
        self._pulse = pulse
        self._visit.hear(pulse.speaker, now)
        if pulse.visit == self.orders.visit:
            self._show([Gap(0.0), *pulse.events] if self._has_missed_words else pulse.events, now)
            self._has_missed_words = False

    def hang_up(self) -> None:
        """Recognition has gone, and with it any words that it had not shown."""
        self._has_missed_words |= self._visit.is_live and self._pulse.sent > NEVER and not self._pulse.fault
        self._pulse = Pulse(visit=0.0, sent=NEVER, fault=self._pulse.fault)

    def views(self, troubles: Sequence[str], now: float) -> list[View]:
        """`troubles` has each device's, or "" if it works."""
        if self._visit.has_started and self._visit.seconds_left(now) <= 0:
            self._begin_visit(now, is_paused=self._visit.is_paused)
        self._troubles = troubles
        fault = self._fault(now)
        notice = UNAVAILABLE if fault else "" if self._visit.is_live else PAUSED
        # A patient's output that is down is a fault too, though the others carry on.
        fault = fault or next(
            (each for each, has in zip(troubles, self._captions, strict=True) if each and has), ""
        )
        status = self._status(fault, next(filter(None, troubles), ""), now)
        signal = self._signal(fault, now)
        return [View(each.page(now, notice) if each else Page(), status, signal) for each in self._captions]

    def _begin_visit(self, now: float, *, is_paused: bool) -> None:
        self._visit = Visit(self._rules, now, is_paused=is_paused, is_muted=bool(self._muting))
        self._light, self._reader = RateLight(self._pace), Reader()
        self._latest: list[Phrase] = []
        self._has_missed_words = False
        for captions in filter(None, self._captions):
            captions.clear()

    def _show(self, events: Sequence[Event], now: float) -> None:
        for captions in filter(None, self._captions):
            captions.add(events, now)
        self._latest += [phrase for phrase in phrases_of(events) if phrase.text != NEW_LINE]
        if len(self._latest) > MOST_PHRASES:
            del self._latest[:-KEPT_PHRASES]
        for event in events:
            if isinstance(event, Rate):
                self._light.hear(event.words_a_minute, now)
            elif isinstance(event, Word) and event.text not in MARKS:
                self._reader.give(len(event.text.split()), now)

    def _is_lost(self, now: float) -> bool:
        return now - self._pulse.sent > LOST_AFTER_S

    def _fault(self, now: float) -> str:
        """Why there can be no captions."""
        if self._pulse.fault or self._is_lost(now):
            return self._pulse.fault or STOPPED
        is_dead = now - self._lapel_heard_at > self._rules.dead_lapel_seconds
        return DEAD_LAPEL if is_dead and self._visit.is_live else ""

    def _signal(self, fault: str, now: float) -> Signal:
        if self._visit.is_talking_unheard(now):
            return Signal.UNHEARD
        if fault:
            return Signal.FAULT
        if self._visit.is_ending(now):
            return Signal.ENDING
        return self._light.signal(now) if self._visit.is_live else Signal.PAUSED

    def _status(self, fault: str, trouble: str, now: float) -> Status:
        visit, is_hearing = self._visit, not self._is_lost(now)
        level = min(1.0, max(0.0, 1 - self._pulse.lapel_db / QUIETEST_DB)) if is_hearing else 0.0
        speaker = self._pulse.speaker if is_hearing else Speaker.PAUSE
        return Status(
            mode=Mode.PAUSED if not visit.is_live else Mode.FAULT if fault else Mode.LIVE,
            message=fault or visit.advice(now) or trouble or visit.prompt,
            speaker="" if speaker is Speaker.PAUSE else speaker.title(),
            level=round(level * LEVEL_STEPS) / LEVEL_STEPS,
            words_a_minute=self._light.words_a_minute(now),
            reader_behind_s=int(self._reader.behind_s(now)),
            caption=" ".join(each.text.replace(" ", NO_BREAK) for each in with_marks_joined(self._latest)),
            is_idle=not visit.is_live and visit.seconds_left(now) <= 0,
        )
