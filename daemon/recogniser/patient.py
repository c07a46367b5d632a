"""Recognises the patient's speech for a transcript, in slices, sharing the captions' thread and model."""

import time
from collections.abc import Callable
from typing import Protocol

from daemon.asr.frontend.endpointer import Segment
from daemon.asr.timing import RATE
from daemon.common.systemd import log
from daemon.protocol.events import Gap, Unclear, Word
from daemon.protocol.ids import TranscriptId
from daemon.protocol.recogniser import PatientWords
from daemon.recogniser.patient_queue import PatientQueue, QueuedSpeech

BUDGET_S = 0.3  # the time for one slice: the doctor's first pass is due 0.4 s after the doctor is heard
SHORTEST_SLICE_S, FIRST_SLICE_S, LONGEST_SLICE_S = 1.5, 2.0, 6.0
SENTENCE_OVER_S = 2.0


class SegmentRecogniser(Protocol):
    def recognise(self, segment: Segment) -> list[Word | Unclear]: ...
    def close(self) -> list[Word | Unclear]: ...


NewRecogniser = Callable[[], SegmentRecogniser]


class PatientRecogniser:
    def __init__(self, new_recogniser: NewRecogniser) -> None:
        self.queue = PatientQueue()
        self._new_recogniser = new_recogniser
        self._recogniser: SegmentRecogniser | None = None
        self._transcript = TranscriptId(0)  # the transcript that `_recogniser` is working for
        self._unfinished_at: float | None = None  # the end of a sentence that may go on
        self._slice_s = FIRST_SLICE_S

    def has_work(self, now: float) -> bool:
        if self.queue or self._unfinished_at is None:
            return bool(self.queue)
        return not self.queue.is_in_segment and now - self._unfinished_at > SENTENCE_OVER_S

    def work(self) -> list[PatientWords]:
        """Recognises one slice of the queue, or finishes the last sentence if the queue is empty."""
        if not self.queue:
            return self._finish()
        speech, words = self.queue.take(self._slice_s), []
        if speech.sound is None or speech.transcript != self._transcript:
            words = self._finish()
        if speech.transcript != self._transcript:
            self._recogniser, self._transcript = None, speech.transcript
        return [*words, PatientWords(speech.transcript, tuple(self._recognise(speech)))]

    def forget(self) -> None:
        """Drops the recogniser, and the words that it remembers, once the last of them have been sent."""
        if not self.queue and self._unfinished_at is None:
            self._recogniser = None

    def _finish(self) -> list[PatientWords]:
        was_unfinished, self._unfinished_at = self._unfinished_at is not None, None
        if self._recogniser and was_unfinished:
            return [PatientWords(self._transcript, tuple(self._recogniser.close()))]
        return []

    def _recognise(self, speech: QueuedSpeech) -> list[Word | Unclear] | list[Gap]:
        if speech.sound is None:
            return [Gap(speech.start)]
        began, seconds = time.monotonic(), speech.samples / RATE
        try:
            self._recogniser = self._recogniser or self._new_recogniser()
            words = self._recogniser.recognise(Segment(speech.sound, speech.start))
        except Exception as error:  # noqa: BLE001 - captions must go on, and the message could hold speech
            log.error(f"Some of the patient's words were lost to {type(error).__name__}")
            self._recogniser = None
            return [Gap(speech.start + seconds / 2)]
        self._unfinished_at = speech.start + seconds
        self._fit_slices(seconds, time.monotonic() - began)
        return words

    def _fit_slices(self, seconds: float, took_s: float) -> None:
        """Fits the slice length to the budget. A short slice costs more a second, so counts only if slow."""
        if took_s > BUDGET_S or seconds > self._slice_s / 2:
            fitting_s = self._slice_s * (BUDGET_S / max(took_s, BUDGET_S / 1.1))
            self._slice_s = min(max(fitting_s, SHORTEST_SLICE_S), LONGEST_SLICE_S)
