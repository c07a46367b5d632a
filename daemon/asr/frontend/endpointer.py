"""Endpointing: cuts a stream of 0.1 s windows into segments of speech (Zhao, 3.1, calls them records)."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from daemon.asr.timing import FRAME, MEL_STEP, RATE, WINDOW

# These lengths are in windows.
LEAD_IN, LONGEST_LEAD_IN = 4, 10  # kept from before speech is detected, since a word's onset is often faint
ENDING_PAUSES = 8  # of silence, to end a segment; its last sounds fade inside them

QUIET_STEPS = 24  # of 10 ms: longer than the hush inside a word, before a "t" or a "k"


@dataclass(frozen=True)
class SegmentPart:
    sound: np.ndarray
    start: int  # in samples of the stream
    is_first: bool
    is_last: bool


class Endpointer:
    """Emits each segment in parts, as its audio arrives. The audio is delayed by `lag` samples."""

    def __init__(self, lag: int = 0) -> None:
        self.position = -lag  # in samples, after the latest window
        self.pauses = ENDING_PAUSES  # windows since the last with speech
        self._recent: deque[np.ndarray] = deque(maxlen=LONGEST_LEAD_IN + 1)

    @property
    def is_open(self) -> bool:
        return self.pauses < ENDING_PAUSES

    def forget(self) -> None:
        self._recent.clear()
        self.pauses = ENDING_PAUSES

    def accept_audio(
        self, window: np.ndarray, *, is_speech: bool, cut: bool = False, is_late: bool = False
    ) -> SegmentPart | None:
        """The sound that this window adds to a segment, if one is open or it opens one.

        `cut` ends the segment. `is_late` says that the speech may have begun well before it was detected.
        """
        was_open = self.is_open
        self.pauses = 0 if is_speech else self.pauses + 1
        self.position += WINDOW
        self._recent.append(window)
        if not (was_open or is_speech):
            return None
        if cut:
            self.pauses = ENDING_PAUSES
        lead_in = 0 if was_open else LONGEST_LEAD_IN if is_late else LEAD_IN
        sound = np.concatenate(list(self._recent)[-lead_in - 1 :])
        return SegmentPart(sound, self.position - len(sound), is_first=not was_open, is_last=not self.is_open)


@dataclass(frozen=True)
class Segment:
    sound: np.ndarray
    start: float  # in seconds

    @property
    def end(self) -> float:
        return self.start + len(self.sound) / RATE

    def split(self, after_s: float, before_s: float) -> tuple["Segment", "Segment"]:
        """Cuts at the quietest moment between two offsets.

        The halves overlap, since the model takes a segment's first frame only as context.
        """
        first, last = (int(each * RATE) // MEL_STEP for each in (after_s, before_s))
        powers = np.square(self.sound[first * MEL_STEP : last * MEL_STEP]).reshape(-1, MEL_STEP).sum(axis=1)
        quiet = min(QUIET_STEPS, len(powers) // 3)
        at = (first + int(np.convolve(powers, np.ones(quiet), "valid").argmin()) + quiet // 2) * MEL_STEP
        head, rest = self.sound[: at + FRAME // 2], self.sound[at - FRAME :]
        return Segment(head, self.start), Segment(rest, self.start + (at - FRAME) / RATE)


class SegmentBuffer:
    """Gathers an endpointer's parts into whole segments of at most `longest_s`, for offline recognition."""

    def __init__(self, longest_s: float, lag: int = 0) -> None:
        self.endpointer = Endpointer(lag)
        self._longest_s = longest_s
        self._parts: list[np.ndarray] = []
        self._taken_until = -lag  # a lead-in may reach back into the last segment, and is trimmed to this

    def accept_audio(self, window: np.ndarray, *, is_speech: bool) -> Segment | None:
        if not (part := self.endpointer.accept_audio(window, is_speech=is_speech)):
            return None
        self._parts.append(part.sound[max(0, self._taken_until - part.start) :])
        self._taken_until = self.endpointer.position
        if part.is_last:
            return self._take()
        if sum(map(len, self._parts)) < self._longest_s * RATE:
            return None
        whole = self._take()
        head, rest = whole.split(len(whole.sound) / RATE / 2, len(whole.sound) / RATE)
        self._parts = [rest.sound]
        return head

    def close(self) -> Segment | None:
        """Ends any open segment, because the next window will not follow on from the last."""
        self.endpointer.forget()
        return self._take() if self._parts else None

    def _take(self) -> Segment:
        sound, self._parts = np.concatenate(self._parts), []
        return Segment(sound, (self._taken_until - len(sound)) / RATE)
