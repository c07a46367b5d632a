"""The pipeline's first half: windows of sound in, acoustic passes out. Search has no say in it."""

from dataclasses import dataclass

import numpy as np

from daemon.acoustics.normaliser import Normaliser
from daemon.acoustics.passes import Pass, RecordPasses
from daemon.separation.records import Recorder
from daemon.separation.speakers import Separator, Speaker
from daemon.units import FRAME, RATE
from models.acoustic.network import Network
from models.acoustic.speech_statistics import SpeechStatistics

HOP, LONGEST_HOP = 5, 20  # frames from one pass to the next: 0.4 s, and 1.6 s when far behind
FIRST_HOP = 2 * HOP  # the first is all lead-in


@dataclass(frozen=True)
class Heard:
    speaker: Speaker
    new_pass: Pass | None = None
    ends_record: bool = False


class Listener:
    def __init__(self, separator: Separator, network: Network) -> None:
        self._separator, self._network = separator, network
        self._recorder = Recorder(separator.lag)
        self._normaliser = Normaliser(SpeechStatistics.shipped())
        self._record: RecordPasses | None = None
        self._least_hop = FIRST_HOP

    def hear(
        self, lapel: np.ndarray, line: np.ndarray, backlog_s: float = 0.0, *, cut: bool = False
    ) -> Heard:
        """Take one window. `backlog_s` more are waiting; `cut` ends any record here."""
        window = self._separator.separate(lapel, line)
        part = self._recorder.add(window, cut=cut)
        if part is None:
            return Heard(window.speaker)
        if self._record is None:
            self._record, self._least_hop = (
                RecordPasses(self._network, self._normaliser, part.start),
                FIRST_HOP,
            )
        record = self._record
        record.add(part.sound)

        if cut:
            hop = 1
        elif part.is_last:
            hop = HOP  # fewer frames than this are all pause, and could change nothing
        else:  # a longer hop costs less a second, so a backlog shrinks by itself
            hop = min(
                max(self._least_hop, record.unheard_frames + int(backlog_s * RATE / FRAME)), LONGEST_HOP
            )
        new_pass = None
        if record.unheard_frames >= hop:
            new_pass, self._least_hop = record.run(), HOP
        if part.is_last:
            record.close()
            self._record = None
        return Heard(window.speaker, new_pass, part.is_last)
