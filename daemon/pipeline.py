"""Blocks of sound in, events out. It reads no clock and touches no device, so a replay is repeatable."""

from collections.abc import Iterable, Iterator

import numpy as np

from daemon.events import Event, Gap, SpeakerChange
from daemon.listener import Listener
from daemon.separation.speakers import Speaker
from daemon.transcriber import Transcriber
from daemon.units import RATE, WINDOW


class Pipeline:
    def __init__(self, listener: Listener, transcriber: Transcriber) -> None:
        self._listener, self._transcriber = listener, transcriber
        self._waiting = np.zeros((0, 2), np.float32)  # less than a window
        self._taken = 0  # samples that have been through
        self._speaker = Speaker.PAUSE

    def feed(self, block: np.ndarray, backlog_s: float = 0.0) -> list[Event]:
        """Take any number of (lapel, line) samples. `backlog_s` says how many seconds wait behind them."""
        sound = np.concatenate([self._waiting, block], dtype=np.float32)
        whole, self._waiting = np.split(sound, [len(sound) - len(sound) % WINDOW])
        events = []
        for window in whole.reshape(-1, WINDOW, 2):
            self._taken += WINDOW
            events += self._step(window, backlog_s, cut=False)
        return events

    def flush(self) -> list[Event]:
        """Show every word heard so far, because the sound ends or breaks here."""
        silence = np.zeros((WINDOW, 2), np.float32)  # pushes the last sound through every stage
        events = self.feed(silence[len(self._waiting) :])
        self._taken += WINDOW
        events += self._step(silence, 0.0, cut=True)
        return events + self._transcriber.finish(now=self._taken / RATE)

    def mark_gap(self) -> list[Event]:
        return [*self.flush(), Gap(self._taken / RATE)]

    def replay(self, blocks: Iterable[np.ndarray | None]) -> Iterator[Event]:
        """Run a whole stream as fast as possible. None marks sound that was lost."""
        for block in blocks:
            yield from self.mark_gap() if block is None else self.feed(block)
        yield from self.flush()

    def _step(self, window: np.ndarray, backlog_s: float, *, cut: bool) -> list[Event]:
        lapel, line = window.T
        heard = self._listener.hear(lapel, line, backlog_s, cut=cut)
        events = self._transcriber.transcribe(heard, now=self._taken / RATE)
        if heard.speaker != self._speaker:
            self._speaker = heard.speaker
            events.insert(0, SpeakerChange(heard.speaker, max(0, self._taken - WINDOW) / RATE))
        return events
