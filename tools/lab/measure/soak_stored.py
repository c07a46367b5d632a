"""Hours of visits and faults, as fast as they go. Only the first lap of the recording runs the model."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import numpy as np

from daemon.asr.frontend.frontend import AcousticFrontend
from daemon.asr.frontend.separation import EchoSeparator
from daemon.asr.loader import DecoderModels, Models
from daemon.asr.pipeline import Pipeline
from daemon.asr.timing import FRAME, RATE, WINDOW
from daemon.common.process import memory_mb
from daemon.config import Config
from daemon.protocol.events import MARKS, Word
from daemon.protocol.recogniser import RecogniserControl, RecogniserUpdate
from daemon.recogniser.capture.reconnect import NoSound
from daemon.recogniser.loop import CapturedBlock, RecognitionLoop
from daemon.room.room import Room
from hw.device import Control
from hw.video.band import Painter
from hw.video.burn_in import BurnInSettings
from hw.views import CaptionFrame
from models.acoustic.cache import EncoderCache
from models.acoustic.network import AcousticModel
from models.acoustic.shape import MELS_PER_FRAME
from models.clinic.knowledge import Knowledge

FAULTS = ("overrun", "unplugged", "static", "mute", "pause", "reload")
FAULT_WINDOWS, LEAD_FRAMES = 100, 64
REPORT_EVERY_S = 1800


class StoredNetwork(AcousticModel):
    """Replays the real model's stored output for each moment of the recording."""

    def __init__(self, real: AcousticModel, samples: int) -> None:
        self._real, self.pieces = real, real.pieces
        self.position, self.is_storing = 0, True
        self._frames = np.full((LEAD_FRAMES + samples // FRAME + 1, len(real.pieces) + 1), -30, np.float32)
        self._frames[:, -1] = 0

    def run(self, features: np.ndarray, memory: EncoderCache) -> np.ndarray:
        end, frames = LEAD_FRAMES + self.position // FRAME, len(features) // MELS_PER_FRAME - 1
        rows = slice(end - frames, end)
        if self.is_storing:
            self._frames[rows] = self._real.run(features, memory)
        memory.heard = memory.settled + frames
        return self._frames[rows].copy()


class Soak:
    """Acts as both the recogniser's link to the room and its audio source."""

    waiting = 0

    def __init__(self, models: Models, sound: np.ndarray, hours: float) -> None:
        self._windows = sound[: len(sound) - len(sound) % WINDOW].reshape(-1, WINDOW, 2).astype(np.float32)
        self._network, self._seconds = StoredNetwork(models.network, len(sound)), 3600 * hours
        self._pipeline = Pipeline(
            AcousticFrontend(EchoSeparator(), self._network), models.decoding.streaming_decoder
        )
        self._screen, self._page, self._now = BurnInSettings(), CaptionFrame(), 0.0
        self._room = Room(Config().starting_live(), [self._screen], self._now)
        self._delays: list[float] = []

    def reports(self) -> Iterator[dict[str, float]]:
        """Delays leave out compute time, which is given apart."""
        due, busy_s = REPORT_EVERY_S, time.process_time()
        for _ in RecognitionLoop(self._pipeline, self).run(self):
            if self._now >= due:
                yield {
                    "hours": due / 3600,
                    "memory_mb": round(memory_mb(os.getpid())),
                    "words": len(self._delays),
                    "delay_p50": round(float(np.median(self._delays)), 2),
                    "delay_p95": round(float(np.percentile(self._delays, 95)), 2),
                    "processor_s": round(time.process_time() - busy_s),
                }
                self._delays, due, busy_s = [], due + REPORT_EVERY_S, time.process_time()

    def recogniser_control(self) -> RecogniserControl:
        return self._room.recogniser_control

    def send(self, update: RecogniserUpdate) -> None:
        words = (event for event in update.events if isinstance(event, Word) and event.text not in MARKS)
        self._delays += [self._pipeline.seconds - word.end for word in words]
        self._room.on_update(replace(update, sent=self._now), self._now)
        page = self._room.views({self._screen: ""}, self._now)[self._screen].frame
        if page != self._page:
            Painter(self._screen, (1280, 720)).patches(page)
            self._page = page

    def __iter__(self) -> Iterator[CapturedBlock | NoSound | None]:
        rng = np.random.default_rng(0)
        yield from self._lap("", 0)
        self._network.is_storing = False
        for fault in cycle(FAULTS):
            if self._now > self._seconds + 60:
                return
            self._room.press(Control.NEW_VISIT, None, self._now)
            yield from self._lap(fault, int(rng.integers(len(self._windows) - FAULT_WINDOWS - 1)))

    def _lap(self, fault: str, at: int) -> Iterator[CapturedBlock | NoSound | None]:
        static = np.random.default_rng(0)
        for n, window in enumerate(self._windows):
            self._now, self._network.position = self._now + WINDOW / RATE, (n + 1) * WINDOW
            if fault == "pause" and n in (at, at + FAULT_WINDOWS):
                self._room.press(Control.PAUSE, None, self._now)
            elif fault == "reload" and n == at:
                decoding = DecoderModels.of(Knowledge.shipped(), self._network.pieces)
                self._pipeline.renew(self._network, decoding.streaming_decoder)
            match fault if at <= n < at + FAULT_WINDOWS else "":
                case "overrun" if n == at:
                    yield None
                    continue
                case "unplugged":
                    yield NoSound("")
                    continue
                case "static" | "mute":
                    lapel = static.normal(0, 0.15 * (fault == "static"), WINDOW)
                    window = np.stack([lapel, window[:, 1]], axis=1)
            yield CapturedBlock(
                window, self.recogniser_control().stream, self.recogniser_control().live_since is None
            )
