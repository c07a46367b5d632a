"""A USB pedal, keypad or mute button."""

import time
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from typing import Annotated, Self

from evdev import InputDevice, ecodes
from evdev.eventio import EventIO
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from hw.device import Control, DeviceSettings, Report, Several, Wait
from hw.errors import DeviceError
from hw.panel.button import Button
from hw.views import View

RELEASED, PRESSED = 0, 1  # 2 is auto-repeat
NOTHING_TO_DO_S = 60.0


def _known_key(name: str) -> str:
    if not name.startswith(("KEY_", "BTN_")) or name not in ecodes.ecodes:
        raise ValueError(f"no key is called {name!r}; evtest shows each key's name, such as KEY_B or BTN_0")
    return name


KeyNames = Several[Annotated[str, StringConstraints(to_upper=True), AfterValidator(_known_key)]]


class KeypadSettings(DeviceSettings):
    """A USB pedal, keypad or mute button. Nothing else on the box receives its keys."""

    port: str = Field(min_length=1)
    """Its event device, best by its name in /dev/input/by-id/."""
    pause_keys: KeyNames = ("KEY_B",)
    """The keys that pause and resume, as evtest names them; many pedals type a b."""
    new_visit_keys: KeyNames = ()
    """The keys that start a new visit."""
    hold_keys: KeyNames = ()
    """The keys that hold and send. Held down, one withdraws a line."""
    mute_keys: KeyNames = ("KEY_MICMUTE",)
    """The keys that mute the call, and so pause the captions."""

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        named = len(self.pause_keys + self.new_visit_keys + self.hold_keys + self.mute_keys)
        if not named:
            raise ValueError("name a key in pause_keys, new_visit_keys, hold_keys or mute_keys")
        if len(self.by_key_code) < named:
            raise ValueError("a key is named twice in pause_keys, new_visit_keys, hold_keys and mute_keys")
        return self

    @property
    def by_key_code(self) -> dict[int, Control]:
        keys = {
            Control.PAUSE: self.pause_keys,
            Control.NEW_VISIT: self.new_visit_keys,
            Control.HOLD: self.hold_keys,
            Control.MUTE_KEY: self.mute_keys,
        }
        return {ecodes.ecodes[name]: control for control, names in keys.items() for name in names}

    @property
    def path(self) -> str:
        return self.port

    @property
    def controls(self) -> set[Control]:
        return set(self.by_key_code.values())

    def open(self, report: Report) -> "Keypad":
        try:
            with ExitStack() as opened:
                keys: InputDevice[str] = opened.enter_context(closing(InputDevice(self.port)))
                if self.by_key_code.keys().isdisjoint(
                    keys.capabilities(absinfo=False).get(ecodes.EV_KEY, ())
                ):
                    raise DeviceError(f"{self.port} has none of these keys; a pedal may have several ports")
                keys.grab()  # or its letters would be typed at the console
                opened.pop_all()
        except OSError as error:
            raise DeviceError(f"{self.port} is absent, in use or not a keypad: {error}") from None
        return Keypad(keys, self.by_key_code, report)


class Keypad:
    def __init__(self, keys: EventIO, controls: Mapping[int, Control], report: Report) -> None:
        self._keys = keys
        self._buttons = {code: Button(report, control) for code, control in controls.items()}

    def update(self, view: View) -> Wait:
        now = time.monotonic()
        with suppress(BlockingIOError):
            for event in self._keys.read():
                button = self._buttons.get(event.code) if event.type == ecodes.EV_KEY else None
                if button and event.value == PRESSED:
                    button.press(now)
                elif button and event.value == RELEASED:
                    button.release()
        for button in self._buttons.values():
            button.wait_until(now)
        long_at = min(button.long_at for button in self._buttons.values())
        return Wait(min(NOTHING_TO_DO_S, long_at - now), (self._keys.fileno(),))

    def close(self) -> None:
        with suppress(OSError):
            self._keys.close()
