"""Two channels of sound in, turns out. Only the open segments' sound is held, however long it goes on."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from daemon.asr.frontend.activity import Separator
from daemon.asr.loader import Models
from daemon.asr.offline.crosstalk import regrouped
from daemon.asr.offline.cutting import Cutter, Segment
from daemon.asr.offline.recogniser import OfflineRecogniser
from daemon.asr.offline.turns import Turn, turns_of
from daemon.asr.timing import WINDOW
from daemon.protocol.events import Speaker, Unclear, Word


def transcribe(
    blocks: Iterable[np.ndarray], separators: Mapping[Speaker, Separator], models: Models
) -> list[Turn]:
    """The first separator is for the first channel's owner, and any second for the second's."""
    scribes = {speaker: OfflineRecogniser(models.network, models.words) for speaker in separators}
    words: dict[Speaker, list[Word | Unclear]] = {speaker: [] for speaker in separators}
    for speaker, record in segments_of(blocks, separators):
        scribe = scribes[speaker]
        if any(other.spoke_until > scribe.spoke_until for other in scribes.values()):
            words[speaker] += scribe.answered(record.start)
        words[speaker] += scribe.write(record.sound, record.start)
    return turns_of({speaker: words[speaker] + scribe.close() for speaker, scribe in scribes.items()})


def segments_of(
    blocks: Iterable[np.ndarray], separators: Mapping[Speaker, Separator]
) -> Iterator[tuple[Speaker, Segment]]:
    """In the order that they end."""
    cutters = {speaker: Cutter(separator.lag) for speaker, separator in separators.items()}
    for channels in _windows(blocks):
        for own, (speaker, separator) in enumerate(separators.items()):
            window = separator.separate(channels[own], channels[1 - own])
            if record := cutters[speaker].add(window.sound, is_spoken=window.speaker.includes_doctor):
                yield speaker, record
    yield from ((speaker, record) for speaker, cutter in cutters.items() if (record := cutter.close()))


def _windows(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Channels by samples. Silence after the last pushes it through every stage."""
    for window in regrouped(blocks, WINDOW):
        yield (
            window.T.copy()
            if len(window) == WINDOW
            else np.pad(window.T, ((0, 0), (0, WINDOW - len(window))))
        )
    yield from np.zeros((3, 2, WINDOW), np.float32)
