"""The pipeline's first half: windows of audio in, encoder passes out. It does not depend on the search."""

import math
from dataclasses import dataclass

import numpy as np

from daemon.asr.frontend.activity import Activity, Separator, speaker_by_channel
from daemon.asr.frontend.encoder import EncoderPass, StreamingEncoder
from daemon.asr.frontend.endpointer import Endpointer, SegmentPart
from daemon.asr.frontend.voicing_gate import VoicingGate
from daemon.asr.timing import FRAME, RATE
from daemon.protocol.events import Speaker
from daemon.protocol.health import SILENCE_DB
from models.acoustic.network import AcousticModel

HOP, LONGEST_HOP = 6, 20  # the fewest new frames for a pass: one every 0.5 s, and every 1.6 s when far behind
FIRST_HOP = 10  # a segment starts with its lead-in


@dataclass(frozen=True)
class FrontendOutput:
    speaker: Speaker
    new_pass: EncoderPass | None = None
    ends_segment: bool = False
    level_db: float = SILENCE_DB  # the level of the audio that goes to the model
    activity: Activity = Activity.NONE


class AcousticFrontend:
    def __init__(self, separator: Separator, network: AcousticModel) -> None:
        self._separator, self.network = separator, network
        self._endpointer = Endpointer(separator.lag)
        self._encoder = StreamingEncoder()
        self._voicing_gate = VoicingGate()
        self._hop = FIRST_HOP
        self._was_private = False

    @property
    def is_in_segment(self) -> bool:
        return self._endpointer.is_open

    def forget(self) -> None:
        self._endpointer.forget()
        self._encoder = StreamingEncoder()

    def accept_audio(
        self,
        lapel: np.ndarray,
        line: np.ndarray,
        backlog_s: float = 0,
        *,
        cut: bool = False,
        is_private: bool = False,
    ) -> FrontendOutput:
        """Takes one window, with `backlog_s` seconds queued behind it. `cut` or privacy ends a segment."""
        window = self._separator.separate(lapel, line)
        is_noise = not is_private and self._voicing_gate.ignores(window.activity, window.sound)
        activity = Activity.NONE if is_noise else window.activity
        speaker = speaker_by_channel(activity)
        sound = np.zeros_like(window.sound) if is_private else window.sound
        if self._was_private:
            sound[: self._separator.lag] = 0
        cut, self._was_private = cut or is_private, is_private
        part = self._endpointer.accept_audio(
            sound,
            is_speech=speaker.includes_doctor and not is_private,
            cut=cut,
            is_late=self._voicing_gate.is_closed,
        )
        if part is None:
            return FrontendOutput(speaker, activity=activity)
        if part.is_first:
            self._encoder.begin(part.start, self.network)
            self._hop = FIRST_HOP
        self._encoder.add(part.sound)
        new_pass = None
        if self._is_pass_due(part, backlog_s, cut):
            new_pass, self._hop = self._encoder.run(), HOP
            self._voicing_gate.count_pass(found_speech=self._encoder.holds_speech)
        if part.is_last:
            self._encoder.end()
        level_db = max(SILENCE_DB, 10 * math.log10(np.mean(sound**2) + 1e-20))
        return FrontendOutput(speaker, new_pass, part.is_last, level_db, activity)

    def _is_pass_due(self, part: SegmentPart, backlog_s: float, cut: bool) -> bool:
        new_frames = self._encoder.new_frames
        if part.is_last:
            return new_frames >= (1 if cut else HOP)  # after a pause, less than a hop is all pause
        if backlog_s * RATE >= HOP * FRAME:  # a longer hop is cheaper, so the backlog shrinks
            return new_frames >= LONGEST_HOP
        # Passes go on during a short pause, because even then one can change a word.
        return new_frames >= self._hop
