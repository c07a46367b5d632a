"""Guides a doctor through the script at the lapel, and keeps the sound in memory only."""

import select
import sys
import termios
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from daemon.asr.frontend.voice_activity import level_of
from daemon.asr.offline.crosstalk import regrouped
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.health import SILENCE_DB
from daemon.recogniser.capture.inputs import open_inputs
from daemon.settings import CaptureSettings
from hw.errors import DeviceError
from tools.cli.common import say
from tools.cli.technician.recording import retry_open

SENTENCES_A_PAGE = 6
LONGEST_PAGE_S = 180
SPEECH_OVER_NOISE_DB = 12
GREETING = (
    "Wear the lapel microphone as usual. Read each page aloud as you would to a patient, with a short pause\n"
    "after each line. If you stumble, just go on. Press Enter at the end of a page, or Ctrl-C to give up."
)


@dataclass(frozen=True)
class SoundInMemory:
    sound: np.ndarray  # samples by (lapel, line)

    @property
    def seconds(self) -> float:
        return len(self.sound) / RATE

    def blocks(self) -> Iterator[np.ndarray]:
        yield self.sound


def read_aloud(script: Sequence[str], capture: CaptureSettings) -> SoundInMemory:
    pages = [script[n : n + SENTENCES_A_PAGE] for n in range(0, len(script), SENTENCES_A_PAGE)]
    blocks: list[np.ndarray] = []
    with closing(retry_open(lambda: open_inputs(capture))) as inputs:
        say(GREETING)
        for number, page in enumerate(pages, 1):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # a doubled Enter must not skip a page
            say(
                "\n".join(
                    [
                        "",
                        *(f"    {line}" for line in page),
                        "",
                        f"Page {number} of {len(pages)}. Then press Enter.",
                    ]
                )
            )
            samples = 0
            while not select.select([sys.stdin], [], [], 0)[0]:
                for block in inputs.arrivals():
                    if block is not None:
                        blocks.append(block)
                        samples += len(block)
                if samples > LONGEST_PAGE_S * RATE:
                    raise DeviceError(
                        f"nobody pressed Enter for {LONGEST_PAGE_S // 60} minutes, so nothing was kept"
                    )
            if number == 1 and not _holds_speech(blocks):
                raise DeviceError(
                    "the lapel heard no speech; check that it is on, and run `telecaption check`"
                )
    return SoundInMemory(np.concatenate(blocks))


def _holds_speech(blocks: Sequence[np.ndarray]) -> bool:
    levels = [level_of(each[:, 0]) for each in regrouped(blocks, WINDOW)]
    return bool(levels) and max(levels) > max(min(levels), SILENCE_DB) + SPEECH_OVER_NOISE_DB
