"""The thread that feeds the pipeline, follows the room's control messages, and sends it updates."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from daemon.asr.pipeline import Overhear, Pipeline
from daemon.asr.timing import RATE, WINDOW
from daemon.common.process import return_free_memory
from daemon.common.systemd import log
from daemon.protocol.events import Event, NewVisit, Speaker, SpeakerChange
from daemon.protocol.health import SILENCE_DB, Caution, Fault, RecogniserHealth
from daemon.protocol.ids import StreamId
from daemon.protocol.recogniser import Link, OpenTranscript, PatientWords, RecogniserUpdate
from daemon.recogniser.capture.reconnect import NoSound
from daemon.recogniser.patient import NewRecogniser, PatientRecogniser
from hw.errors import DeviceError

LATE_S = 3


@dataclass(frozen=True)
class CapturedBlock:
    sound: np.ndarray
    stream: StreamId
    is_private: bool
    spoken_at: float = 0.0
    transcript: OpenTranscript | None = None  # the transcript that was on when the block was captured


class CaptureQueue(Protocol):
    @property
    def waiting(self) -> float:
        """Samples that are yet to be taken."""

    def __iter__(self) -> Iterator[CapturedBlock | NoSound | None]:
        """Yields each block, or None where sound was lost."""


def peak_db(sound: np.ndarray) -> float:
    """The level in dBFS, measured from trough to peak so that a card's DC offset does not count."""
    return max(SILENCE_DB, float(20 * np.log10(np.ptp(sound) / 2 + 1e-9)))


class RecognitionLoop:
    """Sends updates from its own thread, so that a stalled terminal cannot hold up the picture."""

    def __init__(self, pipeline: Pipeline, room: Link, new_recogniser: NewRecogniser | None = None) -> None:
        self._pipeline, self._room = pipeline, room
        self._patient = PatientRecogniser(new_recogniser) if new_recogniser else None
        self._epoch = 0.0  # when the pipeline's time began, had no sound been lost
        self._began, self._stream = time.monotonic(), room.recogniser_control().stream
        self._has_listened = False
        self._no_sound: NoSound | None = None
        self._unreported: list[np.ndarray] = []  # the sound since the last update
        self._lapel_db, self._health = SILENCE_DB, RecogniserHealth()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def run(self, sound: CaptureQueue) -> Iterator[Event]:
        try:
            for captured in sound:
                yield from self._follow_stream()
                if isinstance(captured, NoSound):
                    yield from self._wait(captured)
                elif captured:
                    yield from self._accept(captured, sound.waiting / RATE)
                elif not self._no_sound:
                    yield from self._sent(self._mark_gap())
                if sound.waiting < WINDOW:
                    self._recognise_patient(time.monotonic())
        except DeviceError:
            yield from self._sent(self._mark_gap())  # what came before is still shown
            raise
        yield from self._sent(self._pipeline.flush())
        self._cut_patient()
        while self._patient and self._patient.has_work(math.inf):
            self._sent([], self._patient.work())

    def _recognise_patient(self, now: float) -> None:
        """Recognises a slice of the patient's speech, if the pipeline is idle, so no caption waits."""
        if self._patient and self._patient.has_work(now) and self._pipeline.is_at_rest:
            self._sent([], self._patient.work())

    def _cut_patient(self) -> None:
        if self._patient:
            self._patient.queue.cut()

    def _overhear(self, wanted: OpenTranscript | None) -> Overhear | None:
        if not (self._patient and wanted):
            self._cut_patient()
            return None
        queue = self._patient.queue

        def overhear(window: np.ndarray, start: float, is_speech: bool) -> None:
            if self._epoch + start >= wanted.since:
                queue.add(wanted.transcript, self._epoch + start, window, is_speech=is_speech)
            else:
                queue.cut()

        return overhear

    def _follow_stream(self) -> Iterator[Event]:
        control = self._room.recogniser_control()
        if self._patient and not control.transcript:
            self._patient.forget()
        if (stream := control.stream) != self._stream:
            self._stream = stream
            if self._has_listened:
                self._pipeline.forget()
                return_free_memory()
                self._has_listened = False
                yield NewVisit(self.seconds)

    def _mark_gap(self) -> list[Event]:
        self._health = replace(self._health, gaps=self._health.gaps + 1)
        self._cut_patient()
        return self._pipeline.mark_gap()

    def _wait(self, no_sound: NoSound) -> list[Event]:
        events = self._mark_gap() if self._has_listened and not self._no_sound else []
        if no_sound.reason and no_sound != self._no_sound:
            log.error(no_sound.reason)
        self._no_sound, self._lapel_db = no_sound, SILENCE_DB
        self._health = RecogniserHealth(gaps=self._health.gaps)
        return self._sent(events)

    def _accept(self, captured: CapturedBlock, backlog_s: float) -> list[Event]:
        is_private = captured.is_private or captured.stream != self._stream
        events = self._pipeline.mark_gap() if self._no_sound and not is_private else []
        if self._no_sound and self._no_sound.reason:
            log.info("The sound card works again")
        self._no_sound, self._has_listened = None, self._has_listened or not is_private
        self._epoch = captured.spoken_at - self._pipeline.seconds_fed
        # A visit that has just ended still gets its patient's last words.
        overhear = self._overhear(None if captured.is_private else captured.transcript)
        events += self._pipeline.feed(captured.sound, backlog_s, is_private=is_private, overhear=overhear)
        self._unreported.append(captured.sound)
        if is_due := sum(map(len, self._unreported)) >= WINDOW:
            sound = np.asfortranarray(np.concatenate(self._unreported))  # columns are then fast to read
            self._measure(sound, backlog_s)
            self._unreported.clear()
        return self._sent(events) if events or is_due else []

    def _measure(self, sound: np.ndarray, backlog_s: float) -> None:
        self._lapel_db, line_db = map(peak_db, sound.T)
        caution = Caution.LATE if backlog_s >= LATE_S else self._pipeline.monitor.caution
        self._health = RecogniserHealth(backlog_s, line_db, self._health.gaps, caution=caution)

    def _sent(self, events: list[Event], patient: Sequence[PatientWords] = ()) -> list[Event]:
        events = [
            each if isinstance(each, SpeakerChange) else replace(each, shown=self.seconds) for each in events
        ]
        speaker, fault = self._pipeline.speaker, self._pipeline.monitor.fault
        if self._no_sound:
            speaker, fault = Speaker.PAUSE, Fault.NO_CARD if self._no_sound.reason else None
        update = RecogniserUpdate(
            self._stream, time.monotonic(), speaker, self._lapel_db, tuple(events), fault, self._health
        )
        self._room.send(replace(update, epoch=self._epoch, patient=tuple(patient)))
        return events
