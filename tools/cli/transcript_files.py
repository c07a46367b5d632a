"""Which recordings `transcribe` reads, and where it puts their transcripts."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from daemon.asr.offline.formats import TranscriptFormat
from hw.errors import DeviceError
from models.files import save_new_privately

SOUND_SUFFIXES = ".wav .flac .mp3 .m4a .aac .wma .ogg .opus .aif .aiff .mp4 .mov .webm .mkv".split()


def recordings_in(path: Path) -> list[Path]:
    """The file itself, or the sound files directly in a folder, except hidden ones."""
    if not path.is_dir():
        return [path]
    found = [each for each in sorted(path.glob("[!.]*")) if each.suffix.lower() in SOUND_SUFFIXES]
    if not found:
        raise DeviceError(f"{path} has no recording, such as a WAV, MP3 or MP4 file")
    return found


@dataclass(frozen=True)
class Destination:
    format: TranscriptFormat
    output: Path | None
    is_one_file: bool  # with no `output`, that file is standard output

    @classmethod
    def of(cls, output: Path | None, asked: TranscriptFormat | None, *, is_batch: bool) -> "Destination":
        if output is None or output.is_dir() or not output.suffix:
            return cls(asked or TranscriptFormat.TEXT, output, is_one_file=not (is_batch or output))
        named = next((each for each in TranscriptFormat if each.suffix == output.suffix.lower()), None)
        if named is None:
            raise DeviceError(f"--output {output} must be a folder, or end in .txt, .json or .vtt")
        if is_batch:
            raise DeviceError(f"--output {output} is one file; give a folder for several recordings")
        if asked not in (None, named):
            raise DeviceError(f"--output {output} is not a name for --format {asked}")
        return cls(named, output, is_one_file=True)

    def path_for(self, recording: Path) -> Path | None:
        if self.is_one_file:
            return self.output
        return (self.output or recording.parent) / (recording.stem + self.format.suffix)

    def refuse_clashes(self, recordings: Sequence[Path]) -> None:
        owners: dict[Path, Path] = {}
        for recording in recordings:
            path = self.path_for(recording)
            if path and (owner := owners.setdefault(path.resolve(), recording)) != recording:
                raise DeviceError(f"{owner} and {recording} would both make {path}; rename one")


def prepare_folder(path: Path) -> None:
    """Make the folder for `path` and test it, so that a bad path fails before the long work."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise DeviceError(f"cannot write in {path.parent}: {error.strerror}") from None


def write_new(path: Path, text: str) -> Path:
    """Write a new private file. If its name has been taken meanwhile, a number is added to the name."""
    for n in count(1):
        name = path if n == 1 else path.with_stem(f"{path.stem}-{n}")
        with suppress(FileExistsError):
            save_new_privately(name, text)
            break
    return name
