"""Has synthetic voices say rare words, and notes how the acoustic model spells them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from daemon.asr.decoder.search import greedy_words
from daemon.asr.decoder.term_rescorer import likeliest_spellings
from daemon.asr.frontend.features import MelStream, Normaliser
from daemon.asr.timing import FRAME
from models.acoustic.cache import EncoderCache
from models.acoustic.network import AcousticModel
from models.acoustic.shape import MELS_PER_FRAME
from models.acoustic.speech_statistics import SpeechStatistics
from tools.lab.speech.clips import SPEECH_RMS
from tools.lab.speech.voices import Voice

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
class Hearing:
    term: str
    sentence: str  # with {} for the term
    log_probs: np.ndarray

    def spellings(self, pieces: Sequence[str]) -> dict[str, float]:
        """Of what stands in the term's place. None, if the words around it were misheard too."""
        words = greedy_words(self.log_probs, pieces)
        before, after = (part.split() for part in self.sentence.split("{}"))
        first, last = words[: len(before)], words[len(before) :][-len(after) :]
        if [word.text for word in first + last] != before + after:
            return {}
        return likeliest_spellings(self.log_probs[first[-1].last_frame + 1 : last[0].first_frame], pieces)


def hear(terms: Sequence[str], network: AcousticModel, seed: int = 0) -> Iterator[Hearing]:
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
            yield Hearing(term, sentence, frames)
