"""Records a few seconds of sound from the cards, into memory only."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import TypeVar

import numpy as np
import soxr

from daemon.asr.timing import RATE
from daemon.recogniser.capture.inputs import PATIENCE_S, open_inputs
from daemon.settings import CaptureSettings
from hw.audio.sound_card import AudioBlock, ReconnectingCard
from hw.errors import DeviceError

Opened = TypeVar("Opened")
FREED_WITHIN_S, RETRY_S, POLL_S = 3.0, 0.3, 0.02
MOST_CHANNELS = 8  # a card grants the nearest count that it has, but a plugin would invent the rest


def record_inputs(capture: CaptureSettings, seconds: int, on_start: Callable[[], None]) -> np.ndarray:
    """Record the lapel and the line as two columns, through the box's own capture."""
    with closing(retry_open(lambda: open_inputs(capture))) as inputs:
        on_start()
        blocks: list[np.ndarray] = []
        deadline = time.monotonic() + 3 * seconds + PATIENCE_S
        while sum(map(len, blocks)) < seconds * RATE:
            if time.monotonic() > deadline:
                raise DeviceError(f"{capture.device} keeps losing sound; try another USB socket, with no hub")
            blocks += [each for each in inputs.arrivals() if each is not None]
    return np.concatenate(blocks)[: seconds * RATE]


def open_card(name: str) -> ReconnectingCard:
    """Open a card with all its channels, and wait for its first sound."""

    def attempt() -> ReconnectingCard:
        with ExitStack() as opened:
            channels = MOST_CHANNELS if name.startswith("hw:") else 2
            card = opened.enter_context(closing(ReconnectingCard(name, channels, PATIENCE_S)))
            while not _waiting(card):
                time.sleep(POLL_S)
            opened.pop_all()
        return card

    return retry_open(attempt)


def record_cards(cards: Sequence[ReconnectingCard], seconds: int) -> list[np.ndarray]:
    """Record each card as frames by channels, at 16 kHz. The cards are only roughly in step."""
    for card in cards:
        _waiting(card)  # discards sound from before the technician was asked to speak
    heard: list[list[AudioBlock]] = [[] for _ in cards]
    while any(sum(len(each.sound) / each.rate for each in blocks) < seconds for blocks in heard):
        time.sleep(POLL_S)
        for card, blocks in zip(cards, heard, strict=True):
            blocks += _waiting(card)
    return [
        soxr.resample(np.concatenate([each.sound for each in blocks]), blocks[0].rate, RATE)
        for blocks in heard
    ]


def _waiting(card: ReconnectingCard) -> list[AudioBlock]:
    if not (blocks := list(iter(card.receive, None))):
        card.note_wait(POLL_S)
    return blocks


def retry_open(attempt: Callable[[], Opened]) -> Opened:
    """Retry opening a card, since a running box takes a moment to release it."""
    deadline = time.monotonic() + FREED_WITHIN_S
    while True:
        try:
            return attempt()
        except DeviceError:
            if time.monotonic() > deadline:
                raise
        time.sleep(RETRY_S)
