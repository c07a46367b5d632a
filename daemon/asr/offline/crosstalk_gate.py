"""A noise gate for one person's channel, against the other's voice in it (Gur, 4.5).

Gur sets one threshold from a channel's own histogram. This one also rises with the other channel,
by as much as is known to leak, so a soft word gets through and a loud neighbour does not.
"""

from collections import deque

import numpy as np

from daemon.asr.frontend.activity import Activity, SeparatedWindow
from daemon.asr.frontend.spectra import SLICE, SliceSpectra
from daemon.asr.frontend.voice_activity import WORST_LINE_NOISE_DB, VoiceActivityDetector, levels_of
from daemon.asr.offline.crosstalk import Leak
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.health import SILENCE_DB

MARGIN_DB = 8.0  # over the expected leak, which varies from sound to sound
DECAY_DB = 2.0  # per slice, as in a room that reverberates for 0.75 s
HELD_OPEN = 2  # windows after the owner is heard; it opens one before


class CrosstalkGate:
    """A separator for either person's microphone. With no `leak`, it only finds silences."""

    lag = WINDOW

    def __init__(self, leak: Leak | None, leak_back: Leak | None = None) -> None:
        self._leak, self._meter, self._spectra = (
            leak,
            VoiceActivityDetector(WORST_LINE_NOISE_DB),
            SliceSpectra(),
        )
        # The owner's voice comes back by both leaks, and must not shut its own gate.
        round_trip_db = leak.gain_db + leak_back.gain_db if leak and leak_back else -np.inf
        self._margin_db = min(MARGIN_DB, -round_trip_db / 2)
        self._on_its_way = deque([float(SILENCE_DB)] * int(leak.delay_s * RATE / SLICE) if leak else [])
        self._ringing = float(SILENCE_DB)
        self._waiting = SeparatedWindow(Activity.NONE, np.zeros(WINDOW, np.float32))
        self._owner_quiet_for = HELD_OPEN

    def separate(self, lapel: np.ndarray, line: np.ndarray) -> SeparatedWindow:
        """`lapel` is the owner's channel, and `line` the other's."""
        is_voice = self._meter.detects_voice(lapel)
        is_leak = self._meter.level < self._expected_db(line) + self._margin_db
        activity = Activity.of(near=is_voice and not is_leak, far=is_voice and is_leak)
        window, self._waiting = self._waiting, SeparatedWindow(activity, lapel)
        self._owner_quiet_for = 0 if Activity.NEAR in window.activity else self._owner_quiet_for + 1
        is_open = self._owner_quiet_for <= HELD_OPEN or Activity.NEAR in activity
        is_shut = window.activity is Activity.FAR and not is_open
        return SeparatedWindow(window.activity, np.zeros_like(window.sound)) if is_shut else window

    def _expected_db(self, other: np.ndarray) -> float:
        if self._leak is None:
            return -np.inf
        power = []
        for level in levels_of(self._spectra(other))[0].tolist():
            self._on_its_way.append(level)
            self._ringing = max(self._on_its_way.popleft(), self._ringing - DECAY_DB)
            power.append(10 ** (self._ringing / 10))
        return float(10 * np.log10(np.mean(power) + 1e-20)) + self._leak.gain_db
