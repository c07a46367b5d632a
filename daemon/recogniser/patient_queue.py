"""The patient's speech while it waits to be recognised. Times are the machine's monotonic clock."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from daemon.asr.frontend.endpointer import ENDING_PAUSES, LEAD_IN
from daemon.asr.offline.cutting import cut_at_quietest
from daemon.asr.timing import MEL_STEP, RATE, WINDOW

LONGEST_QUEUE_S, LONGEST_SEGMENT_S = 120, 10
KEPT_PAUSES = 4  # of those that end a segment
QUIET_STEPS = 12  # of 10 ms: longer than the silence inside a word


@dataclass(frozen=True)
class QueuedSpeech:
    transcript: float
    start: float
    sound: np.ndarray | None  # None where speech was lost or cut

    @property
    def samples(self) -> int:
        return 0 if self.sound is None else len(self.sound)

    def split(self, longest_s: float) -> tuple["QueuedSpeech", "QueuedSpeech | None"]:
        """At the quietest moment that leaves no scrap on either side."""
        longest = int(longest_s * RATE)
        if self.sound is None or len(self.sound) <= longest:
            return self, None
        first, last = longest // 2, min(longest, len(self.sound) - longest // 4)
        head, rest = cut_at_quietest(self.sound, first // MEL_STEP, last // MEL_STEP, QUIET_STEPS)
        rest_start = self.start + (len(self.sound) - len(rest)) / RATE
        return replace(self, sound=head), QueuedSpeech(self.transcript, rest_start, rest)


class PatientQueue:
    """When it is full the oldest speech goes, and a mark takes its place."""

    def __init__(self) -> None:
        self._waiting: deque[QueuedSpeech] = deque()
        self._windows: list[np.ndarray] = []  # of the open segment, or else the lead-in to the next
        self._transcript = self._end = 0.0
        self._pauses = ENDING_PAUSES

    def __bool__(self) -> bool:
        return bool(self._waiting)

    @property
    def is_in_segment(self) -> bool:
        return self._pauses < ENDING_PAUSES

    def add(self, transcript: float, start: float, window: np.ndarray, *, is_speech: bool) -> None:
        if transcript != self._transcript:
            self.cut()
        if is_speech and not self._windows:
            self._put(QueuedSpeech(transcript, start, None))
        was_in_segment, self._transcript, self._end = self.is_in_segment, transcript, start + WINDOW / RATE
        self._pauses = 0 if is_speech else self._pauses + 1
        self._windows.append(window.copy())
        if not self.is_in_segment:
            if was_in_segment:
                self._put(self._record(less=ENDING_PAUSES - KEPT_PAUSES))
            del self._windows[:-LEAD_IN]
        elif len(self._windows) * WINDOW > LONGEST_SEGMENT_S * RATE:
            head, rest = self._record().split(LONGEST_SEGMENT_S)
            self._put(head)
            self._windows = _in_windows(rest.sound) if rest and rest.sound is not None else []

    def cut(self) -> None:
        """The next window, if any, does not follow from the last."""
        if self.is_in_segment:
            self._put(self._record())
            if self._pauses < KEPT_PAUSES:
                self._put(QueuedSpeech(self._transcript, self._end - WINDOW / RATE, None))
        self._windows, self._pauses = [], ENDING_PAUSES

    def take(self, longest_s: float) -> QueuedSpeech:
        head, rest = self._waiting.popleft().split(longest_s)
        if rest:
            self._waiting.appendleft(rest)
        return head

    def _record(self, less: int = 0) -> QueuedSpeech:
        sound = np.concatenate(self._windows)
        return QueuedSpeech(
            self._transcript, self._end - len(sound) / RATE, sound[: len(sound) - less * WINDOW]
        )

    def _put(self, stretch: QueuedSpeech) -> None:
        self._waiting.append(stretch)
        excess = sum(each.samples for each in self._waiting) - LONGEST_QUEUE_S * RATE
        marks: dict[float, QueuedSpeech] = {}
        while excess > 0:
            lost = self._waiting.popleft()
            marks.setdefault(
                lost.transcript, replace(lost, start=lost.start + LEAD_IN * WINDOW / RATE, sound=None)
            )
            excess -= lost.samples
        self._waiting.extendleft(reversed(marks.values()))


def _in_windows(sound: np.ndarray) -> list[np.ndarray]:
    """The first may be short."""
    return np.split(sound, range(len(sound) % WINDOW or WINDOW, len(sound), WINDOW))
