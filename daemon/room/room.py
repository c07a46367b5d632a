"""Pulses and buttons in, a view for each device out. It reads no clock and touches no device."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daemon.config import Config
from daemon.events import MARKS, Event, Gap, Rate, Word
from daemon.link import Orders, Pulse
from daemon.room.pace import RateLight, Reader
from daemon.room.review import Review
from daemon.room.screens import Screens
from daemon.room.visit import NEVER, Visit
from daemon.room.watch import RecognitionWatch
from daemon.separation.speakers import Speaker
from hw.desk import Relearn, Request
from hw.device import Control, DeviceSettings
from hw.views import Mode, Page, Signal, Status, View

PAUSED, UNAVAILABLE = "Captions paused", "Captions unavailable"
DEAD_LAPEL, TESTING = "No sound from lapel mic", "A technician is testing the box"
NO_BUTTON = "No pause button: run telecaption resume"
QUIETEST_DB, LEVEL_STEPS = -60, 20  # of the level bar
PROFILE_SHOWN_S = 5


class Test(NamedTuple):
    """A technician's."""

    caption: str
    signal: Signal


class Room:
    def __init__(self, config: Config, devices: Sequence[DeviceSettings], now: float) -> None:
        self.recognition, self._screens = RecognitionWatch(), Screens()
        self._review = Review()
        self._words_changed: float | None = None
        self.test: Test | None = None
        self.profile: str | None = None
        self._profile_chosen_at = NEVER
        self._troubles: Mapping[DeviceSettings, str] = {}
        self._muting: set[DeviceSettings] = set()  # those whose contact says so, or may
        self._has_missed_words = False
        self._config = config
        self._begin_visit(now, is_paused=False)
        self.arrange(config, devices, now)

    @property
    def orders(self) -> Orders:
        return Orders(
            self.visit.began, self.visit.live_since, self.profile, bool(self.test), self._words_changed
        )

    def arrange(self, config: Config, devices: Sequence[DeviceSettings], now: float) -> None:
        """The visit goes on."""
        self._screens.arrange(devices, config.reading, now)
        self._config, self.visit.rules, self._light = config, config.visit, RateLight(config.pace)
        contacts = (device for device in devices if Control.MUTED in device.controls)
        self._muting = {each for each in contacts if each in self._muting or each not in self._troubles}
        had_button, self._troubles = (
            self._has_button,
            {device: self._troubles.get(device, "") for device in devices},
        )
        stays_paused = self._has_button or not had_button or bool(self.test)  # or nobody could end the pause
        self.visit.switch(now, is_paused=self.visit.is_paused and stays_paused, is_muted=bool(self._muting))

    def press(self, control: Control, device: DeviceSettings | None, now: float) -> None:
        is_paused = self.visit.is_paused
        match control:
            case Control.NEW_VISIT:
                return self._begin_visit(now, is_paused=is_paused)
            case Control.NEXT_PROFILE if self.recognition.has_listed_profiles:
                names = ["", *self.recognition.health.profiles]
                present = self._chosen_profile
                return self.choose_profile(next((name for name in names if name > present), ""), now)
            case Control.PAUSE if (
                device and self._muting and all(self._troubles[each] for each in self._muting)
            ):
                self._muting, is_paused = set(), False  # or an unplugged contact would mute for good
            case Control.PAUSE:
                is_paused = not is_paused
            case Control.MUTE_KEY:  # if it could resume too, one missed press would invert it
                is_paused = True
            case Control.MUTED if device and device in self._troubles:
                self._muting.add(device)
            case Control.UNMUTED if device:
                self._muting.discard(device)
        self.test = self.test if is_paused else None  # the doctor comes first
        return self.visit.switch(now, is_paused=is_paused, is_muted=bool(self._muting))

    def ask(self, request: Request, now: float) -> None:
        if isinstance(request, Relearn):
            self._words_changed = now

    def choose_profile(self, name: str, now: float) -> None:
        self.profile, self._profile_chosen_at = name, now

    def recover(self, now: float) -> None:
        """This process was held up, so a press of pause may have gone unseen for a while."""
        self._has_missed_words |= self.visit.is_live and self.recognition.was_working
        self.visit.disown_speech(now)

    def hear(self, pulse: Pulse, now: float) -> None:
        self.recognition.hear(pulse, now)
        self.visit.hear(pulse.speaker, now)
        if pulse.visit == self.visit.began:
            self._show([Gap(0.0), *pulse.events] if self._has_missed_words else pulse.events, now)
            self._has_missed_words = False

    def hang_up(self) -> None:
        """Recognition has gone, and with it any words that it had not shown."""
        self._has_missed_words |= self.visit.is_live and self.recognition.was_working
        self.recognition.hang_up()

    def views(self, troubles: Mapping[DeviceSettings, str], now: float) -> dict[DeviceSettings, View]:
        """`troubles` has every device's, or "" if it works."""
        if self.visit.has_started and self.visit.seconds_left(now) <= 0:
            self._begin_visit(now, is_paused=self.visit.is_paused)
        self._troubles = troubles
        notice = UNAVAILABLE if self._caption_fault(now) else "" if self.visit.is_live else PAUSED
        notice = (self.test and self.test.caption) or notice
        status, signal = self.status(now), self._signal(now)
        pages = {device: self._screens.page(device, now, notice) for device in troubles}
        first = next((page for device, page in pages.items() if device in self._screens), Page())
        return {
            device: View(page, status, signal, self._review.desk, first) for device, page in pages.items()
        }

    def fault(self, now: float) -> str:
        """A patient's output that is down is a fault too, though the others carry on."""
        outputs = (trouble for device, trouble in self._troubles.items() if device in self._screens)
        return self._caption_fault(now) or next(filter(None, outputs), "")

    def warning(self) -> str:
        """Of what does not stop captions. While they are live, the display has room only for the doctor's."""
        health = self.recognition.health
        warnings = [TESTING if self.test else "", health.warning, *self._troubles.values()]
        if self.visit.is_paused:
            warnings += ["" if self._has_button else NO_BUTTON, health.problem]
        return next(filter(None, warnings), "")

    def status(self, now: float) -> Status:
        visit, fault, (speaker, lapel_db) = self.visit, self.fault(now), self.recognition.sound(now)
        return Status(
            mode=Mode.PAUSED if not visit.is_live else Mode.FAULT if fault else Mode.LIVE,
            message=self._news(now) or fault or visit.advice(now) or self.warning() or self._prompt(),
            speaker="" if speaker is Speaker.PAUSE else speaker.title(),
            level=round(min(1.0, max(0.0, 1 - lapel_db / QUIETEST_DB)) * LEVEL_STEPS) / LEVEL_STEPS,
            words_a_minute=self._light.words_a_minute(now),
            reader_behind_s=int(self._reader.behind_s(now)),
            caption=self._screens.latest,
            is_idle=not visit.is_live and not fault and visit.seconds_left(now) <= 0 and not self._news(now),
        )

    @property
    def _has_button(self) -> bool:
        return any(Control.PAUSE in device.controls for device in self._troubles)

    @property
    def _chosen_profile(self) -> str:
        return self.recognition.health.profile if self.profile is None else self.profile

    def _begin_visit(self, now: float, *, is_paused: bool) -> None:
        self.visit = Visit(self._config.visit, now, is_paused=is_paused, is_muted=bool(self._muting))
        self._light, self._reader = RateLight(self._config.pace), Reader()
        self._has_missed_words = False
        self._screens.clear()
        self._review.clear()

    def _show(self, events: Sequence[Event], now: float) -> None:
        self._screens.add(events, now)
        self._review.hear(events)
        for event in events:
            if isinstance(event, Rate):
                self._light.hear(event.words_a_minute, now)
            elif isinstance(event, Word) and event.text not in MARKS:
                self._reader.give(len(event.text.split()), now)

    def _caption_fault(self, now: float) -> str:
        is_dead = self.recognition.lapel_dead_s(now) > self._config.visit.dead_lapel_seconds
        return self.recognition.fault(now) or (DEAD_LAPEL if is_dead and self.visit.is_live else "")

    def _signal(self, now: float) -> Signal:
        if self.test:
            return self.test.signal
        if self.visit.is_talking_unheard(now):
            return Signal.UNHEARD
        if self.fault(now) or (self.visit.is_live and self.recognition.health.warning):
            return Signal.FAULT
        if self.visit.is_ending(now):
            return Signal.ENDING
        return self._light.signal(now) if self.visit.is_live else Signal.PAUSED

    def _news(self, now: float) -> str:
        if now - self._profile_chosen_at < PROFILE_SHOWN_S:
            return f"Profile: {self._chosen_profile.title()[:32] or 'none'}"
        return TESTING if self.test else ""

    def _prompt(self) -> str:
        if self.visit.is_paused and self._chosen_profile and not self.visit.has_started:
            return f"{self._chosen_profile.title()[:19]}: press pause to start"
        return self.visit.prompt
