"""Learns the shipped speech statistics from two-channel recordings at 16 kHz.

python -m tools.train_speech_statistics RECORDING.wav ...
"""

import sys

import numpy as np
import soundfile

from daemon.acoustics.mel import MelStream
from daemon.acoustics.normaliser import levelled_logs
from daemon.separation.echo_rule import EchoRule
from daemon.separation.records import Recorder
from daemon.units import WINDOW
from models.acoustic.speech_statistics import SHIPPED_STATISTICS, SpeechStatistics


def doctor_logs(recording: str) -> np.ndarray:
    separator = EchoRule()
    recorder = Recorder(separator.lag)
    windows = soundfile.blocks(recording, WINDOW, dtype="float32", fill_value=0)
    parts = (recorder.add(separator.separate(*window.T)) for window in windows)
    return levelled_logs(MelStream().add(np.concatenate([part.sound for part in parts if part])))


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    logs = [doctor_logs(recording) for recording in sys.argv[1:]]
    mean = np.mean([each.mean(axis=0) for each in logs], axis=0)
    variance = np.mean([each.var(axis=0) for each in logs], axis=0)
    SpeechStatistics(mean, variance).save(SHIPPED_STATISTICS)
