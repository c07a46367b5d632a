"""Transcribes a two-channel recording into turns. Memory holds only the open segments' audio."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from daemon.asr.frontend.activity import Activity, Separator
from daemon.asr.frontend.endpointer import Segment, SegmentBuffer
from daemon.asr.loader import Models
from daemon.asr.offline.crosstalk import regrouped
from daemon.asr.offline.recogniser import OfflineRecogniser
from daemon.asr.offline.turns import Turn, turns_of
from daemon.asr.timing import WINDOW
from daemon.protocol.events import Speaker, Unclear, Word

LONGEST_SEGMENT_S = 20


def transcribe(
    blocks: Iterable[np.ndarray], separators: Mapping[Speaker, Separator], models: Models
) -> list[Turn]:
    """`separators` has an entry for each channel's speaker, in the order of the channels."""
    recognisers = {
        speaker: OfflineRecogniser(models if speaker is Speaker.DOCTOR else models.for_patient())
        for speaker in separators
    }
    words: dict[Speaker, list[Word | Unclear]] = {speaker: [] for speaker in separators}
    for speaker, segment in segments_of(blocks, separators):
        recogniser = recognisers[speaker]
        if any(other.spoke_until > recogniser.spoke_until for other in recognisers.values()):
            words[speaker] += recogniser.answered(segment.start)
        words[speaker] += recogniser.recognise(segment)
    return turns_of(
        {speaker: words[speaker] + recogniser.close() for speaker, recogniser in recognisers.items()}
    )


def segments_of(
    blocks: Iterable[np.ndarray],
    separators: Mapping[Speaker, Separator],
    longest_s: float = LONGEST_SEGMENT_S,
) -> Iterator[tuple[Speaker, Segment]]:
    """Each speaker's segments, in the order that they end."""
    buffers = {speaker: SegmentBuffer(longest_s, separator.lag) for speaker, separator in separators.items()}
    for channels in _windows(blocks):
        for own, (speaker, separator) in enumerate(separators.items()):
            window = separator.separate(channels[own], channels[1 - own])
            if segment := buffers[speaker].accept_audio(
                window.sound, is_speech=Activity.NEAR in window.activity
            ):
                yield speaker, segment
    yield from ((speaker, segment) for speaker, buffer in buffers.items() if (segment := buffer.close()))


def _windows(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Windows of channels by samples, followed by enough silence to flush every stage."""
    for window in regrouped(blocks, WINDOW):
        yield (
            window.T.copy()
            if len(window) == WINDOW
            else np.pad(window.T, ((0, 0), (0, WINDOW - len(window))))
        )
    yield from np.zeros((3, 2, WINDOW), np.float32)
