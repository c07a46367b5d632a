"""Gives each phrase of a recording its words from a transcript, which needs no times.

The model's own guess at each phrase is aligned with the transcript. That shows where to cut the text.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from daemon.asr.decoder.search import greedy_words
from daemon.asr.frontend.encoder import OfflineEncoder
from daemon.asr.frontend.endpointer import Segment
from daemon.asr.timing import FRAME, RATE
from daemon.text.numbers import NUMBERS
from daemon.text.word_kinds import is_critical, is_hesitation
from models.acoustic.network import AcousticModel
from tools.cli.analysis.normalising import plain_words

LONGEST_SEGMENT_S, LONGEST_UTTERANCE_S = 12, 14
PAUSE_FRAMES = 9  # from one word's last piece to the next one's first, of which a few hold the word's end
LONGEST_OMISSION = 2  # words in a row that only one side has
LEAST_LIKENESS = 0.6  # of the letters. An utterance that was heard worse than this has some other text
LEAST_DRUG_LIKENESS = 0.4
UNUSABLE = "~"  # in a transcript, it begins each word that someone else said, or that nobody made out

IsDrug = Callable[[str], bool]


@dataclass(frozen=True)
class Utterance:
    sound: np.ndarray
    words: Sequence[str]  # as they were spoken

    @property
    def seconds(self) -> float:
        return len(self.sound) / RATE


def guessed(segments: Iterable[Segment], network: AcousticModel) -> Iterator[Utterance]:
    """Each phrase between two pauses, with the words that the model hears in it."""
    encoder = OfflineEncoder(network)
    for segment in segments:
        if not (whole := encoder.encode(segment)):
            continue
        words, first, start = greedy_words(whole.log_probs, network.pieces), 0, 0
        for n, (before, after) in enumerate(pairwise(words), 1):
            if after.first_frame - before.last_frame >= PAUSE_FRAMES:
                gap = whole.levels[before.last_frame + 3 : after.first_frame - 1].max(axis=1)
                end = (1 + before.last_frame + 3 + int(gap.argmin())) * FRAME + FRAME // 2
                yield Utterance(segment.sound[start:end], [word.text for word in words[first:n]])
                first, start = n, end
        yield Utterance(segment.sound[start:], [word.text for word in words[first:]])


def labelled(guesses: Sequence[Utterance], transcript: Sequence[str], is_drug: IsDrug) -> list[Utterance]:
    """The guesses, corrected, less those whose text is unsure or partly another speaker's."""
    heard = [word for each in guesses for word in each.words]
    said = [word for before, word in pairwise(["", *transcript]) if not is_hesitation(_bare(word), before)]
    cuts = _cuts(heard, list(map(_bare, said)))
    utterances, first, start, said_start = [], 0, 0, 0
    for last, end in enumerate(accumulate(len(each.words) for each in guesses), 1):
        if end not in cuts:  # the text cannot be parted here, so neither is the sound
            continue
        sounds, text = [each.sound for each in guesses[first:last]], said[said_start : cuts[end]]
        is_usable = sum(map(len, sounds)) <= LONGEST_UTTERANCE_S * RATE and UNUSABLE not in "".join(text)
        if is_usable and (words := _reconciled(heard[start:end], text, is_drug)) is not None:
            utterances.append(Utterance(np.concatenate(sounds), words))
        first, start, said_start = last, end, cuts[end]
    return utterances


def _bare(word: str) -> str:
    return word.removeprefix(UNUSABLE)


def _cuts(heard: Sequence[str], said: Sequence[str]) -> dict[int, int]:
    """For each place among the heard words that has one sure place in the transcript, that place."""
    cuts, unsure = {0: 0}, set[int]()
    for guess, text in _stretches(heard, said):
        if len(guess) == len(text) or not text:
            cuts |= {guess.start + n: text.start + min(n, len(text)) for n in range(len(guess) + 1)}
        elif len(guess) < len(text):  # a missed word may lie on either side of a pause
            unsure |= {guess.start, guess.stop}
    return {place: cuts[place] for place in cuts.keys() - unsure} | {len(heard): len(said)}


def _reconciled(heard: Sequence[str], said: Sequence[str], is_drug: IsDrug) -> list[str] | None:
    """The transcript's words, but the model's where it only spells the same speech another way."""
    words = list(said)
    for guess, text in reversed(list(_stretches(heard, said))):
        instead = [*words[: text.start], *heard[guess.start : guess.stop], *words[text.stop :]]
        if _meaning(instead) == _meaning(words):
            words = instead
        elif _is_other_speech(heard[guess.start : guess.stop], said[text.start : text.stop], is_drug):
            return None
    return words if Indel.normalized_similarity("".join(heard), "".join(words)) >= LEAST_LIKENESS else None


def _is_other_speech(heard: Sequence[str], said: Sequence[str], is_drug: IsDrug) -> bool:
    """Whether a difference is likelier the transcript's fault than the model's, and must not be learned."""
    if abs(len(heard) - len(said)) > LONGEST_OMISSION:
        return True
    if any(is_critical(word) or is_drug(word) for word in heard):
        return True
    likeness = Indel.normalized_similarity("".join(heard), "".join(said))
    return any(map(is_drug, said)) and likeness < LEAST_DRUG_LIKENESS


def _meaning(words: Sequence[str]) -> list[str]:
    """The words in one written form, less the fillers and stutters that transcripts leave out."""
    plain = plain_words(" ".join(words))
    return [word for before, word in pairwise(["", *plain]) if word != before or word in NUMBERS]


def _stretches(heard: Sequence[str], said: Sequence[str]) -> Iterator[tuple[range, range]]:
    """The places on each side of the stretches that agree and that differ, in turn."""
    for _, group in groupby(Levenshtein.opcodes(heard, said), lambda step: step.tag == "equal"):
        steps = list(group)
        yield range(steps[0].src_start, steps[-1].src_end), range(steps[0].dest_start, steps[-1].dest_end)
