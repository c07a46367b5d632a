"""Stages a recorded interview as the thesis's was: a microphone on each person, each hearing the other."""

import runpy
import zlib
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import oaconvolve

from tools.lab.measure.yardstick import SHARED, ReferenceWord, Staged

SNR_DB, CROSSTALK_DB = 30, -15
ROOMS = {"doctor": "office_az+30.wav", "patient": "office_az-60.wav"}  # from the other's mouth to this one


def stage_two_microphones(recording: Path, wav: Path) -> Path:
    """The doctor's on the left. The voices are parted, and levelled, by the yardstick's own staging."""
    staging = runpy.run_path(str(SHARED / "yardstick/stage.py"))
    interview, rng = Staged.read(recording), np.random.default_rng(zlib.crc32(recording.stem.encode()))
    words = [word._asdict() for word in interview.words]
    voices, speech = staging["split_speakers"](interview.sound, words, 0), staging["SPEECH_RMS"]
    channels = []
    for owner, other in ("doctor", "patient"), ("patient", "doctor"):
        length = len(voices[owner])
        leak = oaconvolve(voices[other], soundfile.read(SHARED / "corpus/rooms" / ROOMS[owner])[0])[:length]
        leak /= staging["level"](leak, [word for word in words if word["speaker"] == other])
        noise = staging["room_noise"](length, rng)
        channels.append(
            voices[owner] + speech * (leak * 10 ** (CROSSTALK_DB / 20) + noise * 10 ** (-SNR_DB / 20))
        )
    Staged(np.stack(channels, axis=1), [ReferenceWord(**word) for word in words]).write(wav)
    return wav
