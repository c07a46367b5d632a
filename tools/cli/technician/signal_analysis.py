"""Measurements of a few seconds of one channel. Levels are in dB against full scale."""

from dataclasses import dataclass

import numpy as np

from daemon.asr.frontend.spectra import SLICE, SliceSpectra
from daemon.asr.frontend.voice_activity import decibels
from daemon.asr.timing import RATE
from daemon.protocol.health import SILENCE_DB

FLOOR_SHARE, OVER_FLOOR_DB, FAINTEST_VOICE_DB = 0.05, 9, -70
SHORTEST_VOICE_S = 0.8  # more than a knock or a cough
HUM_SPAN, HUM_HARMONICS, HUM_PROMINENCE = RATE // 2, 20, 10
CLEAR_CONTRAST_DB = 10  # a difference in `Channel.nearness` that tells a lapel from a line
LONGEST_DELAY = 2 * RATE
CHANCE_CORRELATION = 12  # in standard deviations; two unrelated voices reach about half of it


class ChannelSample:
    def __init__(self, sound: np.ndarray) -> None:
        self.sound = (sound - sound.mean())[: len(sound) - len(sound) % SLICE]
        levels = decibels(np.abs(SliceSpectra()(self.sound)) ** 2)
        floor = np.quantile(np.append(levels[levels > SILENCE_DB], 0), FLOOR_SHARE)
        voiced = levels > max(floor + OVER_FLOOR_DB, FAINTEST_VOICE_DB)
        self.has_voice = bool(voiced.sum() * SLICE / RATE >= SHORTEST_VOICE_S)
        # The level is that of the loudest second, so that it does not depend on how much was said.
        self.level = max(float(np.median(np.sort(levels)[-RATE // SLICE :])), SILENCE_DB)

    def clipped_share(self) -> float:
        """The share of loud samples that are at the peak. A receiver can clip well under full scale."""
        size = np.abs(self.sound)
        peak = np.quantile(size, 0.9999)
        return float(np.mean(size[size >= 0.2 * peak] >= 0.85 * peak))

    def hum(self) -> tuple[float, int]:
        """The level of the steady tones at multiples of a mains frequency, and that frequency."""
        taper = np.hanning(HUM_SPAN)
        spans = np.lib.stride_tricks.sliding_window_view(self.sound, HUM_SPAN)[:: HUM_SPAN // 2]
        # A voice's pitch passes through these frequencies too, but does not stay.
        steady = np.quantile(np.abs(np.fft.rfft(spans * taper)) ** 2, 0.2, axis=0) * 2 / taper.sum() ** 2

        def level_at(mains: int) -> float:
            bins = np.arange(1, HUM_HARMONICS + 1)[:, None] * mains * HUM_SPAN // RATE
            tones = steady[bins + np.arange(-1, 2)].max(axis=1)
            around = np.median(steady[bins + np.arange(-10, 11)], axis=1)
            return float(10 * np.log10(tones[tones > HUM_PROMINENCE * around].sum() + 1e-20))

        return max((level_at(mains), mains) for mains in (50, 60))

    def delay_after(self, source: "ChannelSample") -> float | None:
        """Seconds by which this repeats `source`, negative if it comes first, or None if it does not."""
        size = 1 << (len(self.sound) + LONGEST_DELAY).bit_length()
        taper = np.minimum(1, 20 * np.hanning(len(self.sound)))  # abrupt ends would correlate
        own, other = (np.fft.rfft(each.sound * taper, size)[: size // 4] for each in (self, source))
        lags = np.arange(-LONGEST_DELAY, LONGEST_DELAY)
        correlation = np.abs(np.fft.irfft(np.sign(own * other.conj()), size)[lags])
        is_alike = correlation.max() > CHANCE_CORRELATION * np.sqrt(np.mean(correlation**2))
        return float(lags[correlation.argmax()] / RATE) if is_alike else None


@dataclass(frozen=True)
class Channel:
    """One input, while someone speaks at the lapel, and then while the far end speaks."""

    near: ChannelSample
    far: ChannelSample

    @property
    def nearness(self) -> float:
        """The near voice's level over the far one's. It tells a lapel from a line, whatever their gains."""
        return self.near.level - self.far.level


def channels_of(near: np.ndarray, far: np.ndarray) -> list[Channel]:
    return [
        Channel(ChannelSample(first), ChannelSample(second))
        for first, second in zip(near.T, far.T, strict=True)
    ]
