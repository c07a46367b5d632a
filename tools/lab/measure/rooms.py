"""Rooms of our own, so that nothing is fitted to the yardstick's three scenes.

Each differs from `plain` in one way, and is heard through the two responses that the yardstick leaves
unused. The same recording and length always give the same sound.
"""

import subprocess
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import butter, oaconvolve, sosfilt

from daemon.asr.timing import RATE
from daemon.recogniser.capture.drift import LINE
from tools.lab.measure.trials import noises
from tools.lab.measure.yardstick import SHARED, ReferenceWord, Staged, stager

SPEECH = 0.05  # the yardstick's level for both speakers
ECHO_DB, NOISE_DB, DELAY_S, INTERRUPTION_S = -6, -25, 0.1, 0.8
AHEAD, ASIDE = "office_az+0.wav", "office_az+75.wav"


Random = np.random.Generator


def gain(decibels: float | np.ndarray) -> float | np.ndarray:
    return 10 ** (decibels / 20)


def through(response: str, sound: np.ndarray) -> np.ndarray:
    """As heard across the office, at the same level."""
    heard = oaconvolve(sound, soundfile.read(SHARED / "corpus/rooms" / response)[0])[: len(sound)]
    return heard * sound.std() / (heard.std() + 1e-20)


def delayed(sound: np.ndarray, seconds: float | np.ndarray) -> np.ndarray:
    samples = np.arange(len(sound))
    return np.interp(samples - seconds * RATE, samples, sound, left=0)


def wandering(length: int, rng: Random, *, rests_s: tuple[float, float], moves_s: float) -> np.ndarray:
    """Rests at a random value between 0 and 1, moves to another, and so on."""
    rests = rng.uniform(*rests_s, int(length / RATE / rests_s[0]) + 1)
    arrivals = np.cumsum(rests + moves_s) - rests - moves_s
    times = np.stack([arrivals, arrivals + rests], axis=1).ravel()
    return np.interp(np.arange(length) / RATE, times, rng.random(len(rests)).repeat(2))


def rumble(length: int, rng: Random) -> np.ndarray:
    """Ventilation, as loud as speech."""
    noise = sosfilt(butter(1, [80, 600], "bandpass", fs=RATE, output="sos"), rng.standard_normal(length))
    return noise * SPEECH / noise.std()


def bustle(length: int, rng: Random) -> np.ndarray:
    """Fans and traffic that come and go between -25 and -10 dB, mains hum, and spells of knocks."""
    kinds = noises(length / RATE + 1)
    fans = rumble(length, rng) * gain(-10 - 15 * wandering(length, rng, rests_s=(3, 12), moves_s=0.5))
    is_knocking = wandering(length, rng, rests_s=(2, 6), moves_s=0.01) > 0.7
    return fans + kinds["hum"][:length] * gain(-25) + kinds["knocks"][:length] * is_knocking * gain(-10)


def clipped_and_coded(line: np.ndarray, _: Random) -> np.ndarray:
    """A far microphone that clips at the level of speech itself, and then Opus at 8 kbit/s."""
    raw = ["-f", "f64le", "-ar", str(RATE), "-ac", "1"]
    opus = ["-c:a", "libopus", "-b:a", "8k", "-application", "voip", "-f", "ogg"]
    coded = _ffmpeg([*raw, "-i", "-", *opus], (2 * line.clip(-SPEECH, SPEECH)).tobytes())
    return np.resize(np.frombuffer(_ffmpeg(["-i", "-", *raw], coded)), len(line))


def _ffmpeg(options: list[str], given: bytes) -> bytes:
    return subprocess.check_output(["ffmpeg", "-v", "error", *options, "-"], input=given)


def steady_echo(line: np.ndarray, _: Random) -> np.ndarray:
    return delayed(through(AHEAD, line), DELAY_S)


def jumping_echo(line: np.ndarray, rng: Random) -> np.ndarray:
    """A wireless loudspeaker whose buffer is reset to between 40 and 400 ms, every 15 to 30 s."""
    delays = 0.04 + 0.36 * wandering(len(line), rng, rests_s=(15, 30), moves_s=1 / RATE)
    return through(AHEAD, delayed(line, np.round(delays, 3)))


def moving_echo(line: np.ndarray, rng: Random) -> np.ndarray:
    """Every few seconds the lapel turns, and goes up to a metre nearer the loudspeaker or farther."""
    turn, distance = (wandering(len(line), rng, rests_s=(2, 8), moves_s=1.5) for _ in range(2))
    heard = np.sqrt(1 - turn) * through(AHEAD, line) + np.sqrt(turn) * through(ASIDE, line)
    return delayed(heard, DELAY_S + 0.006 * distance) * gain(4 - 8 * distance)


@cache
def voices_of(recording: Path) -> Staged:
    """The doctor alone on the lapel and the patient on the line, as the yardstick parts them."""
    no_room = stager()["Scene"](echo_db=-np.inf, delay_s=0, snr_db=np.inf, overlap_s=INTERRUPTION_S)
    sound, words = stager()["stage"](recording, no_room)
    return Staged(sound.astype(np.float32), [ReferenceWord(**word) for word in words])


def bystander(recording: Path, length: int) -> np.ndarray:
    """The patient of another interview, who talks about half the time and heeds nobody."""
    others = [each for each in sorted(SHARED.glob("corpus/train/*.mp3")) if each.stem != recording.stem]
    other = others[zlib.crc32(recording.stem.encode()) % len(others)]
    return through(ASIDE, np.resize(voices_of(other).sound[:, LINE], length))


@dataclass(frozen=True)
class SimulatedRoom:
    far_end: Callable[[np.ndarray, Random], np.ndarray] = lambda line, _: line
    echo: Callable[[np.ndarray, Random], np.ndarray] = steady_echo
    is_noisy: bool = False
    head_turn_db: float = 0  # the most that the doctor's voice falls on turning from the lapel
    bystander_db: float | None = None
    doctor_speaks: bool = True

    def stage(self, recording: Path, seconds: float | None = None) -> Staged:
        voices = voices_of(recording).first(seconds) if seconds else voices_of(recording)
        (doctor, patient), length = voices.sound.T.astype(float), len(voices.sound)
        rng = np.random.default_rng(zlib.crc32(recording.stem.encode()))
        lapel = rumble(length, rng) * gain(NOISE_DB)
        line = self.far_end(patient, rng)
        lapel += self.echo(line, rng) * gain(ECHO_DB)
        if self.is_noisy:
            lapel += bustle(length, rng)
        if self.bystander_db is not None:
            lapel += bystander(recording, length) * gain(self.bystander_db)
        if self.doctor_speaks:
            lapel += doctor * gain(-self.head_turn_db * wandering(length, rng, rests_s=(1, 5), moves_s=0.4))
        words = [word for word in voices.words if self.doctor_speaks or word.speaker != "doctor"]
        return Staged(np.stack([lapel, line], axis=1), words)


SPOKEN_IN = {
    "plain": SimulatedRoom(),
    "noise": SimulatedRoom(is_noisy=True),
    "codec": SimulatedRoom(far_end=clipped_and_coded),
    "delay-jumps": SimulatedRoom(echo=jumping_echo),
    "moving": SimulatedRoom(echo=moving_echo, head_turn_db=10),
    "line-noise": SimulatedRoom(far_end=lambda line, rng: line + bustle(len(line), rng)),
    "bystander-10": SimulatedRoom(bystander_db=-10),
    "bystander-20": SimulatedRoom(bystander_db=-20),
}
SILENT = "-listening"
ROOMS = SPOKEN_IN | {name + SILENT: replace(room, doctor_speaks=False) for name, room in SPOKEN_IN.items()}
