"""The options of the commands that recognise speech, and the models and settings that they load."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.asr.frontend.channel_map import ChannelMap
from daemon.asr.loader import Models, load_models
from daemon.config import Config, load_config
from daemon.settings import Separation
from hw.audio.recording import Recording
from hw.errors import DeviceError
from models.acoustic.store import ModelStore, default_home
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge
from models.files import ModelError
from tools.cli.common import clinic_folder, say

ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The room's config file.")]
LapelChannel = Annotated[
    int | None,
    typer.Option(
        min=0, max=63, show_default="0", help="The channel of the doctor's microphone: 0 is left, 1 right."
    ),
]
LineChannel = Annotated[
    int | None, typer.Option(min=0, max=63, show_default="1", help="The channel of the call's line-out.")
]
SeparationRule = Annotated[
    Separation | None,
    typer.Option(
        show_default="echo",
        help="Cancel the loudspeaker's echo, or use the plain energy rule with a headset.",
    ),
]
EventsFile = Annotated[
    Path | None,
    typer.Option(metavar="OUT.jsonl", help="Also write each event, words included, to this file."),
]
Shading = Annotated[
    bool, typer.Option("--shade", help="Show how sure each word is, on a terminal and in any file but .txt.")
]
ModelDir = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="The acoustic model's folder, instead of $TELECAPTION_MODEL_DIR or ~/.local/share/telecaption.",
    ),
]
LanguageModel = Annotated[
    Path | None,
    typer.Option(
        "--lm", metavar="FILE", help="A language model from `lm build`, instead of the shipped one."
    ),
]
ProfileName = Annotated[
    str | None, typer.Option(metavar="NAME", help="A doctor's profile, from `enroll`, `adapt` or `profile`.")
]
Threads = Annotated[
    int | None,
    typer.Option(min=1, max=64, help="Threads for the acoustic model. Default: one a core, up to four."),
]


def config_from(path: Path | None) -> Config:
    return load_config(path) if path else Config()


def model_store(model_dir: Path | None) -> ModelStore:
    return ModelStore(model_dir or default_home())


def existing_clinic(clinic_dir: Path | None) -> ClinicFolder:
    if clinic_dir and not clinic_dir.is_dir():
        raise ModelError(f"--clinic-dir {clinic_dir} is not a folder")
    return clinic_folder(clinic_dir)


def ready_models(
    model_dir: Path | None,
    lm: Path | None = None,
    threads: int | None = None,
    clinic_dir: Path | None = None,
    profile: str | None = None,
) -> Models:
    return load_models(
        model_store(model_dir), Knowledge.of(existing_clinic(clinic_dir), profile, lm), threads
    )


def wire_recording(recording: Recording, lapel: int = 0, line: int = 1) -> ChannelMap:
    if recording.is_mono:
        kind = "mono" if recording.channels == 1 else "mono (its channels are the same)"
        say(f"{recording.path} is {kind}: taking it as the lapel alone, so every voice in it is captioned.")
        return ChannelMap(lapel=0, line=None)
    if lapel == line:
        raise DeviceError(f"the lapel's channel and the line's are both {lapel}; give each its own")
    if max(lapel, line) >= recording.channels:
        has = f"{recording.path} has only channels 0 to {recording.channels - 1}"
        raise DeviceError(f"{has}, but the lapel is set to {lapel} and the line to {line}")
    return ChannelMap(lapel, line)
