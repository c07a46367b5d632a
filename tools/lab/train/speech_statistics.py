"""Learns the shipped speech statistics from staged recordings."""

import tempfile
from pathlib import Path

import numpy as np
import soundfile

from daemon.asr.frontend.activity import Activity
from daemon.asr.frontend.endpointer import Endpointer
from daemon.asr.frontend.features import MelStream, levelled_logs
from daemon.asr.frontend.separation import EchoSeparator
from daemon.asr.timing import WINDOW
from models.acoustic.speech_statistics import SHIPPED_STATISTICS, SpeechStatistics
from tools.lab.measure.yardstick import stage
from tools.lab.train.export import save_speech_statistics

SCENES = {"CAR0003": "office", "RES0052": "office", "RES0186": "office", "RES0051": "hard"}


def doctor_logs(recording: Path) -> np.ndarray:
    separator = EchoSeparator()
    endpointer = Endpointer(separator.lag)
    windows = soundfile.blocks(recording, WINDOW, dtype="float32", fill_value=0)
    separated = (separator.separate(*window.T) for window in windows)
    parts = (
        endpointer.accept_audio(each.sound, is_speech=Activity.NEAR in each.activity) for each in separated
    )
    return levelled_logs(MelStream().add(np.concatenate([part.sound for part in parts if part])))


def train_speech_statistics(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        wavs = (stage(scene, corpus / f"train/{name}.mp3", Path(folder)) for name, scene in SCENES.items())
        logs = [doctor_logs(wav) for wav in wavs]
    mean = np.mean([each.mean(axis=0) for each in logs], axis=0)
    variance = np.mean([each.var(axis=0) for each in logs], axis=0)
    save_speech_statistics(SpeechStatistics(mean, variance), SHIPPED_STATISTICS)
