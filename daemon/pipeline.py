"""Blocks of sound in, events out. It reads no clock and touches no device, so a replay is repeatable."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from daemon.events import Event, Gap, SpeakerChange
from daemon.listener import Listener
from daemon.separation.speakers import Speaker
from daemon.transcriber import Transcriber
from daemon.units import RATE, WINDOW


class Pipeline:
    def __init__(self, listener: Listener, new_transcriber: Callable[[], Transcriber]) -> None:
        self._listener, self._new_transcriber = listener, new_transcriber
        self._transcriber = new_transcriber()
        self._waiting = np.zeros((0, 2), np.float32)  # less than a window
        self._taken = 0  # samples that have been through
        self._is_private = False
        self.speaker = Speaker.PAUSE

    def feed(self, block: np.ndarray, backlog_s: float = 0.0, *, is_private: bool = False) -> list[Event]:
        """Take any number of (lapel, line) samples. `backlog_s` says how many seconds wait behind them.

        Private sound tells who is speaking, and never reaches recognition.
        """
        if self._is_private and not is_private:
            self._waiting = np.zeros_like(self._waiting)
        self._is_private = is_private
        sound = np.concatenate([self._waiting, block], dtype=np.float32)
        whole, self._waiting = np.split(sound, [len(sound) - len(sound) % WINDOW])
        return [event for each in whole.reshape(-1, WINDOW, 2) for event in self._step(each, backlog_s)]

    def flush(self) -> list[Event]:
        """Show every word heard so far, because the sound ends or breaks here."""
        silence = np.zeros((WINDOW, 2), np.float32)  # pushes the last sound through every stage
        events = self.feed(silence[len(self._waiting) :], is_private=self._is_private)
        events += self._step(silence, 0.0, cut=True)
        return events + self._transcriber.finish(now=self._taken / RATE)

    def mark_gap(self) -> list[Event]:
        events = self.flush()
        return events if self._is_private else [*events, Gap(self._taken / RATE)]

    def forget(self) -> None:
        """Drop all that has been said, shown or not. What is known of the room's echo stays."""
        self._listener.forget()
        self._transcriber = self._new_transcriber()
        self._waiting = np.zeros_like(self._waiting)

    def replay(self, blocks: Iterable[np.ndarray | None]) -> Iterator[Event]:
        """Run a whole stream as fast as possible. None marks sound that was lost."""
        for block in blocks:
            yield from self.mark_gap() if block is None else self.feed(block)
        yield from self.flush()

    def _step(self, window: np.ndarray, backlog_s: float, *, cut: bool = False) -> list[Event]:
        self._taken += WINDOW
        now, (lapel, line) = self._taken / RATE, window.T
        heard = self._listener.hear(lapel, line, backlog_s, cut=cut, is_private=self._is_private)
        events = self._transcriber.transcribe(heard, now)
        if self._is_private:
            events += self._transcriber.finish(now)
            if heard.ends_record and heard.speaker.includes_doctor:  # "twenty" may be half of a dose
                events.append(Gap(now))
        if heard.speaker != self.speaker:
            self.speaker = heard.speaker
            events.insert(0, SpeakerChange(heard.speaker, (self._taken - WINDOW) / RATE))
        return events
