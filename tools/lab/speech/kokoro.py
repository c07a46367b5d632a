"""Synthetic speech in endless voices, as blends of Kokoro's 54. Fetching those needs npm."""

import json
import subprocess
import tarfile
from functools import cache
from pathlib import Path

import numpy as np
import soxr
from huggingface_hub import hf_hub_download

from daemon.asr.timing import RATE
from tools.lab.speech.clips import at_speech_level
from tools.lab.speech.voices import Voice, one_thread_session

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
VOICES_PACKAGE, VOICES_ARCHIVE = "kokoro-js@1.2.1", Path("staged/kokoro-js-1.2.1.tgz")  # by Kokoro's makers
KOKORO_RATE, STYLE_WIDTH = 24_000, 256
BRITISH = 0.2  # the share of voices


class Kokoro:
    def __init__(self) -> None:
        self.session = one_thread_session(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
        self.numbers = json.loads(Path(hf_hub_download(REPOSITORY, "tokenizer.json")).read_text())["model"][
            "vocab"
        ]
        self.reader = Voice("ljspeech")


class BlendedVoice:
    """An English voice, mixed with any other. The voices of other languages give it an accent."""

    def __init__(self, kokoro: Kokoro, rng: np.random.Generator) -> None:
        letter, self._language = ("b", "en") if rng.random() < BRITISH else ("a", "en-us")
        english = rng.choice([name for name in styles() if name.startswith(letter)])
        share = rng.uniform(0, 0.8)
        self._kokoro, self._styles = (
            kokoro,
            (1 - share) * styles()[english] + share * styles()[rng.choice(list(styles()))],
        )

    def say(self, text: str, slowness: float) -> np.ndarray:
        numbers = self._kokoro.numbers
        tokens = [
            numbers[each] for each in self._kokoro.reader.phonemes_of(text, self._language) if each in numbers
        ]
        inputs = {
            "input_ids": [[0, *tokens, 0]],
            "style": self._styles[None, len(tokens)],
            "speed": [1 / slowness],
        }
        [[sound]] = self._kokoro.session.run(None, inputs)
        return at_speech_level(soxr.resample(sound, KOKORO_RATE, RATE))


@cache
def styles() -> dict[str, np.ndarray]:
    """Each voice has a style for every length of text."""
    if not VOICES_ARCHIVE.exists():
        VOICES_ARCHIVE.parent.mkdir(exist_ok=True)
        subprocess.run(["npm", "pack", "--silent", VOICES_PACKAGE], cwd=VOICES_ARCHIVE.parent, check=True)
    with tarfile.open(VOICES_ARCHIVE) as archive:
        return {
            Path(member.name).stem: np.frombuffer(file.read(), np.float32).reshape(-1, STYLE_WIDTH)
            for member in archive
            if member.name.endswith(".bin") and (file := archive.extractfile(member))
        }
