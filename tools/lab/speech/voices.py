"""Synthetic speech from Piper's voices, for the demo, for training and for trials. Needs piper-tts."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Piper loads onnxruntime, which reads this

import json
from pathlib import Path

import numpy as np
import onnxruntime
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig

from daemon.asr.timing import RATE
from tools.lab.speech.clips import at_speech_level

MODELS = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
AFTER_SENTENCE = 2000  # samples of silence


def one_thread_session(weights: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(weights, options)


class Voice:
    def __init__(self, name: str) -> None:
        weights, config = (
            hf_hub_download("rhasspy/piper-voices", MODELS[name] + end) for end in ("", ".json")
        )
        self._piper = PiperVoice(
            session=one_thread_session(weights),
            config=PiperConfig.from_dict(json.loads(Path(config).read_text())),
        )
        self._english = self._piper.config.espeak_voice

    def phonemes_of(self, text: str, language: str) -> str:
        self._piper.config.espeak_voice = language
        return " ".join(map("".join, self._piper.phonemize(text)))

    def say(self, text: str, slowness: float | None = None, language: str | None = None) -> np.ndarray:
        """Synthesises text, differently each time. `language` is an eSpeak name; the accent stays English."""
        self._piper.config.espeak_voice = language or self._english
        sentences = self._piper.synthesize(text, SynthesisConfig(length_scale=slowness))
        sound = np.concatenate([np.pad(each.audio_float_array, (0, AFTER_SENTENCE)) for each in sentences])
        return at_speech_level(soxr.resample(sound, self._piper.config.sample_rate, RATE))
