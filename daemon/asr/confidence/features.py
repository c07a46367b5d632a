"""Extracts the confidence model's features for a word, at the moment that it is shown."""

from collections import deque
from collections.abc import Sequence
from itertools import islice, product
from math import exp, log
from statistics import fmean
from typing import NamedTuple

import numpy as np

from daemon.asr.confidence.confusion_network import NO_WORD, Slot, posterior
from daemon.asr.decoder.hypothesis import Rarity, WordHypothesis
from daemon.asr.decoder.look_ahead import LanguageScorer
from daemon.asr.decoder.stabiliser import is_same
from daemon.asr.decoder.term_matcher import TermMatcher
from daemon.asr.frontend.encoder import EncoderPass
from daemon.asr.frontend.recent_frames import RecentFrames
from daemon.asr.timing import FRAME_S, WINDOW_S
from daemon.protocol.events import Speaker
from daemon.text.numbers import NUMBERS
from models.acoustic.shape import BOUNDARY_STATES, WIDTH
from models.confidence.model import WordStatistics, log_odds
from models.language.classes import WordClass
from models.language.trigram import UNKNOWN

KEPT_PASSES, KEPT_WINDOWS = 8, 100
LIKELIEST = 2  # how many of a slot's phrases are tried as language model histories
LONGEST_PAUSE, NO_NEIGHBOUR = 12, 99  # frames
NEARBY = 4  # words
NO_HISTORY = UNKNOWN, UNKNOWN
NO_FIT = -20.0
MARGIN = 2  # frames beside a word


class Features(NamedTuple):
    """The forests' inputs, in the order that they were trained on. Probabilities are in log-odds."""

    # From the confusion network
    posterior: float
    slot_entropy: float
    no_word: float
    posterior_bigram: float  # the language model's score, over what the slots before may hold
    posterior_trigram: float
    posterior_before: float
    posterior_after: float
    # From the sound
    p_value: float  # of its least usual piece's score, against that piece's usual spread
    weakest_piece: float
    mean_piece: float
    last_piece: float
    nearby_words: float  # the mean of their weakest pieces
    worst_frame_entropy: float
    nearby_entropy: float
    double_talk: float
    loudness: float  # against the doctor's recent speech
    # From one pass to the next
    passes_agreed: float
    passes_differed: float
    mean_over_passes: float
    age: float  # frames of sound that followed it
    # From the word and its neighbours
    word_error_rate: float
    unigram: float
    next_word_fit: float
    is_unknown: float
    letters: float
    pause_before: float
    pause_after: float
    words_before: float
    repeats_nearby: float
    gain_without_it: float  # to the language model
    gain_as_restart: float  # if the two words before were a false start
    # Of a drug or a number that it may stand for
    drug_gain: float  # to the language model, if a drug stood here
    drug_fit: float  # of the drug that it sounds most like
    number_rivals: float
    numbers_nearby: float
    frames_a_letter: float  # from the word before to the word after
    # From the encoder
    state_probe: float


class WordInContext(NamedTuple):
    word: WordHypothesis
    before: Sequence[str]
    after: Sequence[str]
    slot: Slot
    features: Features
    states: np.ndarray


class FeatureExtractor:
    """Keeps the recent levels, frame entropies and best paths that the features need."""

    def __init__(self, statistics: WordStatistics, probe: np.ndarray) -> None:
        self._statistics, self._probe = statistics, probe
        self._windows: deque[tuple[float, Speaker, float]] = deque(maxlen=KEPT_WINDOWS)
        self._segment_start = 0.0
        self.begin()

    def begin(self) -> None:
        """Start a segment."""
        self._paths: deque[tuple[int, Sequence[WordHypothesis]]] = deque(maxlen=KEPT_PASSES)
        self._entropies, self._states = RecentFrames(), RecentFrames(WIDTH)

    @property
    def _frames(self) -> int:
        return self._entropies.end

    def accept_window(self, speaker: Speaker, level_db: float, now: float) -> None:
        self._windows.append((now - WINDOW_S / 2, speaker, level_db))

    def accept_pass(self, new: EncoderPass) -> None:
        self._entropies.revise(-(np.exp(new.log_probs) * new.log_probs).sum(axis=1), new.settles)
        self._states.revise(new.states[:, BOUNDARY_STATES], new.settles)
        self._segment_start = new.segment_start

    def accept_path(self, path: Sequence[WordHypothesis]) -> None:
        """Stores the latest pass's best path."""
        if self._paths and self._paths[-1][0] == self._frames:
            self._paths.pop()
        self._paths.append((self._frames, path))

    def extract(
        self, path: Sequence[WordHypothesis], slots: Sequence[Slot], n: int, matcher: TermMatcher
    ) -> Features:
        """The features of path[n]."""
        word, slot, texts = path[n], slots[n], [each.text for each in path]
        before, after = path[n - 1] if n else None, path[n + 1] if n + 1 < len(path) else None
        certainties = self._certainties_by_pass(word)
        double_talk, loudness = self._sound_of(word)
        said, coming, nearby = texts[:n], texts[n + 1 : n + 3], path[max(0, n - NEARBY) : n + NEARBY]
        language, score = matcher.language, matcher.language.score
        start, end = (
            before.last_frame if before else word.first_frame - MARGIN,
            after.first_frame if after else self._frames,
        )
        with_number = (chance for phrase, chance in slot.items() if not NUMBERS.isdisjoint(phrase.split()))
        return Features(
            posterior=log_odds(posterior(slot, word.text)),
            slot_entropy=-sum(chance * log(chance) for chance in slot.values() if chance),
            no_word=log_odds(slot[NO_WORD]),
            posterior_bigram=_posterior_score(
                language, word.text, [{UNKNOWN: 1.0}, *slots[max(0, n - 1) : n]]
            ),
            posterior_trigram=_posterior_score(language, word.text, slots[max(0, n - 2) : n]),
            posterior_before=log_odds(posterior(slots[n - 1], before.text) if before else 1),
            posterior_after=log_odds(posterior(slots[n + 1], after.text) if after else 1),
            p_value=self._statistics.p_value(word.pieces),
            weakest_piece=log_odds(word.certainty),
            mean_piece=fmean(log_odds(peak) for _, peak in word.pieces),
            last_piece=log_odds(word.pieces[-1][1]),
            nearby_words=fmean(log_odds(each.certainty) for each in nearby),
            worst_frame_entropy=self._entropies.between(word.first_frame, word.last_frame + 1).max(initial=0),
            nearby_entropy=self._entropies.between(
                word.first_frame - MARGIN, word.last_frame + 1 + MARGIN
            ).sum(),
            double_talk=double_talk,
            loudness=loudness,
            passes_agreed=len(certainties) - certainties.count(0),
            passes_differed=certainties.count(0),
            mean_over_passes=log_odds(fmean(certainties)),
            age=self._frames - word.last_frame,
            word_error_rate=self._statistics.error_rate(word.text),
            unigram=score([word.text], NO_HISTORY),
            next_word_fit=score(coming[:1], texts[: n + 1]) - score(coming[:1], NO_HISTORY),
            is_unknown=word.rarity is Rarity.UNKNOWN,
            letters=len(word.text),
            pause_before=min(LONGEST_PAUSE, word.first_frame - before.last_frame) if before else NO_NEIGHBOUR,
            pause_after=min(LONGEST_PAUSE, after.first_frame - word.last_frame) if after else NO_NEIGHBOUR,
            words_before=min(n, 2 * NEARBY),
            repeats_nearby=len(nearby) - len({each.text for each in nearby}),
            gain_without_it=score(coming, said) - score([word.text, *coming], said),
            gain_as_restart=score(texts[n : n + 2], said[:-2]) - score(texts[n : n + 2], said),
            drug_gain=score([WordClass.MEDICINE.token, *coming[:1]], said) - score(texts[n : n + 2], said),
            drug_fit=max(
                (fit for term, fit in word.fits.items() if matcher.is_medicine(term)), default=NO_FIT
            ),
            number_rivals=log_odds(sum(with_number)),
            numbers_nearby=sum(each.text in NUMBERS for each in nearby),
            frames_a_letter=min(end - start, word.last_frame - word.first_frame + LONGEST_PAUSE)
            / len(word.text),
            state_probe=self.states_of(word) @ self._probe[:-1] + self._probe[-1],
        )

    def states_of(self, word: WordHypothesis) -> np.ndarray:
        """The encoder's mean state, over the word and a frame to each side."""
        rows = self._states.between(word.first_frame - 1, word.last_frame + 2)
        return rows.sum(axis=0) / max(1, len(rows))

    def _certainties_by_pass(self, word: WordHypothesis) -> list[float]:
        """The word's certainty in each pass that reached its end, or 0 where the pass had another word."""
        paths = [path for frames, path in self._paths if frames > word.last_frame + 1] or [[word]]
        return [max((each.certainty for each in path if is_same(each, word)), default=0) for path in paths]

    def _sound_of(self, word: WordHypothesis) -> tuple[float, float]:
        """The share of the word that was double talk, and its relative loudness."""
        frames = word.first_frame - 1, word.last_frame + MARGIN
        start, end = (self._segment_start + frame * FRAME_S for frame in frames)
        own = [(speaker, level) for at, speaker, level in self._windows if start <= at <= end]
        usual = [level for _, speaker, level in self._windows if speaker.includes_doctor]
        if not (own and usual):
            return 0, 0
        overlap = fmean(speaker.includes_patient for speaker, _ in own)
        return overlap, max(level for _, level in own) - fmean(usual)


def _posterior_score(language: LanguageScorer, word: str, before: Sequence[Slot]) -> float:
    total = weights = 0.0
    for history in product(*(islice(slot.items(), LIKELIEST) for slot in before)):
        if (weight := float(np.prod([chance for _, chance in history]))) > 0.01 or not weights:
            words = " ".join(phrase for phrase, _ in history).split()
            total, weights = total + weight * exp(language.score([word], words)), weights + weight
    return log(total / weights)
