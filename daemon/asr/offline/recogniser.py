"""Recognises one speaker a whole segment at a time, through the decoding loop that live captions use.

No word is due before its segment ends, so the acoustic model runs each frame once, with all that follows it.
"""

from collections import deque
from collections.abc import Iterable

import numpy as np

from daemon.asr.decoder.stabiliser import OfflineStabiliser
from daemon.asr.frontend.encoder import OfflineEncoder
from daemon.asr.frontend.endpointer import Segment
from daemon.asr.frontend.frontend import FrontendOutput
from daemon.asr.loader import Models
from daemon.asr.timing import FRAME_S, RATE, WINDOW
from daemon.protocol.events import Event, Speaker, Unclear, Word

STEP_FRAMES = 16  # search keeps only the last few seconds, so it takes a segment in steps
SPOKEN_DB = 22  # a window this far under its segment's loudest is a pause


class OfflineRecogniser:
    """Takes one speaker's segments in order. A segment's last number or mark may wait for the next."""

    def __init__(self, models: Models) -> None:
        self._encoder = OfflineEncoder(models.network)
        self._decoder = models.decoding.streaming_decoder(new_stabiliser=OfflineStabiliser)
        self._now = 0.0

    @property
    def spoke_until(self) -> float:
        """The end of the last word, even one that is held back."""
        return self._decoder.spoke_until

    def recognise(self, segment: Segment) -> list[Word | Unclear]:
        if not (whole := self._encoder.encode(segment)):
            return []
        events, windows = self._decoder.note_silence(segment.start, is_paused=True), _windows(segment)
        for at in range(0, whole.settles, STEP_FRAMES):
            step = whole.part(slice(at, at + STEP_FRAMES))
            is_last = at + step.settles == whole.settles
            self._now = whole.segment_start + (at + step.settles) * FRAME_S
            while windows and windows[0][1] <= self._now:
                self._decoder.accept_window(*windows.popleft())
            events += self._decoder.accept_pass(step, self._now, ends_segment=is_last)
        return _text_of(events)

    def answered(self, now: float) -> list[Word | Unclear]:
        """Ends the open sentence, if it can end, because the other speaker has begun."""
        return _text_of(self._decoder.note_silence(now, is_paused=True, is_answered=True))

    def close(self) -> list[Word | Unclear]:
        """Flushes the words that are held back, with the sentence's mark."""
        return _text_of(self._decoder.finish(self._now))


def _text_of(events: Iterable[Event]) -> list[Word | Unclear]:
    return [event for event in events if isinstance(event, Word | Unclear)]


def _windows(segment: Segment) -> deque[tuple[FrontendOutput, float]]:
    """Each window's level and end time. Confidence weighs a word's loudness against the speech around it."""
    windows = segment.sound[: len(segment.sound) // WINDOW * WINDOW].reshape(-1, WINDOW)
    levels = 10 * np.log10((windows**2).mean(axis=1) + 1e-11)
    faintest = levels.max() - SPOKEN_DB
    return deque(
        (
            FrontendOutput(Speaker.DOCTOR if level > faintest else Speaker.PAUSE, level_db=level),
            segment.start + n * WINDOW / RATE,
        )
        for n, level in enumerate(levels.tolist(), 1)
    )
