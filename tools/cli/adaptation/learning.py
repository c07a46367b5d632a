"""Learns a doctor's adapter from their utterances, and tests it on some that it has not learned from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np
from rapidfuzz.distance import Levenshtein

from daemon.asr.loader import Models, verified
from daemon.asr.timing import RATE
from daemon.common.process import return_free_memory
from daemon.protocol.events import Word
from models.acoustic.adapter import Adapter
from models.clinic.profile import fingerprints_of
from models.files import ModelError
from models.training.network import TrainableNetwork
from models.training.trainer import Trainer
from tools.cli.adaptation.augmentation import coloured_noise
from tools.cli.adaptation.examples import example_of, packed
from tools.cli.adaptation.labelling import Utterance
from tools.cli.analysis.normalising import plain_words
from tools.cli.analysis.reading import shown_words
from tools.cli.common import steps

FEWEST_WORDS = 50
HELD_OUT_EVERY, MOST_HELD_OUT = 5, 120  # phrases
TEST_SNRS_DB = 30, 20, 12  # a minute of speech has few errors, so it is tested in each of these
RANK, LEARNING_RATE, VARIETY = 4, 6e-4, 0.4
EPOCHS, MOST_STEPS, EXAMPLE_S = 6, 200, 8


@dataclass(frozen=True)
class Learned:
    adapter: Adapter
    words: int  # that were held out
    before: float  # their word error rate, in percent
    after: float


def learn_voice(utterances: Sequence[Utterance], models: Models, old: Adapter, threads: int) -> Learned:
    """Carries on from the `old` adapter, which `models` has."""
    spoken = [each for each in utterances if each.words]
    training, held_out = split(spoken)
    adapter = _trained(training, models, old, threads)
    adapted = verified(models.network.with_adapter(adapter), models.decoding)
    said = plain_words(" ".join(word for each in held_out for word in each.words))
    errors = np.zeros(2)
    with steps("Testing", len(TEST_SNRS_DB)) as step:
        for snr_db in TEST_SNRS_DB:
            sound = _in_turn(held_out, snr_db)
            errors += [Levenshtein.distance(said, _captions(sound, each)) for each in (models, adapted)]
            step()
    return Learned(adapter, len(said), *(100 * errors / len(TEST_SNRS_DB) / len(said)))


def split(utterances: Sequence[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    """Those to learn from, and those to test on.

    A hash of the words decides, so that a later run does not test on what the old adapter learned.
    """
    hashes = fingerprints_of([list(each.words) for each in utterances])
    words, distinct = sum(len(each.words) for each in utterances), np.unique(hashes)
    if words < FEWEST_WORDS or len(distinct) < HELD_OUT_EVERY:
        raise ModelError(
            f"only {words} of the doctor's words match the text, in {len(distinct)} phrases, and "
            f"{FEWEST_WORDS} in {HELD_OUT_EVERY} are needed; check that the text is of this speech, "
            "and give more of both"
        )
    is_tested = hashes < distinct[min(len(distinct) // HELD_OUT_EVERY, MOST_HELD_OUT)]
    return list(compress(utterances, ~is_tested)), list(compress(utterances, is_tested))


def _trained(utterances: Sequence[Utterance], models: Models, old: Adapter, threads: int) -> Adapter:
    rng = np.random.default_rng(0)
    epochs = ([utterances[n] for n in rng.permutation(len(utterances))] for _ in range(EPOCHS))
    examples = (each for epoch in epochs for each in packed(epoch, EXAMPLE_S, rng))
    batches = list(islice(batched(examples), MOST_STEPS))
    with steps("Learning", len(batches)) as step:
        network = TrainableNetwork(models.network.arrays, RANK)
        network.start_from(old)
        trainer = Trainer(network, LEARNING_RATE, len(batches), threads)
        for batch in batches:
            trainer.step([example_of(each, models.network.pieces, rng, VARIETY) for each in batch])
            return_free_memory()
            step()
    return network.adapter()


def batched(examples: Iterable[Utterance]) -> Iterator[list[Utterance]]:
    """Pairs, but a long example goes alone: memory grows with the sound that is learned at once."""
    pair: list[Utterance] = []
    for example in examples:
        if example.seconds > EXAMPLE_S:
            yield [example]
        elif len(pair := [*pair, example]) == 2:
            yield pair
            pair = []
    if pair:
        yield pair


def _in_turn(utterances: Sequence[Utterance], snr_db: float) -> np.ndarray:
    """A lapel with the utterances and noise, beside a silent line."""
    level = np.concatenate([each.sound for each in utterances]).std(dtype=np.float32) * 10 ** (-snr_db / 20)
    lapel = np.concatenate([np.pad(each.sound, RATE // 4) for each in utterances])
    noise = level * coloured_noise(len(lapel), 1.0, (80, 7900), np.random.default_rng(0))
    return np.stack([lapel + noise, np.zeros(len(lapel))], axis=1)


def _captions(sound: np.ndarray, models: Models) -> list[str]:
    words = (event for event in models.pipeline().replay([sound]) if isinstance(event, Word))
    return plain_words(" ".join(shown_words((word.text, word.corrects) for word in words)))
