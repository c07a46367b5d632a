"""Whether the box listens, as the pause button, mute keys and mute contacts have it."""

from collections.abc import Mapping, Sequence

from daemon.room.visit.state import Visit
from hw.device import Control, DeviceSettings


class Switches:
    def __init__(self) -> None:
        self.troubles: Mapping[DeviceSettings, str] = {}  # every device's, or "" if it works
        self._muting: set[DeviceSettings] = set()  # those whose contact says so, or may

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
        stays_paused = self.has_pause_button or not had_button or is_testing  # or nobody could end the pause
        visit.switch(now, is_paused=visit.is_paused and stays_paused, is_muted=self.is_muted)

    def press(self, control: Control, device: DeviceSettings | None, visit: Visit, now: float) -> None:
        is_paused = visit.is_paused
        match control:
            case Control.PAUSE if (
                device and self._muting and all(self.troubles[each] for each in self._muting)
            ):
                self._muting, is_paused = set(), False  # or an unplugged contact would mute for good
            case Control.PAUSE:
                is_paused = not is_paused
            case Control.MUTE_KEY:  # if it could resume too, one missed press would invert it
                is_paused = True
            case Control.MUTED if device and device in self.troubles:
                self._muting.add(device)
            case Control.UNMUTED if device:
                self._muting.discard(device)
        visit.switch(now, is_paused=is_paused, is_muted=self.is_muted)
