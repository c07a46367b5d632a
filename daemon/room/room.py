"""The room's core: it turns updates, presses and edits into a view for each device, with no clock or I/O."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from daemon.common.clock import NEVER
from daemon.common.errors import ConfigError
from daemon.config import Config
from daemon.protocol.answers import LIFE_S, Answer, Answers
from daemon.protocol.commands import Command, Hold, Refusal, Relearn, Request, Seen, SetTranscript, ShowCode
from daemon.protocol.events import Gap
from daemon.protocol.ids import WordListVersion, new_id
from daemon.protocol.recogniser import RecogniserControl, RecogniserUpdate
from daemon.room.archive.recorder import TranscriptRecorder
from daemon.room.captions.screens import Screens
from daemon.room.status.alerts import Alerts, RecogniserMonitor, alerts_of
from daemon.room.status.dashboard import Dashboard, RateLight
from daemon.room.status.display import Display, PairingCode
from daemon.room.visit.log import LogSnapshot, VisitLog
from daemon.room.visit.state import Switches, Visit
from daemon.room.visit.utterance import Utterance
from daemon.room.visit.view import LogFollower, PatientOutput, RoomView
from hw.device import Control, DeviceSettings
from hw.panel.status_picture import held_rows
from hw.views import Signal, Status

PAUSED, UNAVAILABLE, CHECKING = "Captions paused", "Captions unavailable", "Doctor is checking"
TESTING = "A technician is testing the box"
NO_SENDER = "text is held, and the new config has no page or hold button to send it with"
RESTARTED, HELD_TEXT_LOST = (
    "Restarted: patient may have missed words",
    "Restarted: held text lost. Say it again",
)
PROFILE_SHOWN_S, RESTART_SHOWN_S = 5, 20


class TechnicianTest(NamedTuple):
    """What `telecaption check` has asked the patient's outputs and the light to show."""

    caption: str
    signal: Signal


@dataclass(frozen=True)
class RoomSnapshot:
    """What a restarted room needs in order to carry on with a visit. It holds speech."""

    log: LogSnapshot
    answers: Answers
    at: float


class Room:
    _dashboard: Dashboard
    _has_missed_words: bool
    _restart_news: tuple[str, float]  # with when it lapses

    def __init__(self, config: Config, devices: Sequence[DeviceSettings], now: float) -> None:
        self.recogniser, self.transcript = RecogniserMonitor(), TranscriptRecorder()
        self.log, self._switches = VisitLog(), Switches()
        self.test: TechnicianTest | None = None
        self.profile: str | None = None
        self._profile_chosen_at = NEVER
        self._code, self.answers = PairingCode(), Answers(since=now)
        self._word_list: WordListVersion | None = None
        self._config, self._screens = config, Screens()
        self._begin_visit(now, is_paused=False)
        self.arrange(config, devices, now)

    @property
    def recogniser_control(self) -> RecogniserControl:
        visit, transcript = self.visit, self.transcript.wanted
        return RecogniserControl(
            visit.stream, visit.live_since, self.profile, bool(self.test), self._word_list, transcript
        )

    @property
    def sentences_held(self) -> int:
        return len(self.log.held)

    def arrange(self, config: Config, devices: Sequence[DeviceSettings], now: float) -> None:
        """Applies a config within the visit. If the config or an output is refused, nothing changes."""
        layouts = {device: layout for device in devices if (layout := device.layout())}
        can_send = any(Control.HOLD in device.controls for device in devices)
        if not can_send:
            if self.log.held:
                raise ConfigError(NO_SENDER)
            self.log.chosen_hold = None
        self._screens.arrange(layouts, config.reading, now)
        names = {device: name for name, device in config.devices()}
        self._outputs = {device: (names.get(device, "screen"), layout) for device, layout in layouts.items()}
        self._config, self.visit.rules, self._can_send = config, config.visit, can_send
        self._dashboard.rate_light = RateLight(config.pace)
        self.log.usual_hold = config.review.hold
        self.transcript.arrange(config.transcripts, now)
        heights = [device.display_height for device in devices if device.display_height]
        self._held_rows = held_rows(min(heights)) if heights else None
        self._switches.arrange(devices, self.visit, now, is_testing=bool(self.test))

    def press(self, control: Control, device: DeviceSettings | None, now: float) -> None:
        if device and control not in (Control.MUTED, Control.UNMUTED):  # the doctor has seen the display
            self._restart_news = "", NEVER
        if self.transcript.press(control, now):
            self.visit.note_activity(now)
        match control:
            case Control.LONG_PAUSE:
                pass
            case Control.NEW_VISIT:
                self._begin_visit(now, is_paused=self.visit.is_paused)
            case Control.NEXT_PROFILE if self.recogniser.has_listed_profiles:
                names = ["", *self.recogniser.health.profiles]
                present = self._chosen_profile
                self.choose_profile(next((name for name in names if name > present), ""), now)
            case Control.HOLD | Control.IGNORE_LINE:
                button, log, usual = self._display.button, self._follower.view(now), self.log.usual_hold
                edit = button.tap(log, usual, now) if control is Control.HOLD else button.hold_down(log, now)
                if edit:
                    self.ask(edit, now)
            case _:
                self._switches.press(control, device, self.visit, now)
                self.test = self.test if self.visit.is_paused else None  # resuming ends a technician's test

    def ask(self, command: Command, now: float, seen: Seen | None = None) -> Refusal | None:
        match command:
            case ShowCode(code):
                self._code = PairingCode(code, now)
            case Relearn():
                self._word_list = new_id(WordListVersion)
            case SetTranscript() if seen and seen.visit != self.log.visit:
                return Refusal.EARLIER_VISIT
            case SetTranscript(is_on):
                if self.transcript.switch(is_on, now):
                    self.visit.note_activity(now)
            case _:
                if refusal := self.log.edit(command, now, seen):
                    return refusal
                self.visit.note_activity(now)
                self._restart_news = "", NEVER
        return None

    def answer(self, request: Request, now: float) -> Refusal | None:
        """Carries out a page's request, unless it is late or has been answered before."""
        if earlier := self.answers.to(request.id):
            return earlier.refusal
        is_fresh = request.at <= now <= request.at + LIFE_S
        refusal = self.ask(request.command, now, request.seen) if is_fresh else Refusal.TOO_LATE
        self.answers = self.answers.adding(Answer(request.id, refusal, now))
        return refusal

    def snapshot(self, now: float) -> RoomSnapshot:
        view = self._follower.view(now)
        return RoomSnapshot(LogSnapshot(view.visit, view.version, view.utterances), self.answers, now)

    def resume(
        self, snapshot: RoomSnapshot | None, hold: Hold | None, now: float, *, had_held: bool, was_live: bool
    ) -> None:
        """Carries on after a restart of this process, and tells both people of whatever is lost."""
        if not self._can_send:  # the config has changed too, and held text would wait for good
            snapshot, hold = None if had_held else snapshot, None
        is_lost = had_held and not snapshot
        if snapshot:
            log, self.answers = VisitLog.resumed(snapshot.log, self._config.review.hold), snapshot.answers
            has_ended = now - snapshot.at > self._config.visit.end_after_seconds
            self._follow(VisitLog(log.usual_hold, log.held) if has_ended else log)
        self.log.chosen_hold = hold
        if hold or self.log.utterances or is_lost:
            self.visit.note_activity(now)
        if is_lost or was_live:
            self.log.add_loss(now)
            self._restart_news = (HELD_TEXT_LOST, math.inf) if is_lost else (RESTARTED, now + RESTART_SHOWN_S)

    def choose_profile(self, name: str, now: float) -> None:
        self.profile, self._profile_chosen_at = name, now

    def recover(self, now: float) -> None:
        """Drops unshown speech after a stall of this process, as a press of pause may have been missed."""
        self._has_missed_words |= self.visit.is_live and self.recogniser.was_working
        self.visit.restart_stream(now)
        self.transcript.interrupt()

    def on_update(self, update: RecogniserUpdate, now: float) -> None:
        self.recogniser.on_update(update, now)
        self.visit.note_speaker(update.speaker, now)
        self.transcript.add_patient_speech(update.patient, now)
        if update.stream == self.visit.stream:
            events = [Gap(now), *update.events] if self._has_missed_words else update.events
            self._has_missed_words = False
            self.log.add_speech(events, now, update.epoch)
            self._dashboard.on_events(events, now)

    def hang_up(self) -> None:
        """Notes that the recogniser has disconnected, and that any words it had not sent are lost."""
        self._has_missed_words |= self.visit.is_live and self.recogniser.was_working
        self.recogniser.hang_up()
        self.transcript.interrupt()

    def views(self, troubles: Mapping[DeviceSettings, str], now: float) -> dict[DeviceSettings, RoomView]:
        """`troubles` has an entry for every device: what is wrong with it, or "" if it works."""
        if self.visit.has_started and self.visit.seconds_left(now) <= 0:
            self._begin_visit(now, is_paused=self.visit.is_paused, left_over=self.log.held)
        self._switches.troubles = troubles
        alerts = self.alerts(now)
        notice, status, log = self._notice(alerts), self.status(alerts, now), self._follower.view(now)
        signal = self.test.signal if self.test else self._dashboard.signal(alerts, now)
        is_saving = self.transcript.is_on
        frames = {each: self._screens.frame(each, now, notice, is_saving=is_saving) for each in troubles}
        is_told = any(frame.says_saving and not troubles[device] for device, frame in frames.items())
        self.transcript.follow(self.log, now, is_live=self.visit.is_live, is_told=is_told)
        outputs = tuple(
            PatientOutput(name, frames[device], layout.fold, works=not troubles[device])
            for device, (name, layout) in self._outputs.items()
            if device in frames
        )
        rest = status, signal, log, outputs, self.answers, math.floor(now)
        return {device: RoomView(frame, *rest) for device, frame in frames.items()}

    def alerts(self, now: float) -> Alerts:
        warnings = {
            "testing": TESTING if self.test else "",
            "saving": self.transcript.warning,
            "restart": self._restart_warning(now),
        }
        return alerts_of(self.recogniser, self.visit, self._switches, self._screens, now=now, **warnings)

    def status(self, alerts: Alerts, now: float) -> Status:
        sound = self.recogniser.sound(now)
        status = self._dashboard.status(alerts, sound, self._chosen_profile, self.transcript.saving, now)
        urgent = (
            self._news(now)
            or alerts.fault
            or self._restart_warning(now)
            or self.transcript.news(now)
            or self.visit.advice(now)
        )
        return self._display.fill(status, self._follower.view(now), urgent, self._code, self._held_rows, now)

    @property
    def _chosen_profile(self) -> str:
        return self.recogniser.health.profile if self.profile is None else self.profile

    def _begin_visit(self, now: float, *, is_paused: bool, left_over: Sequence[Utterance] = ()) -> None:
        self.visit = Visit(self._config.visit, now, is_paused=is_paused, is_muted=self._switches.is_muted)
        self._has_missed_words, self._restart_news = False, ("", NEVER)
        self.transcript.end(now)
        self._follow(VisitLog(self._config.review.hold, left_over))

    def _follow(self, log: VisitLog) -> None:
        self.log.close()
        self.log = log
        self._screens.follow(self.log)
        self._follower, self._display = LogFollower(self.log), Display()
        self._dashboard = Dashboard(self.visit, self.log, self._config.pace)

    def _restart_warning(self, now: float) -> str:
        news, until = self._restart_news
        return news if now < until else ""

    def _notice(self, alerts: Alerts) -> str:
        if self.test and self.test.caption:
            return self.test.caption
        if not alerts.has_captions:
            return UNAVAILABLE
        return PAUSED if not self.visit.is_live else CHECKING if self.log.held else ""

    def _news(self, now: float) -> str:
        if now - self._profile_chosen_at < PROFILE_SHOWN_S:
            return f"Profile: {self._chosen_profile.title()[:32] or 'none'}"
        return TESTING if self.test else ""
