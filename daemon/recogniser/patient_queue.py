"""The patient's speech while it waits to be recognised. Times are the machine's monotonic clock."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from daemon.asr.frontend.endpointer import ENDING_PAUSES, LEAD_IN, Segment, SegmentBuffer
from daemon.asr.timing import RATE, WINDOW_S
from daemon.protocol.ids import TranscriptId

LONGEST_QUEUE_S, LONGEST_SEGMENT_S = 120, 10
WHOLE_AFTER = ENDING_PAUSES // 2  # silent windows; a segment that is cut sooner may lack its last words


@dataclass(frozen=True)
class QueuedSpeech:
    transcript: TranscriptId
    start: float
    sound: np.ndarray | None  # None where speech was lost or cut

    @property
    def samples(self) -> int:
        return 0 if self.sound is None else len(self.sound)


class PatientQueue:
    """A bounded queue of segments. When it is full, a gap takes the place of the oldest speech."""

    def __init__(self) -> None:
        self._waiting: deque[QueuedSpeech] = deque()
        self._buffer = SegmentBuffer(LONGEST_SEGMENT_S)
        self._transcript = TranscriptId(0)
        self._last_start: float | None = None  # the latest window's start, or None after a cut

    def __bool__(self) -> bool:
        return bool(self._waiting)

    @property
    def is_in_segment(self) -> bool:
        return self._buffer.endpointer.is_open

    def add(self, transcript: TranscriptId, start: float, window: np.ndarray, *, is_speech: bool) -> None:
        if transcript != self._transcript:
            self.cut()
        if is_speech and self._last_start is None:  # the speech began before the transcript did
            self._put(QueuedSpeech(transcript, start, None))
        self._transcript, self._last_start = transcript, start
        self._put_segment(self._buffer.accept_audio(window.copy(), is_speech=is_speech), start)

    def cut(self) -> None:
        """Ends the current segment, because the next window will not follow on from the last."""
        if self._last_start is not None:
            was_speaking = self._buffer.endpointer.pauses < WHOLE_AFTER
            self._put_segment(self._buffer.close(), self._last_start)
            if was_speaking:
                self._put(QueuedSpeech(self._transcript, self._last_start, None))
        self._last_start = None

    def take(self, longest_s: float) -> QueuedSpeech:
        """Returns the oldest speech. If it is too long, it is split so that neither part is very short."""
        speech = self._waiting.popleft()
        if speech.sound is None or (seconds := speech.samples / RATE) <= longest_s:
            return speech
        latest_s = min(longest_s - WINDOW_S, seconds - longest_s / 4)
        head, rest = Segment(speech.sound, speech.start).split(longest_s / 2, latest_s)
        self._waiting.appendleft(replace(speech, start=rest.start, sound=rest.sound))
        return replace(speech, sound=head.sound)

    def _put_segment(self, segment: Segment | None, last_start: float) -> None:
        if segment:
            origin = last_start + WINDOW_S - self._buffer.endpointer.position / RATE
            self._put(QueuedSpeech(self._transcript, origin + segment.start, segment.sound))

    def _put(self, speech: QueuedSpeech) -> None:
        self._waiting.append(speech)
        excess = sum(each.samples for each in self._waiting) - LONGEST_QUEUE_S * RATE
        marks: dict[TranscriptId, QueuedSpeech] = {}
        while excess > 0:
            lost = self._waiting.popleft()
            marks.setdefault(
                lost.transcript, replace(lost, start=lost.start + LEAD_IN * WINDOW_S, sound=None)
            )
            excess -= lost.samples
        self._waiting.extendleft(reversed(marks.values()))
