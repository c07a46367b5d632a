"""Runs `telecaption transcribe` on staged interviews, and prints its errors, its labels and its speed."""

import argparse
import json
import resource
import subprocess
import tempfile
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from scipy.signal import oaconvolve

from tools.lab.emulators.running_box import TELECAPTION
from tools.lab.measure.yardstick import SHARED, ReferenceWord, Staged, read_reference, scorer, stage, stager

SPEAKERS = "doctor", "patient"
NEAR_S = 0.3  # the reference's times are good to about half of this
FIGURES = "words", "wer", "sub", "del", "ins", "auc"

Row = dict[str, Any]

SNR_DB, CROSSTALK_DB = 30, -15
ROOMS = {"doctor": "office_az+30.wav", "patient": "office_az-60.wav"}  # from the other's mouth to this one


def stage_two_microphones(recording: Path, wav: Path) -> Path:
    """Stages an interview with a microphone on each person, the doctor's on the left, with crosstalk."""
    interview, rng = Staged.read(recording), np.random.default_rng(zlib.crc32(recording.stem.encode()))
    words = [word._asdict() for word in interview.words]
    voices, speech = stager()["split_speakers"](interview.sound, words, 0), stager()["SPEECH_RMS"]
    channels = []
    for owner, other in ("doctor", "patient"), ("patient", "doctor"):
        length = len(voices[owner])
        leak = oaconvolve(voices[other], soundfile.read(SHARED / "corpus/rooms" / ROOMS[owner])[0])[:length]
        leak /= stager()["level"](leak, [word for word in words if word["speaker"] == other])
        noise = stager()["room_noise"](length, rng)
        channels.append(
            voices[owner] + speech * (leak * 10 ** (CROSSTALK_DB / 20) + noise * 10 ** (-SNR_DB / 20))
        )
    Staged(np.stack(channels, axis=1), [ReferenceWord(**word) for word in words]).write(wav)
    return wav


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="Of recordings, such as RES0091. By default, all of the split."
    )
    parser.add_argument("--split", choices=["dev", "train"], default="dev")
    parser.add_argument("--scene", choices=["office", "hard", "microphones"], action="append")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    threads = [f"--threads={arguments.threads}"] if arguments.threads else []
    corpus = SHARED / "corpus" / arguments.split
    recordings = [corpus / f"{name}.mp3" for name in arguments.names] or sorted(corpus.glob("*.mp3"))
    for scene in arguments.scene or ["office", "microphones"]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            if scene == "microphones":
                wavs = [stage_two_microphones(each, folder / f"{each.stem}.wav") for each in recordings]
                runs = {"microphones, gate": ["--gate"], "microphones, no gate": ["--no-gate"]}
            else:
                wavs, runs = [stage(scene, each, folder) for each in recordings], {scene: []}
            for name, flags in runs.items():
                print(
                    json.dumps({"scene": name, **measure(wavs, folder / name, flags + threads)}), flush=True
                )


def measure(wavs: Sequence[Path], folder: Path, flags: Sequence[str]) -> Row:
    """The speed counts the command's start, and the loading of its models."""
    began, used = time.monotonic(), _processor_seconds()
    subprocess.run(
        [TELECAPTION, "transcribe", *wavs, "--format=json", "--output", folder, *flags], check=True
    )
    took, used = time.monotonic() - began, _processor_seconds() - used
    transcripts = [json.loads((folder / f"{wav.stem}.json").read_text()) for wav in wavs]
    seconds = sum(each["seconds"] for each in transcripts)
    return figures([(read_reference(wav), each) for wav, each in zip(wavs, transcripts, strict=True)]) | {
        "times_real_time": round(seconds / took, 1),
        "processor_s_a_second": round(used / seconds, 3),
    }


def figures(visits: Sequence[tuple[list[ReferenceWord], Row]]) -> Row:
    """Each is a reference and a transcript. The yardstick scores "doctor", so both take that name in turn."""
    result: Row = {}
    is_right: list[bool] = []
    for speaker in SPEAKERS:
        pairs = [
            (
                [word._replace(speaker="doctor")._asdict() for word in reference if word.speaker == speaker],
                [word | {"type": "word", "shown": word["end"]} for word in _words(transcript, speaker)],
            )
            for reference, transcript in visits
        ]
        scores = scorer()["score"](pairs)
        doubtful = sum(word["doubtful"] for _, transcript in visits for word in _words(transcript, speaker))
        result[speaker] = {name: scores.get(name) for name in FIGURES} | {"doubtful": doubtful}
        is_right += [
            is_rightly_given(word, speaker, reference)
            for reference, transcript in visits
            for word in _words(transcript, speaker)
        ]
    return result | {"right_speaker": round(100 * sum(is_right) / max(1, len(is_right)), 2)}


def is_rightly_given(word: Row, speaker: str, reference: Sequence[ReferenceWord]) -> bool:
    """False if only the other person said the word just then or, if it is misheard, was speaking."""
    near = [
        each
        for each in reference
        if each.start - NEAR_S <= word["end"] and word["start"] <= each.end + NEAR_S
    ]
    spoken = scorer()["spoken"]
    same = [each for each in near if set(spoken(each.text)) & set(spoken(word["text"]))]
    return not near or speaker in {each.speaker for each in same or near}


def _words(transcript: Row, speaker: str) -> list[Row]:
    """Without notes such as [unclear]."""
    turns = (turn for turn in transcript["turns"] if turn["speaker"] == speaker)
    return [
        word
        for turn in turns
        for word in turn["words"]
        if not word["text"].startswith(("[unclear", "[another"))
    ]


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
