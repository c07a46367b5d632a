"""Blocks of sound in, events out. It reads no clock and touches no device, so a replay is repeatable."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from daemon.dropouts import Dropouts
from daemon.events import Event, RecordEnd, SpeakerChange
from daemon.listener import Listener
from daemon.separation.speakers import Speaker
from daemon.signal_watch import SignalWatch
from daemon.transcriber import Transcriber
from daemon.units import RATE, WINDOW

BREATH_S = 1.5  # the doctor's speech this near both sides of a cut may be one sentence

Overhear = Callable[[np.ndarray, float, bool], None]  # a window of the line, its start, and if it is speech


class Pipeline:
    def __init__(self, listener: Listener, new_transcriber: Callable[[], Transcriber]) -> None:
        self._listener, self._new_transcriber = listener, new_transcriber
        self._transcriber = new_transcriber()
        self._waiting = np.zeros((0, 2), np.float32)  # less than a window
        self._taken = 0  # samples that have been through
        self._is_private = False
        self._spoke_at = {False: -math.inf, True: -math.inf}  # by whether it was in private
        self._owes_words = False  # of a record that has ended
        self._dropouts = Dropouts()
        self._is_blanked = False  # whether the next window starts with silence that the lapel did not give
        self.watch, self.speaker = SignalWatch(), Speaker.PAUSE

    def feed(
        self,
        block: np.ndarray,
        backlog_s: float = 0.0,
        *,
        is_private: bool = False,
        overhear: Overhear | None = None,
    ) -> list[Event]:
        """Take any number of (lapel, line) samples. `backlog_s` says how many seconds wait behind them.

        Private sound tells who is speaking, and never reaches the doctor's recognition. `overhear` is
        given the line all the same, so leave it out during a pause.
        """
        events: list[Event] = []
        if self._is_private and not is_private:
            self._blank_waiting()
            if self.seconds - self._spoke_at[True] < BREATH_S:
                events += self._break_off()
        self._is_private = is_private
        sound = np.concatenate([self._waiting, block], dtype=np.float32)
        whole, self._waiting = len(sound) - len(sound) % WINDOW, sound[:0]
        for window in sound[:whole].reshape(-1, WINDOW, 2):
            events += self._step(window, backlog_s)
            if overhear:
                overhear(window[:, 1], (self._taken - WINDOW) / RATE, self._listener.hears_patient)
            if self._lapel_fails_in(window):
                events += self._mark_gap()
        self._waiting = sound[whole:]
        return events

    def flush(self) -> list[Event]:
        """Show every word heard so far, because the sound ends here."""
        return self._drain() + self._transcriber.finish(self.seconds)

    def mark_gap(self) -> list[Event]:
        """Sound was lost before it could be fed."""
        self._dropouts.skip()
        return self._mark_gap()

    def forget(self) -> None:
        """Drop all that has been said, shown or not. What is known of the room's echo stays."""
        self._listener.forget()
        self._transcriber = self._new_transcriber()
        self._blank_waiting()
        self._spoke_at[False], self._owes_words = -math.inf, False

    def renew(self, new_transcriber: Callable[[], Transcriber]) -> None:
        """Use other words, from the next record on."""
        self._new_transcriber = new_transcriber
        self._transcriber.take_words_of(new_transcriber())

    def replay(self, blocks: Iterable[np.ndarray | None]) -> Iterator[Event]:
        """Run a whole stream as fast as possible. None marks sound that was lost."""
        for block in blocks:
            yield from self.mark_gap() if block is None else self.feed(block)
        yield from self.flush()

    @property
    def seconds(self) -> float:
        return self._taken / RATE

    @property
    def seconds_fed(self) -> float:
        return (self._taken + len(self._waiting)) / RATE

    @property
    def is_at_rest(self) -> bool:
        """No word of the doctor's is on its way."""
        return not (self._listener.is_in_record or self._owes_words)

    def _mark_gap(self) -> list[Event]:
        events = self._drain()
        if self._is_private:
            self._spoke_at[True] = self.seconds  # the doctor may have resumed, and spoken, in the lost sound
            return events
        return events + self._break_off()

    def _break_off(self) -> list[Event]:
        self._owes_words = False
        return self._transcriber.break_off(self.seconds)

    def _blank_waiting(self) -> None:
        self._waiting = np.zeros_like(self._waiting)
        self._is_blanked = len(self._waiting) > 0

    def _lapel_fails_in(self, window: np.ndarray) -> bool:
        """Whether static begins here, or a dropout cuts speech."""
        if self._is_blanked:
            self._is_blanked = False
            self._dropouts.skip()
            return False
        had_static = bool(self.watch.fault)
        self.watch.add(window, self.speaker)
        return self._dropouts.cuts_speech(window) or (bool(self.watch.fault) and not had_static)

    def _drain(self) -> list[Event]:
        silence = np.zeros((WINDOW, 2), np.float32)  # pushes the last sound through every stage
        last, self._waiting = np.concatenate([self._waiting, silence])[:WINDOW], silence[:0]
        return self._step(last, 0.0) + self._step(silence, 0.0, cut=True)

    def _step(self, window: np.ndarray, backlog_s: float, *, cut: bool = False) -> list[Event]:
        self._taken += WINDOW
        lapel, line = window.T
        heard = self._listener.hear(lapel, line, backlog_s, cut=cut, is_private=self._is_private)
        events = self._transcriber.transcribe(heard, self.seconds)
        if self._owes_words or heard.ends_record:
            self._owes_words = not any(isinstance(event, RecordEnd) for event in events)
        if heard.speaker.includes_doctor:
            self._spoke_at[self._is_private] = self.seconds
            if self._is_private and self.seconds - self._spoke_at[False] < BREATH_S:
                self._spoke_at[False] = -math.inf  # one mark is enough
                events += self._break_off()
        if heard.speaker != self.speaker:
            self.speaker = heard.speaker
            events.insert(0, SpeakerChange(heard.speaker, (self._taken - WINDOW) / RATE))
        return events
