"""The state of a visit: whether it is live, paused or muted, and when silence ends it."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from daemon.common.clock import NEVER
from daemon.protocol.events import Speaker
from daemon.protocol.ids import StreamId, new_id
from daemon.settings import VisitSettings
from hw.device import Control, DeviceSettings

WARNING_S = 30
SHORTEST_SPEECH_S = 0.25  # a knock or a click must not keep a visit open
CALL_S = 60  # a call is in progress if the patient was heard this recently
TALKING_S = 2.0


class Visit:
    def __init__(self, rules: VisitSettings, now: float, *, is_paused: bool, is_muted: bool) -> None:
        self.rules, self.stream = rules, new_id(StreamId)
        self.is_paused, self.is_muted = is_paused or rules.start_paused, is_muted
        self.live_since = now if self.is_live else None
        self.has_started = self.is_live
        self._active_at = self._silent_at = now
        self._doctor_at = self._patient_at = NEVER

    @property
    def is_live(self) -> bool:
        return not (self.is_paused or self.is_muted)

    @property
    def state(self) -> Literal["live", "paused", "muted"]:
        return "paused" if self.is_paused else "muted" if self.is_muted else "live"

    def switch(self, now: float, *, is_paused: bool, is_muted: bool) -> None:
        was_live, self.is_paused, self.is_muted = self.is_live, is_paused, is_muted
        if self.is_live != was_live:
            self.live_since = now if self.is_live else None
        self.has_started |= not is_paused
        self._active_at = now

    def note_activity(self, now: float) -> None:
        """Counts an edit by the doctor as activity, which starts the visit and delays its end."""
        self.has_started, self._active_at = True, now

    def restart_stream(self, now: float) -> None:
        """Makes the recogniser drop all that it has heard and not shown."""
        self.stream, self.live_since = new_id(StreamId), now if self.is_live else None

    def note_speaker(self, speaker: Speaker, now: float) -> None:
        if speaker is Speaker.PAUSE:
            self._silent_at = now
        elif now - self._silent_at >= SHORTEST_SPEECH_S:
            self._active_at = now
            if speaker.includes_doctor:
                self._doctor_at = now
            if speaker.includes_patient:
                self._patient_at = now

    def is_talking_unheard(self, now: float) -> bool:
        return not self.is_live and now - self._doctor_at < TALKING_S and now - self._patient_at < CALL_S

    def seconds_left(self, now: float) -> float:
        return self.rules.end_after_seconds - (now - self._active_at)

    def is_ending(self, now: float) -> bool:
        return self.has_started and self.seconds_left(now) <= WARNING_S

    def advice(self, now: float) -> str:
        """The urgent message for the doctor's display, if there is one."""
        if self.is_talking_unheard(now):
            return "The patient gets no captions"
        return (
            f"Visit ends in {math.ceil(self.seconds_left(now))} s unless you speak"
            if self.is_ending(now)
            else ""
        )

    @property
    def prompt(self) -> str:
        if self.is_paused:
            return f"Press pause to {'resume' if self.has_started else 'start'} captions"
        return "The call is muted" if self.is_muted else ""


class Switches:
    """Pauses and mutes a visit, as the pause button, mute keys and mute contacts direct."""

    def __init__(self) -> None:
        self.troubles: Mapping[DeviceSettings, str] = {}  # each device's fault, or "" if it works
        self._muting: set[DeviceSettings] = set()  # devices whose mute contact is on, or not yet known

    @property
    def is_muted(self) -> bool:
        return bool(self._muting)

    @property
    def has_pause_button(self) -> bool:
        return any(Control.PAUSE in device.controls for device in self.troubles)

    def arrange(
        self, devices: Sequence[DeviceSettings], visit: Visit, now: float, *, is_testing: bool
    ) -> None:
        contacts = (device for device in devices if Control.MUTED in device.controls)
        self._muting = {each for each in contacts if each in self._muting or each not in self.troubles}
        had_button = self.has_pause_button
        self.troubles = {device: self.troubles.get(device, "") for device in devices}
        stays_paused = self.has_pause_button or not had_button or is_testing  # else nobody could resume
        visit.switch(now, is_paused=visit.is_paused and stays_paused, is_muted=self.is_muted)

    def press(self, control: Control, device: DeviceSettings | None, visit: Visit, now: float) -> None:
        is_paused = visit.is_paused
        match control:
            case Control.PAUSE if (
                device and self._muting and all(self.troubles[each] for each in self._muting)
            ):
                self._muting, is_paused = set(), False  # an unplugged contact must not mute for good
            case Control.PAUSE:
                is_paused = not is_paused
            case Control.MUTE_KEY:  # it never resumes, since one missed press would invert a toggle
                is_paused = True
            case Control.MUTED if device and device in self.troubles:
                self._muting.add(device)
            case Control.UNMUTED if device:
                self._muting.discard(device)
        visit.switch(now, is_paused=is_paused, is_muted=self.is_muted)
