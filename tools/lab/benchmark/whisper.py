"""OpenAI's Whisper, run by faster-whisper."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from daemon.asr.timing import RATE
from models.files import ModelError, written_whole
from tools.lab.benchmark.clock import Clock, Shown
from tools.lab.benchmark.turns import turn_by_turn

WINDOW_S = 30


def prepare(converted: Path, repository: str) -> None:
    if converted.exists():
        return
    if not (find_spec("torch") and find_spec("transformers")):
        raise ModelError(f"converting {repository}, once, needs torch and transformers")
    from ctranslate2.converters import TransformersConverter

    converter = TransformersConverter(repository, copy_files=["tokenizer.json", "preprocessor_config.json"])
    with written_whole(converted) as draft:
        converter.convert(str(draft), quantization="int8")


def caption(converted: Path, beam: int, wav: Path, clock: Clock) -> list[Shown]:
    from faster_whisper import WhisperModel

    model = WhisperModel(str(converted), device="cpu", compute_type="int8", cpu_threads=1)

    def recognise(lapel: np.ndarray) -> str:
        segments, _ = model.transcribe(
            lapel,
            language="en",
            beam_size=beam,
            # A turn over one window needs timestamps, so that it is cut between words.
            without_timestamps=len(lapel) <= WINDOW_S * RATE,
            log_prob_threshold=None,  # so it decodes again only if it loops
            no_speech_threshold=None,  # a true turn holds speech
        )
        return " ".join(segment.text for segment in segments)

    return turn_by_turn(wav, clock, recognise)
