"""Makes training examples of one speaker's utterances: joined, varied, and streamed as on the box."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from daemon.asr.frontend.features import Normaliser
from daemon.asr.timing import FRAME, FRAME_S
from models.acoustic.example import Example
from models.acoustic.pieces import encode_words
from models.acoustic.shape import HOPS, LAYERS, MELS_PER_FRAME, revised_with
from models.acoustic.speech_statistics import SpeechStatistics
from tools.cli.adaptation.augmentation import masked, varied_mels
from tools.cli.adaptation.labelling import Utterance

WHOLE = 0.12  # the share of examples that are not streamed, as in `transcribe`
TRIMMED = 0.8  # the share of utterances that lose their silence, on which there is little to learn
MARGIN_FRAMES, OVER_NOISE = 3, 3.0
MOST_MISFITS = 8


def packed(utterances: Iterable[Utterance], seconds: float, rng: np.random.Generator) -> Iterator[Utterance]:
    """Joins utterances into ones of nearly equal length, so that no thread waits for another."""
    waiting: list[Utterance] = []
    for utterance in utterances:
        waiting.append(_trimmed(utterance) if rng.random() < TRIMMED else utterance)
        if len(waiting) > MOST_MISFITS and sum(each.seconds for each in waiting) > 2 * seconds:
            yield _taken_from(waiting, seconds)
    while waiting:
        yield _taken_from(waiting, seconds)


def example_of(
    utterance: Utterance, pieces: Sequence[str], rng: np.random.Generator, strength: float
) -> Example:
    """`strength` is as for `varied_mels`."""
    hop = int(rng.choice(HOPS))
    mels = varied_mels(np.pad(utterance.sound, (FRAME, (hop + 1) * FRAME)), rng, strength)
    frames = (len(mels) // MELS_PER_FRAME - 1) // hop * hop
    features = Normaliser(SpeechStatistics.shipped()).normalise(mels[: (1 + frames) * MELS_PER_FRAME])
    target = encode_words(utterance.words, {piece: n for n, piece in enumerate(pieces)})
    regime = (
        (frames, [0] * LAYERS, 0)
        if rng.random() < WHOLE
        else (hop, revised_with(hop), int(rng.integers(2, 6)))
    )
    return Example(masked(features, rng).astype(np.float32), target, frames * FRAME_S, *regime)


def _taken_from(waiting: list[Utterance], seconds: float) -> Utterance:
    """Removes the first, and each later one that still fits, and joins them."""
    taken = [waiting.pop(0)]
    for each in waiting:
        if sum(other.seconds for other in (*taken, each)) <= seconds:
            taken.append(each)
    waiting[:] = [each for each in waiting if not any(each is other for other in taken)]
    return Utterance(
        np.concatenate([each.sound for each in taken]), [w for each in taken for w in each.words]
    )


def _trimmed(utterance: Utterance) -> Utterance:
    sound = utterance.sound
    power = np.square(sound[: len(sound) // FRAME * FRAME], dtype=np.float32).reshape(-1, FRAME).mean(axis=1)
    if not len(audible := np.flatnonzero(power > OVER_NOISE * power.min())):
        return utterance
    first, last = max(0, audible[0] - MARGIN_FRAMES), audible[-1] + 1 + MARGIN_FRAMES
    return Utterance(sound[first * FRAME : last * FRAME], utterance.words)
