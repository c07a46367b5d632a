"""Runs the acoustic model over segments: live or offline.

The model revises its newest frames as more audio arrives. So each pass recomputes the *open* frames,
on top of a cache of the *settled* frames before them. The cache carries over from one segment of
speech to the next, because the model recognises a short question far better after the one before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from daemon.asr.frontend.endpointer import Segment
from daemon.asr.frontend.features import SPAN, MelStream, Normaliser, levels_of
from daemon.asr.timing import FRAME, FRAME_S, RATE
from daemon.text.word_kinds import is_murmur
from models.acoustic.cache import EncoderCache
from models.acoustic.network import AcousticModel
from models.acoustic.shape import ATTENTION_REACH, BANDS, MELS_PER_FRAME, REMEMBERED_FRAMES, spelling_of
from models.acoustic.speech_statistics import SpeechStatistics

BLANK_PENALTY = 0.6
LONGEST_PASS = ATTENTION_REACH - REMEMBERED_FRAMES  # frames
CLOSING_FRAMES = 3  # a segment's last frames had no right context, so the cache drops them


@dataclass(frozen=True)
class EncoderPass:
    segment_start: float  # the time of the segment's frame 0, in seconds
    log_probs: np.ndarray  # for each frame of the segment after those that earlier passes settled
    settles: int  # how many of these frames no later pass will run again
    states: np.ndarray  # by frame, then by each of PROBED_LAYERS
    levels: np.ndarray  # in decibels, by frame, then by each of its mel spectra

    def with_blank_penalty(self) -> "EncoderPass":
        """Lowers the blank's probability, since the model deletes more words than it inserts."""
        log_probs = self.log_probs.copy()
        log_probs[:, -1] -= BLANK_PENALTY
        return replace(self, log_probs=log_probs - np.log(np.exp(log_probs).sum(axis=1, keepdims=True)))

    def part(self, frames: slice) -> "EncoderPass":
        """A slice of the frames, marked as settled."""
        log_probs = self.log_probs[frames]
        return EncoderPass(
            self.segment_start, log_probs, len(log_probs), self.states[frames], self.levels[frames]
        )


class StreamingEncoder:
    """For each segment: `begin`, then `add` and `run` as often as wanted, then `end`."""

    def __init__(self) -> None:
        self._normaliser = Normaliser(SpeechStatistics.shipped())
        self._memory_of_speech = EncoderCache()

    def begin(self, start: int, network: AcousticModel) -> None:
        self._network = network
        self._start = (start + FRAME) / RATE  # the first frame's worth of sound is only context
        self._mel_stream = MelStream()
        self._mels = np.zeros((0, BANDS), np.float32)  # one frame of context, then the unsettled frames
        self._memory = self._memory_of_speech.closed(CLOSING_FRAMES)
        self.holds_speech = False  # whether the latest pass decoded any speech

    @property
    def new_frames(self) -> int:
        return len(self._mels) // MELS_PER_FRAME - 1 - self._memory.open_frames

    def add(self, sound: np.ndarray) -> None:
        self._mels = np.concatenate([self._mels, self._mel_stream.add(sound)])

    def run(self) -> EncoderPass:
        frames = self._memory.open_frames + self.new_frames
        mels = self._mels[: (1 + frames) * MELS_PER_FRAME]
        log_probs = self._network.run(self._normaliser.normalise(mels), self._memory)
        states, settles = self._memory.states(), self._memory.settle()
        self.holds_speech = spells_speech(log_probs, self._network.pieces)
        self._settle(settles)
        return EncoderPass(self._start, log_probs, settles, states, levels_of(mels[MELS_PER_FRAME:]))

    def end(self) -> None:
        self._settle(self._memory.open_frames)
        if self.holds_speech:
            self._memory_of_speech = self._memory

    def _settle(self, frames: int) -> None:
        settled, self._mels = np.split(self._mels, [frames * MELS_PER_FRAME])
        if self.holds_speech:
            self._normaliser.learn(settled)


class OfflineEncoder:
    """Runs a whole segment at once, with one speaker's earlier segments as left context."""

    def __init__(self, network: AcousticModel) -> None:
        self._network = network
        self._normaliser, self._memory = Normaliser(SpeechStatistics.shipped()), EncoderCache()

    def encode(self, segment: Segment) -> EncoderPass | None:
        """Encodes all frames but the first, which is only context. None if the segment is too short."""
        if len(segment.sound) < 2 * FRAME + SPAN:
            return None
        mels = MelStream().add(segment.sound)
        mels = mels[: len(mels) - len(mels) % MELS_PER_FRAME]
        features = self._normaliser.normalise(mels)
        memory, passes, states = self._memory, [], []
        for at in range(0, len(features) - MELS_PER_FRAME, LONGEST_PASS * MELS_PER_FRAME):
            memory = memory.closed()
            passes.append(self._network.run(features[at : at + (1 + LONGEST_PASS) * MELS_PER_FRAME], memory))
            states.append(memory.states())
        log_probs = np.concatenate(passes)
        if spells_speech(log_probs, self._network.pieces):
            self._normaliser.learn(mels)
            self._memory = memory.closed(CLOSING_FRAMES)
        levels = levels_of(mels[MELS_PER_FRAME:])
        return EncoderPass(segment.start + FRAME_S, log_probs, len(log_probs), np.concatenate(states), levels)


def spells_speech(log_probs: np.ndarray, pieces: Sequence[str]) -> bool:
    return not all(is_murmur(spelling_of(pieces[n])) for n in log_probs.argmax(axis=1) if n < len(pieces))
