"""Two simulated cards 200 ppm apart for an hour, and then staged recordings, beside one card.

python -m tools.lab.measure.two_cards FOLDER/hard/CAR0001.wav FOLDER/listening/CAR0001.wav
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soxr

from daemon.asr.timing import RATE
from daemon.recogniser.capture.drift import REACH, between_samples
from tools.lab.measure.decoding import decode_each_way
from tools.lab.measure.simulated_cards import Misalignment, SimulatedCard, joined, tone
from tools.lab.measure.yardstick import Staged, score

HOUR_S, SETTLED_S, PAUSE_S, FINE_RATE = 3600, 30, 1, 48_000
LAPEL_CARD = SimulatedCard(48_000, ppm=100, cold_ppm=5, overruns=((1250, 1250.7),))
LINE_CARD = SimulatedCard(44_100, ppm=-100, starts_at=0.137, overruns=((3300, 3301.3),))


def through_two_cards(
    sounds: Sequence[np.ndarray], cards: tuple[SimulatedCard, SimulatedCard], after_s: float
) -> tuple[Misalignment, list[np.ndarray]]:
    """A tone for `after_s`, and then each sound in turn."""
    pause = np.zeros((PAUSE_S * RATE, 2))
    played = np.concatenate([part for sound in sounds for part in (pause, sound)] + [pause, pause])
    fine = soxr.resample(played.astype(np.float32), RATE, FINE_RATE).T.copy()

    def scene(card: int, times: np.ndarray) -> np.ndarray:
        if times[0] < after_s:
            return tone(card, times)
        return between_samples(fine[card], (times - after_s) * FINE_RATE + REACH)

    starts = after_s + np.cumsum([PAUSE_S] + [len(sound) / RATE + PAUSE_S for sound in sounds])
    misalignment = Misalignment()
    heard: list[list[np.ndarray]] = [[] for _ in sounds]
    for at, block in joined(*cards, scene, seconds=starts[-1]):
        if at < after_s:
            misalignment.add(block)
        elif block is not None and at >= starts[0]:
            heard[np.searchsorted(starts[1:-1], at)].append(block)
    return misalignment, [
        np.concatenate(each)[: len(sound)] for each, sound in zip(heard, sounds, strict=True)
    ]


def marks(staged: Staged) -> str:
    with tempfile.TemporaryDirectory() as folder:
        wav = Path(folder) / "staged.wav"
        staged.write(wav)
        decode_each_way(wav)
        scores = score([wav], ".jsonl")
    said = sum(word.speaker == "doctor" for word in staged.words)
    return f"WER {scores.get('wer')} of {said} words, {scores['leaked']} leaked"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wavs", nargs="*", type=Path, help="staged recordings, each with its .tsv")
    parser.add_argument("--seconds", type=float, default=200, help="how much of each to play")
    arguments = parser.parse_args()
    recordings = [Staged.read(wav).first(arguments.seconds) for wav in arguments.wavs]
    error, heard = through_two_cards([each.sound for each in recordings], (LAPEL_CARD, LINE_CARD), HOUR_S)
    for after_s in (0, SETTLED_S):
        print(
            f"From {after_s} s after each start or overrun: at worst {error.worst(after_s):.2f} "
            f"samples out, and {error.worst_change_in_a_second(after_s):.3f} of change in a second"
        )
    for wav, staged, sound in zip(arguments.wavs, recordings, heard, strict=True):
        print(f"{wav}, one card:  {marks(staged)}")
        print(f"{wav}, two cards: {marks(Staged(sound, staged.words))}", flush=True)


if __name__ == "__main__":
    main()
