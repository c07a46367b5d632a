"""Rejects words decoded from noise or another language, and finds speech that gave no words."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.unclear import FrameUse, UnclearSpeech
from daemon.asr.frontend.encoder import EncoderPass
from daemon.asr.frontend.recent_frames import RecentFrames, runs_of
from daemon.asr.timing import FRAME_S
from daemon.protocol.events import Unclear
from daemon.text.word_kinds import is_murmur, is_offensive
from models.sound_kinds import SoundClassifier, SoundKind

# Language scores count frames: one that is surely foreign adds 1, and one surely English takes 1.
SWITCH = 10.0  # the penalty for a change of language
AFTER_ENGLISH, AFTER_FOREIGN = -8.0, 2.0  # a segment's prior score, by the last segment's language
UNSURE = -6.0  # above this score, a word waits for more audio
LONGEST_WAIT = 18  # frames
CLEAR_FIT = 9.0  # a word of another language seldom fits a listed term so well

LIKELY = 0.5  # the probability at which a frame is taken to be of a kind
HINT = 0.22  # the probability of any piece, at which the model has begun to spell

# The certainty that a word needs in each of these cases.
ALONE, WITHOUT_SPEECH, BESIDE_FOREIGN, UNDER_NOISE, OFFENSIVE = 0.3, 0.5, 0.7, 0.75, 0.8

# These lengths are in frames.
BEFORE_WORD, AFTER_WORD = 2, 4  # a word's sound reaches this far beyond its pieces
NEARBY, FEWEST_NEARBY = 12, 4  # a word with this much speech so near it lies among others
ADJOINING = 6  # a noise so near speech may have covered some


class SpeechGate:
    """Gates one speaker. For each pass, call `accept_pass`, `admit` and then `marks_before`."""

    def __init__(self, classifier: SoundClassifier) -> None:
        self._classifier = classifier
        self._foreignness = np.zeros(0)
        self._prior = AFTER_ENGLISH
        self._kinds = RecentFrames(len(SoundKind))
        self.begin()

    def begin(self) -> None:
        """Start a segment."""
        if (speech := np.flatnonzero(self._is_speech)).size:
            self._prior = AFTER_FOREIGN if self._foreignness[speech[-1]] > 0 else AFTER_ENGLISH
        self._kinds, self._levels, self._blanks = RecentFrames(len(SoundKind)), RecentFrames(), RecentFrames()
        self._frames: list[FrameUse] = []
        self._has_words, self._start_s, self._looked_to = False, 0.0, 0
        self._unclear = UnclearSpeech()

    def accept_pass(self, new: EncoderPass) -> None:
        self._start_s = new.segment_start
        self._kinds.revise(self._classifier.chances(new.states), new.settles)
        self._levels.revise(new.levels.mean(axis=1), new.settles)
        self._blanks.revise(np.exp(new.log_probs[:, -1]), new.settles)

    def admit(self, path: Sequence[WordHypothesis]) -> list[WordHypothesis]:
        """The words that may be shown, with any hesitations among them."""
        margins = self._kinds.rows[:, SoundKind.FOREIGN] - self._kinds.rows[:, SoundKind.ENGLISH]
        if len(path) <= 2 and any(map(_is_clear_term, path)):  # in a new voice, a drug alone sounds foreign
            margins = -np.abs(margins)
        self._foreignness = _smoothed(margins, self._prior)
        english = [each for each in path if self._is_english(each)]
        spoken = [each for each in english if self._is_spoken(each)]
        is_credible = any(map(_is_credible, spoken))
        withheld = [each for each in spoken if self._is_drowned(each) or _may_wrongly_offend(each)]
        kept = [each for each in spoken if is_credible and each not in withheld]
        self._has_words |= is_credible
        self._frames = self._frame_uses(kept, withheld)
        return kept

    def is_settled(self, word: WordHypothesis) -> bool:
        """Whether enough audio has followed the word to be sure that it is English."""
        return self._foreignness_of(word) < UNSURE or self._kinds.end - word.last_frame > LONGEST_WAIT

    def marks_before(self, frame: int, now: float) -> list[Unclear]:
        """The new [unclear] marks for the audio before `frame`, for which no more words will come."""
        first = self._kinds.first
        due = range(max(first, self._looked_to), min(frame, first + len(self._frames)))
        self._looked_to = max(self._looked_to, due.stop)
        stretches = self._unclear.stretches_in((at, self._frames[at - first]) for at in due)
        return [Unclear(self._start_s + each.first * FRAME_S, now, each.is_foreign) for each in stretches]

    @property
    def _is_speech(self) -> np.ndarray:
        return self._kinds.rows[:, [SoundKind.ENGLISH, SoundKind.FOREIGN]].sum(axis=1) > LIKELY

    def _rows(self, word: WordHypothesis, before: int = 1, after: int = 1) -> slice:
        first = self._kinds.first
        return slice(max(0, word.first_frame - before - first), max(1, word.last_frame + 1 + after - first))

    def _foreignness_of(self, word: WordHypothesis) -> float:
        return float(self._foreignness[self._rows(word, 0, 0)].mean())

    def _is_english(self, word: WordHypothesis) -> bool:
        is_suspect = word.certainty < BESIDE_FOREIGN and self._foreignness.max() > 0
        return self._foreignness_of(word) <= (UNSURE if is_suspect else 0)

    def _is_spoken(self, word: WordHypothesis) -> bool:
        """The model also spells words for a sneeze or a dog, and can be sure of them."""
        if self._is_speech[self._rows(word, NEARBY, NEARBY)].sum() >= FEWEST_NEARBY:
            return True
        is_voiced = bool(self._is_speech[self._rows(word)].any())
        return not self._is_in_noise(word) and (is_voiced or word.certainty >= WITHOUT_SPEECH)

    def _is_drowned(self, word: WordHypothesis) -> bool:
        return self._is_in_noise(word) and word.certainty < UNDER_NOISE

    def _is_in_noise(self, word: WordHypothesis) -> bool:
        chances = self._kinds.rows[self._rows(word)].mean(axis=0)
        return bool(2 * chances[SoundKind.NOISE] > 1 - chances[SoundKind.SILENCE])

    def _frame_uses(
        self, kept: Sequence[WordHypothesis], withheld: Sequence[WordHypothesis]
    ) -> list[FrameUse]:
        is_speech = self._is_speech
        frames = np.select(
            [~is_speech, self._foreignness > 0, self._blanks.rows < 1 - HINT],
            [FrameUse.EMPTY, FrameUse.FOREIGN, FrameUse.HINTED],
            FrameUse.MISSED if self._has_words else FrameUse.MISSED_ALONE,
        )
        for word in kept:
            frames[self._rows(word, BEFORE_WORD, AFTER_WORD)] = FrameUse.SHOWN
        frames[self._covering_noise(is_speech)] = FrameUse.COVERED
        for word in kept:
            frames[self._rows(word, 0, 0)] = FrameUse.SHOWN
        for word in withheld:
            frames[self._rows(word, 0, 0)] = FrameUse.WITHHELD
        return list(map(FrameUse, frames.tolist()))

    def _covering_noise(self, is_speech: np.ndarray) -> np.ndarray:
        """The frames of each noise that touches speech and is as loud."""
        is_covering = np.zeros_like(is_speech)
        is_noise = self._kinds.rows[:, SoundKind.NOISE] > LIKELY
        if is_noise.any() and is_speech.sum() >= FEWEST_NEARBY:
            is_loud = self._levels.rows > np.median(self._levels.rows[is_speech])
            for start, stop in runs_of(is_noise):
                if is_speech[max(0, start - ADJOINING) : stop + ADJOINING].any():
                    is_covering[start:stop] = is_loud[start:stop]
        return is_covering


def _is_credible(word: WordHypothesis) -> bool:
    """Whether the word alone proves speech. A drug's name has low certainty even when plainly said."""
    return not is_murmur(word.text) and (word.certainty >= ALONE or word.is_term)


def _is_clear_term(word: WordHypothesis) -> bool:
    return word.is_term and word.fits.get(word.text, 0) >= CLEAR_FIT


def _may_wrongly_offend(word: WordHypothesis) -> bool:
    return is_offensive(word.text) and word.certainty < OFFENSIVE


def _smoothed(margins: np.ndarray, prior: float) -> np.ndarray:
    """Two-state Viterbi smoothing: for each frame, the best foreign path's lead over the best English."""

    def carried(steps: np.ndarray, start: float) -> list[float]:
        totals = accumulate(
            steps.tolist(), lambda sum_, step: min(max(sum_ + step, -SWITCH), SWITCH), initial=start
        )
        return list(totals)[:-1]

    return margins + carried(margins, prior) + carried(margins[::-1], 0.0)[::-1]
