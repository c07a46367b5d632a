"""The files that `replay --output` writes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from daemon.config import Config
from daemon.protocol.events import Event
from daemon.room.captions.screens import timed_frames
from daemon.text.cues import cues_of, lines_of
from hw.encoder import cea608
from hw.encoder.scc import write_scc
from hw.errors import DeviceError
from hw.text.subtitles import write_srt, write_vtt
from hw.video.band import CONTRAST_TO_SHADE, Look, contrast
from hw.video.video_file import burn_into_video, check_video
from models.files import PRIVATE, written_whole

KINDS = (".scc", ".srt", ".vtt", ".txt", ".mp4")
SCC_ROWS = 3


class CaptionFiles:
    """Collects events and writes them as captions. It checks the paths first, since recognition is slow."""

    def __init__(
        self, paths: Sequence[Path], config: Config, sound: Path, video: Path | None, shade: bool = False
    ) -> None:
        self._paths, self._config, self._sound, self._video = paths, config, sound, video
        self._shade = shade
        self._events: list[Event] = []
        self._look: Look = next(iter(config.burn_in + config.framebuffer), Look())
        for path in paths:
            if path.suffix.lower() not in KINDS:
                raise DeviceError(f"--output {path} must end in {', '.join(KINDS[:-1])} or {KINDS[-1]}")
            if (path.exists() and not path.is_file()) or not os.access(f"{path.parent}/", os.W_OK):
                raise DeviceError(f"cannot write {path}: it is not a file in a folder that you can write to")
        if any(path.suffix.lower() == ".mp4" for path in paths) != bool(video):
            raise DeviceError("--video IN and --output X.mp4 only go together")
        if video:
            check_video(video)
            self._look.layout()
            if shade:
                self._look = _shaded(self._look)

    def kept(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if self._paths:
                self._events.append(event)
            yield event

    def write(self) -> None:
        for path in self._paths:
            with written_whole(path, PRIVATE) as draft:
                self._write(draft)

    def _write(self, path: Path) -> None:
        events, reading, kind = self._events, self._config.reading, path.suffix.lower()
        if self._video and kind == ".mp4":
            pages = timed_frames(events, self._look.layout(), reading)
            burn_into_video(self._video, pages, self._look, path, self._sound)
            return
        with path.open("w", encoding="utf-8") as file:
            if kind == ".scc":
                write_scc(timed_frames(events, cea608.layout(SCC_ROWS), reading), file, SCC_ROWS, self._shade)
            elif kind == ".txt":
                file.writelines(f"{line}\n" for line in lines_of(events))
            else:
                (write_srt if kind == ".srt" else write_vtt)(cues_of(events), file, self._shade)


def _shaded(look: Look) -> Look:
    if contrast(look.text_colour, look.band_colour) < CONTRAST_TO_SHADE:
        raise DeviceError(
            f"--shade needs text_colour on band_colour to have a contrast of {CONTRAST_TO_SHADE} to 1"
        )
    return look.model_copy(update={"shade": True})
