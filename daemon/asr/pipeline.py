"""The live pipeline: audio blocks in, events out, with pauses and gaps handled. It reads no clock."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from daemon.asr.frontend.activity import Activity
from daemon.asr.frontend.frontend import AcousticFrontend
from daemon.asr.frontend.signal_quality import SignalMonitor
from daemon.asr.streaming import StreamingDecoder
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.events import Event, SegmentEnd, Speaker, SpeakerChange
from models.acoustic.network import AcousticModel

BREATH_S = 1.5  # the doctor's speech this near both sides of a cut may be one sentence

Overhear = Callable[[np.ndarray, float, bool], None]  # a window of the line, its start, and if it is speech


class Pipeline:
    def __init__(self, frontend: AcousticFrontend, new_decoder: Callable[[], StreamingDecoder]) -> None:
        self._frontend, self._new_decoder = frontend, new_decoder
        self._decoder = new_decoder()
        self._waiting = np.zeros((0, 2), np.float32)  # less than a window
        self._taken = 0  # samples processed so far
        self._is_private = False
        self._spoke_at = {False: -math.inf, True: -math.inf}  # the last speech, keyed by `is_private`
        self._owes_words = False  # whether an ended segment still has words to show
        self._is_blanked = False  # whether the next window starts with silence that the lapel did not give
        self._activity = Activity.NONE  # in the last window
        self.monitor, self.speaker = SignalMonitor(), Speaker.PAUSE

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
            events += self._step(self.monitor.without_static(window), backlog_s)
            if overhear:
                overhear(window[:, 1], (self._taken - WINDOW) / RATE, Activity.FAR in self._activity)
            if self._lapel_fails_in(window):
                events += self._mark_gap()
        self._waiting = sound[whole:]
        return events

    def flush(self) -> list[Event]:
        """Show every word heard so far, because the sound ends here."""
        return self._drain() + self._decoder.finish(self.seconds)

    def mark_gap(self) -> list[Event]:
        """Reports that audio was lost before it could be fed."""
        self.monitor.dropouts.skip()
        return self._mark_gap()

    def forget(self) -> None:
        """Drop all that has been said, shown or not. What is known of the room's echo stays."""
        self._frontend.forget()
        self._decoder = self._new_decoder()
        self._blank_waiting()
        self._spoke_at[False], self._owes_words = -math.inf, False

    def renew(self, network: AcousticModel, new_decoder: Callable[[], StreamingDecoder]) -> None:
        """Switches to another doctor's voice and a new vocabulary, from the next segment on."""
        self._frontend.network = network
        self._new_decoder = new_decoder
        self._decoder.take_vocabulary_of(new_decoder())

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
        """Whether all the doctor's speech so far has been shown."""
        return not (self._frontend.is_in_segment or self._owes_words)

    def _mark_gap(self) -> list[Event]:
        events = self._drain()
        if self._is_private:
            self._spoke_at[True] = self.seconds  # the doctor may have resumed, and spoken, in the lost sound
            return events
        return events + self._break_off()

    def _break_off(self) -> list[Event]:
        self._owes_words = False
        return self._decoder.break_off(self.seconds)

    def _blank_waiting(self) -> None:
        self._waiting = np.zeros_like(self._waiting)
        self._is_blanked = len(self._waiting) > 0

    def _lapel_fails_in(self, window: np.ndarray) -> bool:
        """Whether static begins here, or a dropout cuts speech."""
        if self._is_blanked:
            self._is_blanked = False
            self.monitor.dropouts.skip()
            return False
        return self.monitor.lapel_fails(window, self._activity)

    def _drain(self) -> list[Event]:
        silence = np.zeros((WINDOW, 2), np.float32)  # pushes the last sound through every stage
        last, self._waiting = np.concatenate([self._waiting, silence])[:WINDOW], silence[:0]
        return self._step(last, 0.0) + self._step(silence, 0.0, cut=True)

    def _step(self, window: np.ndarray, backlog_s: float, *, cut: bool = False) -> list[Event]:
        self._taken += WINDOW
        lapel, line = window.T
        output = self._frontend.accept_audio(lapel, line, backlog_s, cut=cut, is_private=self._is_private)
        self._activity = output.activity
        events = self._decoder.decode_step(output, self.seconds)
        if self._owes_words or output.ends_segment:
            self._owes_words = not any(isinstance(event, SegmentEnd) for event in events)
        if output.speaker.includes_doctor:
            self._spoke_at[self._is_private] = self.seconds
            if self._is_private and self.seconds - self._spoke_at[False] < BREATH_S:
                self._spoke_at[False] = -math.inf  # one mark is enough
                events += self._break_off()
        if output.speaker != self.speaker:
            self.speaker = output.speaker
            events.insert(0, SpeakerChange(output.speaker, (self._taken - WINDOW) / RATE))
        return events
