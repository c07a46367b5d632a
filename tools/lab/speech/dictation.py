"""Synthetic doctors who give instructions, with the pauses and hesitations of real ones."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
import soxr

from daemon.asr.timing import RATE
from tools.lab.measure import yardstick
from tools.lab.speech.clips import Clip, at_speech_level, in_turn, trimmed
from tools.lab.speech.voices import Voice

PAUSES_S = {",": (0.15, 0.65), ".": (0.3, 1.3), "?": (0.3, 1.3), "": (0.2, 0.9)}
WRITTEN_PAUSE = re.compile(r" /(\d[\d.]*) ")
TURN_PAUSE_S = 1.0
FLUENT = 0.4  # the share of turns whose commas are left to the voice
PAUSED, UNSAID = 0.75, 0.15  # the shares of other commas that get a pause, and that get no sound at all
HESITANT = 0.035  # the share of other boundaries that get a pause


class Synthesiser(Protocol):
    def say(self, text: str, slowness: float, /) -> np.ndarray: ...


def with_pauses(text: str, rng: np.random.Generator) -> str:
    """Inserts random pauses, in the notation that `say_with_pauses` reads."""
    *words, last = text.split()
    is_fluent, parts = rng.random() < FLUENT, []
    for word in words:
        mark = word[-1] if word[-1] in PAUSES_S else ""
        share = 1.0 if mark in (".", "?") else 0.0 if is_fluent else PAUSED if mark else HESITANT
        if rng.random() < share:
            parts += [word if mark else f"{word},", f"/{rng.uniform(*PAUSES_S[mark]):.2f}"]
        else:
            parts.append(word.rstrip(",") if rng.random() < UNSAID else word)
    return " ".join([*parts, last])


def say_with_pauses(voice: Synthesiser, text: str, slowness: float = 1.0) -> np.ndarray:
    """A word such as /0.4 is a pause of that many seconds."""
    parts = WRITTEN_PAUSE.split(text)
    pauses = [*(int(float(each) * RATE) for each in parts[1::2]), 0]
    phrases = (trimmed(voice.say(each, slowness)) for each in parts[::2])
    return at_speech_level(
        np.concatenate([np.pad(*each) for each in zip(phrases, ((0, n) for n in pauses), strict=True)])
    )


def dictated(texts: Iterable[str], voice: Synthesiser, rng: np.random.Generator) -> Iterator[Clip]:
    """Speaks the texts as one speaker, whose pitch differs from the voice's own."""
    pitch = rng.uniform(0.88, 1.12)
    for text in texts:
        sound = say_with_pauses(voice, with_pauses(text, rng), pitch * rng.uniform(0.85, 1.1))
        yield Clip(text, soxr.resample(sound, RATE * pitch, RATE))


def staged_visit(turns: Iterable[Clip], wav: Path, scene: str = "office") -> Path:
    """The patient answers each turn. Returns the staged recording, in a folder beside `wav`."""
    answer = Clip("All right.", trimmed(Voice("john").say("All right.")), "patient")
    wav.parent.mkdir(parents=True, exist_ok=True)
    in_turn((each for turn in turns for each in (turn, answer)), TURN_PAUSE_S).write(wav)
    return yardstick.stage(scene, wav, wav.parent / scene)
