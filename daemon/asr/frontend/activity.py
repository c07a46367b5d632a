"""Which channels carry a voice in each 0.1 s window, and from that, who is speaking."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Protocol

import numpy as np

from daemon.protocol.events import Speaker


class Activity(Flag):
    """The channels that carry a voice, regardless of whose voice it is."""

    NONE = 0
    NEAR = auto()  # at the microphone, and more than the other channel's echo
    FAR = auto()  # on the other channel, which on a box is the call's line

    @classmethod
    def of(cls, *, near: bool, far: bool) -> "Activity":
        return (cls.NEAR if near else cls.NONE) | (cls.FAR if far else cls.NONE)


@dataclass(frozen=True)
class SeparatedWindow:
    activity: Activity
    sound: np.ndarray  # the microphone's signal, with the other channel's voice suppressed


class Separator(Protocol):
    """Removes the line's voice from one window of the lapel, and labels the window."""

    lag: int  # samples by which a window's sound trails its input

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> SeparatedWindow: ...


def speaker_by_channel(activity: Activity) -> Speaker:
    """Takes any voice at the lapel for the doctor's, and any on the line for the patient's."""
    if Activity.NEAR in activity:
        return Speaker.BOTH if Activity.FAR in activity else Speaker.DOCTOR
    return Speaker.PATIENT if Activity.FAR in activity else Speaker.PAUSE
