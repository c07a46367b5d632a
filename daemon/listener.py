"""The pipeline's first half: windows of sound in, acoustic passes out. Search has no say in it."""

import math
from dataclasses import dataclass

import numpy as np

from daemon.acoustics.doze import Doze
from daemon.acoustics.passes import Pass, Passes
from daemon.separation.levels import SILENCE_DB
from daemon.separation.records import Recorder, RecordPart
from daemon.separation.speakers import Separator, Speaker, Window
from daemon.separation.static import Static
from daemon.units import FRAME, RATE
from models.acoustic.network import Network

HOP, LONGEST_HOP = 5, 20  # frames from one pass to the next: 0.4 s, and 1.6 s when far behind
FIRST_HOP = 2 * HOP  # a record's first hop is all lead-in


@dataclass(frozen=True)
class Heard:
    speaker: Speaker
    new_pass: Pass | None = None
    ends_record: bool = False
    level_db: float = SILENCE_DB  # of what goes to the model


class Listener:
    def __init__(self, separator: Separator, network: Network) -> None:
        self._separator, self._network = separator, network
        self._recorder = Recorder(separator.lag)
        self._passes = Passes(network)
        self._static, self._doze = Static(), Doze()
        self._hop = FIRST_HOP
        self._was_private = False
        self.hears_patient = False  # in the last window

    @property
    def is_in_record(self) -> bool:
        return self._recorder.is_open

    def forget(self) -> None:
        self._recorder.forget()
        self._passes = Passes(self._network)

    def hear(
        self,
        lapel: np.ndarray,
        line: np.ndarray,
        backlog_s: float = 0,
        *,
        cut: bool = False,
        is_private: bool = False,
    ) -> Heard:
        """Take one window. `backlog_s` more are waiting. `cut` or private sound ends any record."""
        self._static.add(lapel)
        if self._static.drowns_lapel:
            lapel = np.zeros_like(lapel)  # or the thresholds and the canceller would learn from it
        window = self._separator.separate(lapel, line)
        self.hears_patient = window.speaker in (Speaker.PATIENT, Speaker.BOTH)
        if not is_private and self._doze.ignores(window.speaker, window.sound):
            window = Window(Speaker.PAUSE, window.sound)
        kept = Window(Speaker.PAUSE, np.zeros_like(window.sound)) if is_private else window
        if self._was_private:
            kept.sound[: self._separator.lag] = 0
        cut, self._was_private = cut or is_private, is_private
        part = self._recorder.add(kept, cut=cut, is_late=self._doze.is_dozing)
        if part is None:
            return Heard(window.speaker)
        if part.is_first:
            self._passes.begin(part.start)
            self._hop = FIRST_HOP
        self._passes.add(part.sound)
        new_pass = None
        if self._is_pass_due(part, backlog_s, cut):
            new_pass, self._hop = self._passes.run(), HOP
            self._doze.count_pass(found_speech=self._passes.holds_speech)
        if part.is_last:
            self._passes.end()
        level_db = max(SILENCE_DB, 10 * math.log10(np.mean(kept.sound**2) + 1e-20))
        return Heard(window.speaker, new_pass, part.is_last, level_db)

    def _is_pass_due(self, part: RecordPart, backlog_s: float, cut: bool) -> bool:
        unheard = self._passes.unheard_frames
        if part.is_last:
            return unheard >= (1 if cut else HOP)  # after a pause, less than a hop is all pause
        if backlog_s * RATE >= HOP * FRAME:  # a longer hop costs less a second, so the backlog shrinks
            return unheard >= LONGEST_HOP
        return unheard >= self._hop
