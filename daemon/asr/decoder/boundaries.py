"""Word boundaries for punctuation: the silence between two words, and the encoder's states around it."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.frontend.encoder import EncoderPass
from daemon.asr.frontend.recent_frames import RecentFrames, runs_of
from daemon.asr.timing import FRAME_S, MEL_S
from models.acoustic.shape import BOUNDARY_STATES, MELS_PER_FRAME, WIDTH

# A level is silence if it is this close to the noise floor, or this far below speech.
OVER_NOISE_DB, UNDER_SPEECH_DB = 5.0, 28.0
SHORTEST_PAUSE_S = 0.1  # a shorter silence may be a consonant's
LATEST_PIECE = 1.0  # frames into a silence. A word that the model puts later than this follows the silence
GAP_FRAMES = 6  # of a long pause, only the start tells how the word ended
REMEMBERED_PASSES = 40


@dataclass(frozen=True)
class Boundary:
    silence_s: float = 0.0  # measured on the sound, since the model's word times hide pauses
    states: np.ndarray | None = field(default=None, compare=False)  # encoder states around the boundary


class BoundaryTracker:
    """Measures one speaker's word boundaries. A boundary may span the silence between two segments."""

    def __init__(self) -> None:
        self._extremes: deque[np.ndarray] = deque(maxlen=REMEMBERED_PASSES)  # noise and speech levels
        self._last: WordHypothesis | None = None  # the last word shown in this segment
        self._ending = np.zeros((2, WIDTH), np.float32)  # the last word's state, and the gap's
        self._silence_s, self._decoded_until = (
            0.0,
            0.0,
        )  # after the last word, in the segments that have ended
        self._levels = RecentFrames(MELS_PER_FRAME)
        self.begin()

    def begin(self) -> None:
        """Start a segment."""
        if self._levels.end:
            self._silence_s, self._decoded_until = self._silence_before(self._levels.end), self._end_s
        self._levels, self._states = RecentFrames(MELS_PER_FRAME), RecentFrames(WIDTH)
        self._last, self._start_s = None, self._decoded_until

    def accept_pass(self, new: EncoderPass) -> None:
        self._start_s = new.segment_start
        self._levels.revise(new.levels, new.settles)
        self._states.revise(new.states[:, BOUNDARY_STATES], new.settles)
        self._extremes.append(np.percentile(new.levels, [8, 95]))
        self._note_ending(self._states.end)

    def before(self, word: WordHypothesis) -> Boundary:
        """The boundary before `word`, which must be the next word to be shown."""
        self._note_ending(word.first_frame)
        states = np.stack([*self._ending, self._mean_state(word.first_frame, word.first_frame + 1)])
        boundary = Boundary(self._silence_before(_middle(word)), states)
        self._last = word
        self._note_ending(self._states.end)
        return boundary

    def after_last(self, now: float) -> Boundary:
        """The boundary after the last word, while no word has followed it."""
        return Boundary(self._silence_before(self._levels.end) + max(0.0, now - self._end_s), self._ending)

    @property
    def _end_s(self) -> float:
        return self._start_s + self._levels.end * FRAME_S

    def _note_ending(self, next_frame: int) -> None:
        if self._last and (end := self._last.last_frame) >= self._states.first:
            gap = self._mean_state(end + 1, max(end + 2, min(next_frame, end + 1 + GAP_FRAMES)))
            self._ending = np.stack([self._mean_state(end, end + 1), gap])

    def _mean_state(self, start: int, stop: int) -> np.ndarray:
        rows = self._states.between(start, stop)
        return rows.sum(axis=0) / max(1, len(rows))

    def _silence_before(self, frame: float) -> float:
        """Seconds of silence between the last word and `frame`. No silence is counted twice."""
        earlier = 0.0 if self._last else self._silence_s + max(0.0, self._start_s - self._decoded_until)
        if not self._levels.end:
            return earlier
        noise, speech = np.median(self._extremes, axis=0)
        is_silent = self._levels.rows.ravel() < max(noise + OVER_NOISE_DB, speech - UNDER_SPEECH_DB)
        starts, stops = runs_of(is_silent).T
        depths = np.minimum((stops - starts) / 2, LATEST_PIECE * MELS_PER_FRAME) * (starts > 0)
        places = self._levels.first + (starts + depths) / MELS_PER_FRAME
        is_here = (places <= frame) & (places > (_middle(self._last) if self._last else -1))
        lengths = (stops - starts)[is_here] * MEL_S
        return earlier + float(max(lengths[lengths >= SHORTEST_PAUSE_S].sum(), lengths.max(initial=0)))


def _middle(word: WordHypothesis) -> float:
    return (word.first_frame + word.last_frame + 1) / 2
