"""Whole records of one speaker's sound in, written words out.

No word is due before its record ends, so the model hears each frame once, with all that follows it.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from daemon.acoustics.mel import SPAN, MelStream
from daemon.acoustics.normaliser import Normaliser
from daemon.acoustics.passes import CLOSING_FRAMES, Pass
from daemon.assembly import WordModels
from daemon.commit import OVERDUE
from daemon.events import Word
from daemon.listener import Heard
from daemon.search.decoder import Guess, greedy_words
from daemon.separation.speakers import Speaker
from daemon.transcriber import CREDIBLE, FRAME_S, LAST_PIECE_FRAMES, without_hesitations
from daemon.units import FRAME, RATE, WINDOW
from daemon.word_kinds import is_murmur
from daemon.writing.boundary import Boundary
from daemon.writing.sentences import Sentences
from daemon.writing.writer import Spoken, Writer
from models.acoustic.memory import Memory
from models.acoustic.network import Network
from models.acoustic.shape import ATTENTION_REACH, MELS_PER_FRAME, REMEMBERED_FRAMES
from models.acoustic.speech_statistics import SpeechStatistics

LONGEST_PASS = ATTENTION_REACH - REMEMBERED_FRAMES  # frames
PART = 16  # frames that search takes at a time, since it keeps only the last few seconds
BLANK_COST = 0.7  # heard only once, a faint word is more often dropped than made up
SPOKEN_DB = 22  # a window this far under its record's loudest is a pause


class Scribe:
    """For one speaker in one visit. Give it records in order, and then `close` it."""

    def __init__(self, network: Network, words: WordModels) -> None:
        self._network, self._decoder, self._judge = network, words.decoder(), words.judge()
        self._writer = Writer(Sentences(words.punctuation), words.casing)
        self._normaliser, self._memory = Normaliser(SpeechStatistics.shipped()), Memory()
        self._now = 0.0
        self.spoke_until = 0.0  # the end of the last word, even one that is held back

    def write(self, sound: np.ndarray, start: float) -> list[Word]:
        """`sound` is at 16 kHz and begins at `start` seconds. Its last mark or number may wait for more."""
        if len(sound) < 2 * FRAME + SPAN:
            return []
        log_probs = self.hear(sound)
        self._now = start + len(sound) / RATE
        spoken = (
            list(self._search(log_probs, start + FRAME_S, _windows(sound, start))) if len(log_probs) else []
        )
        if not spoken:
            return []
        words = self._writer.wait(
            spoken[0].start, Boundary(spoken[0].start - self.spoke_until), is_paused=True, is_answered=False
        )
        texts, self.spoke_until = [each.text for each in spoken], spoken[-1].end
        for n, word in enumerate(spoken, 1):
            words += self._writer.add(word, texts[n : n + 4], self._now)
        return words

    def answered(self, now: float) -> list[Word]:
        """The other speaker has begun, so a sentence that can end does."""
        return self._writer.wait(now, Boundary(now - self.spoke_until), is_paused=True, is_answered=True)

    def close(self) -> list[Word]:
        """All that is held back, with the sentence's mark."""
        return self._writer.close(self._now, Boundary())

    def hear(self, sound: np.ndarray) -> np.ndarray:
        """Log-probabilities for each frame after the first, or none if they spell no speech."""
        mels = MelStream().add(sound)
        features = self._normaliser.normalise(mels[: len(mels) - len(mels) % MELS_PER_FRAME])
        memory, passes = self._memory, []
        for at in range(0, len(features) - MELS_PER_FRAME, LONGEST_PASS * MELS_PER_FRAME):
            memory = memory.closed()
            passes.append(self._network.run(features[at : at + (1 + LONGEST_PASS) * MELS_PER_FRAME], memory))
        log_probs = np.concatenate(passes)
        heard = greedy_words(log_probs, self._network.pieces)
        if not any(each.certainty >= CREDIBLE and not is_murmur(each.text) for each in heard):
            return log_probs[:0]
        self._normaliser.learn(mels)
        self._memory = memory.closed(CLOSING_FRAMES)
        return _less_blank(log_probs)

    def _search(
        self, log_probs: np.ndarray, start: float, windows: deque[tuple[Heard, float]]
    ) -> Iterator[Spoken]:
        self._decoder.begin()
        self._judge.witness.begin()
        taken = -1  # the last frame of the last word
        for at in range(0, len(log_probs), PART):
            part = log_probs[at : at + PART]
            frames = at + len(part)
            now = start + frames * FRAME_S
            while windows and windows[0][1] <= now:
                self._judge.witness.hear(*windows.popleft())
            self._judge.witness.hear(Heard(Speaker.PAUSE, Pass(start, part, len(part), part, part)), now)
            self._decoder.hear(part, len(part))
            is_last = frames == len(log_probs)
            path = without_hesitations(self._decoder.guesses(final=is_last))
            self._judge.witness.see(path)
            settled = frames if is_last else frames - OVERDUE
            ready = [each for each in path if taken < _middle(each) and each.last_frame < settled]
            taken = ready[-1].last_frame if ready else taken
            for guess, verdict in zip(ready, self._judge.verdicts(ready, path, self._decoder), strict=True):
                first, last = guess.first_frame, min(len(log_probs), guess.last_frame + LAST_PIECE_FRAMES)
                yield Spoken(guess.text, start + first * FRAME_S, start + last * FRAME_S, verdict)


def _less_blank(log_probs: np.ndarray) -> np.ndarray:
    log_probs[:, -1] -= BLANK_COST
    return log_probs - np.log(np.exp(log_probs).sum(axis=1, keepdims=True))


def _windows(sound: np.ndarray, start: float) -> deque[tuple[Heard, float]]:
    """Each with the time of its end. Confidence weighs a word's loudness against the speech around it."""
    levels = 10 * np.log10(
        (sound[: len(sound) - len(sound) % WINDOW].reshape(-1, WINDOW) ** 2).mean(axis=1) + 1e-11
    )
    is_spoken = levels > levels.max() - SPOKEN_DB
    return deque(
        (
            Heard(Speaker.of(doctor=is_spoken[n], patient=False), level_db=level),
            start + (n + 1) * WINDOW / RATE,
        )
        for n, level in enumerate(levels.tolist())
    )


def _middle(guess: Guess) -> float:
    """Later sound may still move a word's edges by a frame."""
    return (guess.first_frame + guess.last_frame) / 2
