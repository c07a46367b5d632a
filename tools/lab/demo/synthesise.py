"""Makes the demo's consultation from script.txt, and the clip that every start must recognise.

    python -m tools.lab.demo.synthesise

A line of the script is a speaker, the seconds since the last turn ended, and the words.
"""

import numpy as np
import soundfile

from daemon.asr.loader import KNOWN_CLIP, KNOWN_WORDS
from daemon.asr.timing import RATE
from tools.cli.commands.demo import CONSULTATION
from tools.lab.speech.clips import SPEECH_RMS
from tools.lab.speech.voices import Voice

VOICES = {"doctor": "ljspeech", "patient": "john"}
ECHO_RMS, NOISE_RMS = 0.025, 0.001
LOUDSPEAKER_DELAY_S, REVERBERATION_S = 0.08, 0.3


def room_response(rng: np.random.Generator) -> np.ndarray:
    """The direct sound, and a decaying tail with half its energy."""
    times = np.arange(int(REVERBERATION_S * RATE)) / RATE
    tail = rng.standard_normal(len(times)) * 10 ** (-3 * times / REVERBERATION_S)
    response = np.concatenate(
        [np.zeros(int(LOUDSPEAKER_DELAY_S * RATE)), [1], tail / np.sqrt(2 * tail @ tail)]
    )
    return response * ECHO_RMS / SPEECH_RMS / np.linalg.norm(response)


def main() -> None:
    rng = np.random.default_rng(0)
    voices = {speaker: Voice(name) for speaker, name in VOICES.items()}
    tracks, end = {speaker: np.zeros(120 * RATE) for speaker in VOICES}, 0
    for line in CONSULTATION.with_name("script.txt").read_text().splitlines():
        speaker, pause, text = line.split(maxsplit=2)
        sound, start = voices[speaker].say(text), end + int(float(pause) * RATE)
        end = start + len(sound)
        tracks[speaker][start:end] = sound
    doctor, patient = (tracks[speaker][: end + RATE] for speaker in VOICES)
    lapel = (
        doctor
        + np.convolve(patient, room_response(rng))[: len(doctor)]
        + rng.normal(0, NOISE_RMS, len(doctor))
    )
    soundfile.write(CONSULTATION, np.stack([lapel, patient], axis=1), RATE)

    clip = np.pad(voices["doctor"].say(f"{KNOWN_WORDS}."), (RATE // 4, 0))
    soundfile.write(KNOWN_CLIP, clip + rng.normal(0, NOISE_RMS, len(clip)), RATE)


if __name__ == "__main__":
    main()
