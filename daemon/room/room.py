"""Updates, buttons and edits in, a view for each device out. It reads no clock and touches no device."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from daemon.common.clock import NEVER
from daemon.common.errors import ConfigError
from daemon.config import Config
from daemon.protocol.events import Event, Gap
from daemon.protocol.recogniser import RecogniserControl, RecogniserUpdate
from daemon.room.archive.recorder import TranscriptRecorder
from daemon.room.captions.screens import Passage, Screens
from daemon.room.status.alerts import Alerts, RecogniserMonitor, alerts_of
from daemon.room.status.dashboard import Dashboard, RateLight
from daemon.room.status.display import Display, PairingCode
from daemon.room.visit.log import Review
from daemon.room.visit.state import Visit
from daemon.room.visit.switches import Switches
from hw.desk import Relearn, Request, SetTranscript, ShowCode
from hw.device import Control, DeviceSettings
from hw.panel.status_picture import held_rows
from hw.views import CaptionFrame, Signal, Status, View

PAUSED, UNAVAILABLE, CHECKING = "Captions paused", "Captions unavailable", "Doctor is checking"
TESTING = "A technician is testing the box"
NO_SENDER = "text is held, and the new config has no page or hold button to send it with"
PROFILE_SHOWN_S = 5


class TechnicianTest(NamedTuple):
    """A technician's."""

    caption: str
    signal: Signal


class Room:
    def __init__(self, config: Config, devices: Sequence[DeviceSettings], now: float) -> None:
        self.recognition, self._screens, self._switches = RecogniserMonitor(), Screens(), Switches()
        self.transcript = TranscriptRecorder()
        self.test: TechnicianTest | None = None
        self.profile: str | None = None
        self._profile_chosen_at = NEVER
        self._ids = count(int(now * 1000) + 1)  # so that a page that outlives a restart finds none again
        self._code = PairingCode()
        self._words_changed: float | None = None
        self._has_missed_words = False
        self._config = config
        self._begin_visit(now, is_paused=False)
        self.arrange(config, devices, now)

    @property
    def recogniser_control(self) -> RecogniserControl:
        visit, taking = self.visit, self.transcript.taking
        return RecogniserControl(
            visit.began, visit.live_since, self.profile, bool(self.test), self._words_changed, taking
        )

    @property
    def sentences_held(self) -> int:
        return len(self._review.held)

    def arrange(self, config: Config, devices: Sequence[DeviceSettings], now: float) -> None:
        """The visit goes on. If the config or an output is refused, nothing changes."""
        layouts = {device: layout for device in devices if (layout := device.layout())}
        if not any(Control.HOLD in device.controls for device in devices):
            if self._review.held:
                raise ConfigError(NO_SENDER)
            self._review.chosen_hold = None
        self._screens.arrange(layouts, config.reading, now)
        self._config, self.visit.rules = config, config.visit
        self._dashboard.rate_light = RateLight(config.pace)
        self._review.usual_hold = config.review.hold
        self.transcript.arrange(config.transcripts, now)
        heights = [device.display_height for device in devices if device.display_height]
        self._held_rows = held_rows(min(heights)) if heights else None
        self._switches.arrange(devices, self.visit, now, is_testing=bool(self.test))

    def press(self, control: Control, device: DeviceSettings | None, now: float) -> None:
        if self.transcript.press(control, now):
            self.visit.attend(now)
        match control:
            case Control.LONG_PAUSE:
                pass
            case Control.NEW_VISIT:
                self._begin_visit(now, is_paused=self.visit.is_paused)
            case Control.NEXT_PROFILE if self.recognition.has_listed_profiles:
                names = ["", *self.recognition.health.profiles]
                present = self._chosen_profile
                self.choose_profile(next((name for name in names if name > present), ""), now)
            case Control.HOLD | Control.IGNORE_LINE:
                button = self._display.button
                if edit := button.tap(now) if control is Control.HOLD else button.hold_down(now):
                    self.ask(edit, now)
            case _:
                self._switches.press(control, device, self.visit, now)
                self.test = self.test if self.visit.is_paused else None  # the doctor comes first

    def ask(self, request: Request, now: float) -> None:
        match request:
            case ShowCode(code):
                self._code = PairingCode(code, now)
            case Relearn():
                self._words_changed = now
            case SetTranscript(visit, is_on):
                if visit == self._review.desk(now).visit and self.transcript.switch(is_on, now):
                    self.visit.attend(now)
            case _ if self._review.edit(request, now):
                self.visit.attend(now)
                self._tell_patient(now)

    def choose_profile(self, name: str, now: float) -> None:
        self.profile, self._profile_chosen_at = name, now

    def recover(self, now: float) -> None:
        """This process was held up, so a press of pause may have gone unseen for a while."""
        self._has_missed_words |= self.visit.is_live and self.recognition.was_working
        self.visit.disown_speech(now)
        self.transcript.interrupt()

    def on_update(self, update: RecogniserUpdate, now: float) -> None:
        self.recognition.on_update(update, now)
        self.visit.note_speaker(update.speaker, now)
        self.transcript.on_update(update)
        if update.visit == self.visit.began:
            self._show([Gap(0.0), *update.events] if self._has_missed_words else update.events, now)
            self._has_missed_words = False

    def hang_up(self) -> None:
        """Recognition has gone, and with it any words that it had not shown."""
        self._has_missed_words |= self.visit.is_live and self.recognition.was_working
        self.recognition.hang_up()
        self.transcript.interrupt()

    def views(self, troubles: Mapping[DeviceSettings, str], now: float) -> dict[DeviceSettings, View]:
        """`troubles` has every device's, or "" if it works."""
        if self.visit.has_started and self.visit.seconds_left(now) <= 0:
            self._begin_visit(now, is_paused=self.visit.is_paused, keeps_held=bool(self._review.held))
        self._switches.troubles = troubles
        alerts = self.alerts(now)
        notice, status, desk = self._notice(alerts), self.status(alerts, now), self._review.desk(now)
        signal = self.test.signal if self.test else self._dashboard.signal(alerts, now)
        pages = {
            each: self._screens.page(each, now, notice, is_saving=self.transcript.is_on) for each in troubles
        }
        is_told = any(page.says_saving and not troubles[device] for device, page in pages.items())
        self.transcript.follow(now, is_live=self.visit.is_live, is_told=is_told)
        if self._review.may_overrule_pin:  # "sorry, 40 mg" is held, so 14 mg must not stay framed
            pages = {device: replace(page, pinned=()) for device, page in pages.items()}
        first = next((page for device, page in pages.items() if device in self._screens), CaptionFrame())
        return {device: View(page, status, signal, desk, first) for device, page in pages.items()}

    def alerts(self, now: float) -> Alerts:
        testing, saving = TESTING if self.test else "", self.transcript.warning
        return alerts_of(
            self.recognition,
            self.visit,
            self._switches,
            self._screens,
            testing=testing,
            saving=saving,
            now=now,
        )

    def status(self, alerts: Alerts, now: float) -> Status:
        sound = self.recognition.sound(now)
        status = self._dashboard.status(alerts, sound, self._chosen_profile, self.transcript.saving, now)
        urgent = self._news(now) or alerts.fault or self.transcript.news(now) or self.visit.advice(now)
        return self._display.fill(status, urgent, self._code, self._held_rows, now)

    @property
    def _chosen_profile(self) -> str:
        return self.recognition.health.profile if self.profile is None else self.profile

    def _begin_visit(self, now: float, *, is_paused: bool, keeps_held: bool = False) -> None:
        self.visit = Visit(self._config.visit, now, is_paused=is_paused, is_muted=self._switches.is_muted)
        self._has_missed_words = False
        self._screens.clear()
        self.transcript.end(now)
        if keeps_held:
            self._review.forget_all_but_held()
        else:
            self._review: Review = Review(self._ids, self._config.review.hold)
        self._display = Display(self._review)
        self._dashboard = Dashboard(self.visit, self._review, self._config.pace)

    def _show(self, events: Sequence[Event], now: float) -> None:
        self._review.hear(events, now)
        self._tell_patient(now)
        self._dashboard.on_events(events, now)

    def _tell_patient(self, now: float) -> None:
        self.transcript.hear_doctor(self._review.changed_sentences(), now)
        for change in self._review.changes():
            self._screens.change(change, now)
            if isinstance(change, Passage):
                self._dashboard.follow_patient(change.events, now)

    def _notice(self, alerts: Alerts) -> str:
        if self.test and self.test.caption:
            return self.test.caption
        if not alerts.has_captions:
            return UNAVAILABLE
        return PAUSED if not self.visit.is_live else CHECKING if self._review.held else ""

    def _news(self, now: float) -> str:
        if now - self._profile_chosen_at < PROFILE_SHOWN_S:
            return f"Profile: {self._chosen_profile.title()[:32] or 'none'}"
        return TESTING if self.test else ""
