"""Trains the sound classifier on streamed states, at each age that a frame has while it is open."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from daemon.asr.timing import FRAME_S
from daemon.text.word_kinds import is_hesitation
from models.language.text import spoken_words
from models.sound_kinds import SHIPPED_SOUND_KINDS, SoundClassifier, SoundKind, features_of
from tools.lab.measure.yardstick import ReferenceWord, read_reference
from tools.lab.train.export import save_sound_kinds
from tools.lab.train.fitting import fit_perceptron
from tools.lab.train.material import FOREIGN, NOISE, dictations, interviews, lapel_sounds
from tools.lab.train.replays import stored_windows

UNLABELLED = -1
YOUNGEST = 2  # frames of sound that follow one before a word in it can be shown
SILENT_DB, AUDIBLE_DB = 4, 10  # over the room's noise
COVERING = 0.15  # the share of a rub, at each end, that is too faint to cover speech
DRAWN = {
    SoundKind.SILENCE: 0.03,
    SoundKind.ENGLISH: 0.4,
    SoundKind.FOREIGN: 0.6,
    SoundKind.HESITATION: 0.6,
    SoundKind.NOISE: 0.9,
}
LONG_RECORDING_SHARE = 0.2  # of those shares, in the interviews and dictations, which have few voices

Frames = tuple[np.ndarray, np.ndarray]  # states and kinds


def train_sound_kinds(corpus: Path) -> None:
    long = [frames_in(wav, LONG_RECORDING_SHARE) for wav in (*interviews(corpus), *dictations())]
    save_sound_kinds(learn(long + [frames_in(wav) for wav in lapel_sounds(corpus)]), SHIPPED_SOUND_KINDS)


def learn(recordings: Sequence[Frames]) -> SoundClassifier:
    states, kinds = map(np.concatenate, zip(*recordings, strict=True))
    return SoundClassifier(
        fit_perceptron(features_of(states), kinds, units=48, decay=0.1, epochs=4, rate=4e-4)
    )


def frames_in(wav: Path, share: float = 1.0) -> Frames:
    times, levels, states, settled = [], [], [], 0
    for output in stored_windows(wav):
        if new := output.new_pass:
            count = max(0, len(new.states) - YOUNGEST)
            times.append(new.segment_start + (settled + np.arange(count) + 0.5) * FRAME_S)
            levels.append(new.levels[:count].mean(axis=1))
            states.append(new.states[:count])
            settled += new.settles
        settled = 0 if output.ends_segment else settled
    kinds = _kinds(read_reference(wav), np.concatenate(times), np.concatenate(levels))
    shares = np.array(
        [DRAWN[kind] * (1 if kind is SoundKind.HESITATION else share) for kind in SoundKind] + [0]
    )
    is_drawn = np.random.default_rng(0).random(len(kinds)) < shares[kinds]
    return np.concatenate(states)[is_drawn], kinds[is_drawn]


def _kinds(rows: Sequence[ReferenceWord], times: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """A later row lies over an earlier one, as a rub does over speech."""
    over_noise = levels - np.percentile(levels, 8)
    kinds = np.where(over_noise < SILENT_DB, SoundKind.SILENCE, UNLABELLED)
    for row in rows:
        if (kind := _kind_of(row)) is not None:
            is_inside = (row.start < times) & (times < row.end) & (over_noise > AUDIBLE_DB)
            edge = min(COVERING * (row.end - row.start), FRAME_S)
            is_mixed = (kinds == SoundKind.ENGLISH) & ((times < row.start + edge) | (times > row.end - edge))
            kinds[is_inside] = np.where(is_mixed, UNLABELLED, kind)[is_inside]
    return kinds


def _kind_of(row: ReferenceWord) -> SoundKind | None:
    if row.speaker != "doctor":
        return {FOREIGN: SoundKind.FOREIGN, NOISE: SoundKind.NOISE}.get(row.speaker)
    words = spoken_words(row.text)
    return SoundKind.HESITATION if words and all(map(is_hesitation, words)) else SoundKind.ENGLISH
