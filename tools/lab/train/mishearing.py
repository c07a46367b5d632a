"""Learns the letter-confusion model from how the acoustic model spells synthetic speech of medicines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numba import njit

from daemon.asr.decoder.search import greedy_words
from daemon.asr.decoder.term_rescorer import likeliest_spellings
from daemon.asr.frontend.features import MelStream, Normaliser
from daemon.asr.timing import FRAME
from models.acoustic.cache import EncoderCache
from models.acoustic.network import AcousticModel
from models.acoustic.shape import MELS_PER_FRAME
from models.acoustic.speech_statistics import SpeechStatistics
from models.language.classes import WordClass, read_list
from models.language.text import spoken_words
from models.spelling import edits
from models.spelling.mishearing import SHIPPED_MISHEARING, LetterConfusions, letter_trigrams
from tools.lab.speech.clips import SPEECH_RMS
from tools.lab.speech.voices import Voice
from tools.lab.train.adapter_speech import unadapted_store
from tools.lab.train.export import save_mishearing

ROUNDS = 4
DRAWS = 8  # spellings drawn for each saying, so that less likely ones count too

SHARES = {"ljspeech": 0.43, "john": 0.43, "cori": 0.14}  # the last takes six times as long to speak
SENTENCES = (
    "take the {} daily",
    "start {} tomorrow",
    "your {} should help",
    "we can try {} first",
    "with {} for now",
    "stop the {} tonight",
    "some {} twice a day",
)
SENTENCES_A_PASS = 6
NOISE_RMS = SPEECH_RMS / 18  # 25 dB down


@dataclass(frozen=True)
class SpokenTerm:
    term: str
    sentence: str  # with {} for the term
    log_probs: np.ndarray

    def spellings(self, pieces: Sequence[str]) -> dict[str, float]:
        """The n-best spellings in the term's place. Empty if the words around it were misheard too."""
        words = greedy_words(self.log_probs, pieces)
        before, after = (part.split() for part in self.sentence.split("{}"))
        first, last = words[: len(before)], words[len(before) :][-len(after) :]
        if [word.text for word in first + last] != before + after:
            return {}
        return likeliest_spellings(self.log_probs[first[-1].last_frame + 1 : last[0].first_frame], pieces)


def spoken_terms(terms: Sequence[str], network: AcousticModel, seed: int = 0) -> Iterator[SpokenTerm]:
    rng = np.random.default_rng(seed)
    voices = {name: Voice(name) for name in SHARES}
    normaliser = Normaliser(SpeechStatistics.shipped())
    for first in range(0, len(terms), SENTENCES_A_PASS):
        voice = voices[rng.choice(list(SHARES), p=list(SHARES.values()))]
        said = list(zip(terms[first:], rng.choice(SENTENCES, SENTENCES_A_PASS).tolist(), strict=False))
        sounds = [voice.say(f"{sentence.format(term)}.", rng.uniform(0.85, 1.15)) for term, sentence in said]
        sounds = [np.pad(sound, (FRAME, -len(sound) % FRAME)) for sound in sounds]
        speech = np.pad(np.concatenate(sounds), (FRAME, FRAME))
        mels = MelStream().add(speech + rng.normal(0, NOISE_RMS, len(speech)))
        features = normaliser.normalise(mels[: len(mels) - len(mels) % MELS_PER_FRAME])
        log_probs = network.run(features, EncoderCache())
        ends = np.cumsum([len(sound) // FRAME for sound in sounds]) - 1  # in the silence after each
        for (term, sentence), frames in zip(said, np.split(log_probs, ends), strict=False):
            yield SpokenTerm(term, sentence, frames)


def learn_from(sayings: Iterable[SpokenTerm], pieces: Sequence[str]) -> LetterConfusions:
    rng, pairs = np.random.default_rng(0), []
    for saying in sayings:
        if spellings := saying.spellings(pieces):
            drawn = rng.choice(list(spellings), DRAWS, p=list(spellings.values()))
            pairs += [(saying.term.lower(), spelling) for spelling in drawn.tolist() if spelling]
    return learn_confusions(pairs)


def train_mishearing(corpus: Path) -> None:
    """It listens without the adapter, which knows these voices far better than it will any doctor's.

    The drugs that it is measured on are left out, since the same voices say them there.
    """
    measured = {word for tsv in corpus.glob("instructions/*.tsv") for word in spoken_words(tsv.read_text())}
    medicines = [word for word in read_list(WordClass.MEDICINE) if word.lower() not in measured]
    np.random.default_rng(0).shuffle(medicines)
    network = AcousticModel(unadapted_store(), threads=1)
    save_mishearing(learn_from(spoken_terms(medicines, network), network.pieces), SHIPPED_MISHEARING)


def learn_confusions(pairs: Sequence[tuple[str, str]]) -> LetterConfusions:
    """Viterbi training on pairs of a word and its decoded spelling."""
    runs = np.zeros((edits.LETTERS,) * 3, np.uint16)
    for _, heard in pairs:
        np.add.at(runs, letter_trigrams(heard), 1)
    model = LetterConfusions(np.zeros((edits.STATES, *runs.shape, edits.STEPS), np.uint16), runs)
    for _ in range(ROUNDS):
        steps = np.zeros_like(model.steps)
        for word, heard in pairs:
            count_steps(model.step_scores, edits.padded(word), edits.coded(heard), steps)
        model = LetterConfusions(steps, runs)
    return model


@njit
def count_steps(step_scores: np.ndarray, word: np.ndarray, heard: np.ndarray, counts: np.ndarray) -> None:
    """Traces the Viterbi path back, and adds one to `counts` for each of its steps."""
    best = edits.viterbi_table(step_scores, word, heard)
    n, done, state = len(best) - 1, len(heard), edits.SKIPPED
    while n or done:
        letter = heard[done - 1]
        ways = []
        if state == edits.SKIPPED:
            ways.append((n - 1, done, edits.SKIP))
        elif n > 0 and (letter == word[n]) == (state == edits.RIGHT):
            ways.append((n - 1, done - 1, edits.WRITE + letter))
        if state == edits.WRONG:
            ways.append((n, done - 1, edits.ADD + letter))
        top, way = -np.inf, (0, 0, 0, 0)
        for at, heard_at, step in ways:
            for before in range(edits.STATES):
                letters = word[at], word[at + 1], word[at + 2]
                score = best[at, heard_at, before] + step_scores[before][letters][step]
                if score > top:
                    top, way = score, (at, heard_at, before, step)
        n, done, state, step = way
        counts[state, word[n], word[n + 1], word[n + 2], step] += 1
