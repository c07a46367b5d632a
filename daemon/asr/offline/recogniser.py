"""Whole segments of one speaker's sound in, written words out.

No word is due before its segment ends, so the model hears each frame once, with all that follows it.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from daemon.asr.decoder.boundaries import BoundaryTracker
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.speech_gate import SpeechGate
from daemon.asr.decoder.stabiliser import OVERDUE
from daemon.asr.frontend.encoder import CLOSING_FRAMES, EncoderPass, spells_speech
from daemon.asr.frontend.features import SPAN, MelStream, Normaliser, levels_of
from daemon.asr.frontend.frontend import FrontendOutput
from daemon.asr.itn.punctuator import Punctuator
from daemon.asr.itn.writer import SpokenWord, Writer
from daemon.asr.loader import DecoderModels
from daemon.asr.streaming import LAST_PIECE_FRAMES, without_hesitations
from daemon.asr.timing import FRAME, FRAME_S, RATE, WINDOW
from daemon.protocol.events import Speaker, Unclear, Word
from models.acoustic.cache import EncoderCache
from models.acoustic.network import AcousticModel
from models.acoustic.shape import ATTENTION_REACH, MELS_PER_FRAME, REMEMBERED_FRAMES
from models.acoustic.speech_statistics import SpeechStatistics

LONGEST_PASS = ATTENTION_REACH - REMEMBERED_FRAMES  # frames
PART = 16  # frames that search takes at a time, since it keeps only the last few seconds
SPOKEN_DB = 22  # a window this far under its segment's loudest is a pause


class OfflineRecogniser:
    """For one speaker in one visit. Give it segments in order, and then `close` it."""

    def __init__(self, network: AcousticModel, words: DecoderModels) -> None:
        self._network, self._decoder, self._estimator = network, words.decoder(), words.estimator()
        self._gate, self._boundaries = SpeechGate(words.sounds), BoundaryTracker()
        self._writer = Writer(Punctuator(words.punctuation), words.casing)
        self._normaliser, self._memory = Normaliser(SpeechStatistics.shipped()), EncoderCache()
        self._now = 0.0
        self.spoke_until = 0.0  # the end of the last word, even one that is held back

    def write(self, sound: np.ndarray, start: float) -> list[Word | Unclear]:
        """`sound` is at 16 kHz and begins at `start` seconds. Its last mark or number may wait for more."""
        if len(sound) < 2 * FRAME + SPAN:
            return []
        silence, self._now = self._boundaries.after_last(start), start + len(sound) / RATE
        heard = list(self._search(self.encode(sound, start), _windows(sound, start)))
        if not heard:
            return []
        events: list[Word | Unclear] = [*self._writer.wait(start, silence, is_paused=True, is_answered=False)]
        for n, each in enumerate(heard, 1):
            if isinstance(each, Unclear):
                events += [*self._writer.release([], self._now, is_last=True), each]
            else:
                coming = [word.text for word in heard[n : n + 4] if isinstance(word, SpokenWord)]
                events += self._writer.add(each, coming, self._now)
                self.spoke_until = each.end
        return events

    def answered(self, now: float) -> list[Word]:
        """The other speaker has begun, so a sentence that can end does."""
        return self._writer.wait(now, self._boundaries.after_last(now), is_paused=True, is_answered=True)

    def close(self) -> list[Word]:
        """All that is held back, with the sentence's mark."""
        return self._writer.close(self._now, self._boundaries.after_last(self._now))

    def encode(self, sound: np.ndarray, start: float = 0.0) -> EncoderPass:
        """Of each frame after the first."""
        mels = MelStream().add(sound)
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
        return EncoderPass(
            start + FRAME_S, log_probs, len(log_probs), np.concatenate(states), levels
        ).with_less_blank()

    def _search(
        self, whole: EncoderPass, windows: deque[tuple[FrontendOutput, float]]
    ) -> Iterator[SpokenWord | Unclear]:
        for stage in self._decoder, self._estimator.features, self._gate, self._boundaries:
            stage.begin()
        start, taken = whole.segment_start, -1  # the last frame of the last word
        for at in range(0, whole.settles, PART):
            part = _part_of(whole, slice(at, at + PART))
            frames = at + part.settles
            now = start + frames * FRAME_S
            while windows and windows[0][1] <= now:
                self._estimator.features.accept_audio(*windows.popleft())
            self._estimator.features.accept_audio(FrontendOutput(Speaker.PAUSE, part), now)
            self._decoder.decode_step(part.log_probs, part.settles)
            self._gate.accept_pass(part)
            self._boundaries.accept_pass(part)
            is_last = frames == whole.settles
            hypotheses = self._decoder.hypotheses(final=is_last)
            path, kept = without_hesitations(hypotheses), self._gate.sift(hypotheses)
            self._estimator.features.accept_path(path)
            settled = frames if is_last else frames - OVERDUE
            due = [each for each in path if each in kept and taken < _middle(each)]
            ready = [each for each in due if each.last_frame < settled]
            taken = ready[-1].last_frame if ready else taken
            confidences = self._estimator.confidences(ready, path, self._decoder, is_final=is_last)
            for hypothesis, confidence in zip(ready, confidences, strict=True):
                yield from self._gate.marks_before(hypothesis.first_frame, self._now)
                first, last = (
                    hypothesis.first_frame,
                    min(whole.settles, hypothesis.last_frame + LAST_PIECE_FRAMES),
                )
                times = start + first * FRAME_S, start + last * FRAME_S
                yield SpokenWord(hypothesis.text, *times, confidence, self._boundaries.before(hypothesis))
            waiting = (each.first_frame for each in due[len(ready) :])
            yield from self._gate.marks_before(min([settled, *waiting]), self._now)


def _part_of(whole: EncoderPass, frames: slice) -> EncoderPass:
    log_probs = whole.log_probs[frames]
    return EncoderPass(
        whole.segment_start, log_probs, len(log_probs), whole.states[frames], whole.levels[frames]
    )


def _windows(sound: np.ndarray, start: float) -> deque[tuple[FrontendOutput, float]]:
    """Each with the time of its end. Confidence weighs a word's loudness against the speech around it."""
    levels = 10 * np.log10(
        (sound[: len(sound) - len(sound) % WINDOW].reshape(-1, WINDOW) ** 2).mean(axis=1) + 1e-11
    )
    is_spoken = levels > levels.max() - SPOKEN_DB
    return deque(
        (
            FrontendOutput(Speaker.of(doctor=is_spoken[n], patient=False), level_db=level),
            start + (n + 1) * WINDOW / RATE,
        )
        for n, level in enumerate(levels.tolist())
    )


def _middle(hypothesis: WordHypothesis) -> float:
    """Later sound may still move a word's edges by a frame."""
    return (hypothesis.first_frame + hypothesis.last_frame) / 2
