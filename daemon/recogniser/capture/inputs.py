"""The lapel and the line at 16 kHz, from one card or two."""

import select
from collections.abc import Iterator

import numpy as np
import soxr

from daemon.asr.timing import RATE
from daemon.recogniser.capture.drift import DriftCompensator
from daemon.settings import CaptureSettings
from hw.audio.card_reader import now
from hw.audio.sound_card import AudioBlock, ReconnectingCard
from hw.errors import DeviceError

PATIENCE_S = 3.0
LONGEST_WAIT_S = 0.125
# Sound older than this is dropped. The first after a break must be new, since the rest is dated from it.
OLDEST_S, OLDEST_FIRST_S = 1.0, 0.1


class OneCard:
    """Stands in for DriftCompensator when both channels share one card's clock."""

    def __init__(self, rate: int) -> None:
        self._resampler = soxr.ResampleStream(rate, RATE, 2)

    def lose(self, card: int) -> None:
        self._resampler.clear()

    def feed(self, card: int, sound: np.ndarray, ended_at: float) -> np.ndarray:
        return self._resampler.resample_chunk(sound)


class Inputs:
    def __init__(self, capture: CaptureSettings, patience_s: float) -> None:
        if clash := capture.clash():
            raise DeviceError(clash)
        lapel, line = capture.lapel_channel, capture.line_channel
        wiring = {capture.device: [lapel, line]}
        if capture.has_two_cards:
            wiring = {capture.device: [lapel], str(capture.line_device): [line]}
        self._channels = list(wiring.values())
        # At least two channels are asked for, or ALSA may mix a stereo card down.
        self._cards = [ReconnectingCard(name, max(*used, 1) + 1, patience_s) for name, used in wiring.items()]
        self._rates: dict[int, int] = {}  # the sample rate of each card that is giving sound
        self._joiner: OneCard | DriftCompensator | None = None
        self.is_flowing = self._is_closed = False

    @property
    def description(self) -> str:
        return " and ".join(
            f"{card.name} ({card.format.rate} Hz, {card.format.name})" for card in self._cards if card.format
        )

    def wait_until_open(self) -> None:
        while not self._joiner:
            list(self.arrivals())
        self._joiner, self.is_flowing = None, False  # what came so far was dropped, and is no loss to mark

    def blocks(self) -> Iterator[np.ndarray | None]:
        """Yields blocks until the inputs are closed. None marks sound that was lost."""
        while not self._is_closed:
            yield from self.arrivals()

    def arrivals(self) -> Iterator[np.ndarray | None]:
        """Yields the blocks of one short wait. After a DeviceError it may be called again, to reconnect."""
        waited_s, failures = self._wait(), []
        for number, card in enumerate(self._cards):
            try:
                if block := card.receive():
                    yield from self._take(number, block)
                elif not self._is_closed:
                    card.note_wait(waited_s)
            except DeviceError as error:  # the other card must still be read, or every wait would end at once
                failures.append(str(error))
                self._rates.pop(number, None)
                self._joiner, self.is_flowing = None, False
        if failures and not self._is_closed:
            raise DeviceError(failures[0])

    def close(self) -> None:
        self._is_closed = True
        for card in self._cards:
            card.close()

    def _wait(self) -> float:
        poller, began = select.poll(), now()
        for card in self._cards:
            if link := card.link:
                poller.register(link, select.POLLIN)
        poller.poll(1000 * LONGEST_WAIT_S)
        return min(now() - began, LONGEST_WAIT_S)

    def _take(self, number: int, block: AudioBlock) -> Iterator[np.ndarray | None]:
        sound = self._wanted_channels(number, block)
        if self._rates.get(number) != block.rate:
            self._rates[number], self._joiner = block.rate, None
            yield from self._break()
        if len(self._rates) < len(self._cards):
            return
        if self._joiner is None:
            rates = [rate for _, rate in sorted(self._rates.items())]
            self._joiner = OneCard(*rates) if len(rates) == 1 else DriftCompensator(*rates)
        if block.follows_loss:
            self._joiner.lose(number)
            yield from self._break()
        if now() - block.ended_at > (OLDEST_S if self.is_flowing else OLDEST_FIRST_S):
            self._joiner.lose(number)
            yield from self._break()
        elif (joined := self._joiner.feed(number, sound, block.ended_at)) is None:
            yield from self._break()
        elif len(joined):
            self.is_flowing = True
            yield joined

    def _wanted_channels(self, number: int, block: AudioBlock) -> np.ndarray:
        used, count = self._channels[number], block.sound.shape[1]
        if max(used) >= count:
            has = "one channel" if count == 1 else f"channels 0 to {count - 1}"
            raise DeviceError(
                f"{self._cards[number].name} has only {has}, but is set to give channel {max(used)}"
            )
        return block.sound.take(used if len(used) > 1 else used[0], axis=1)

    def _break(self) -> Iterator[None]:
        if self.is_flowing:
            self.is_flowing = False
            yield None


def open_inputs(capture: CaptureSettings, patience_s: float = PATIENCE_S) -> Inputs:
    """Returns once every card has given sound. One that gives none for `patience_s` counts as hung."""
    inputs = Inputs(capture, patience_s)
    try:
        inputs.wait_until_open()
    except BaseException:
        inputs.close()
        raise
    return inputs
