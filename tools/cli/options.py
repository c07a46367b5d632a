"""The options that several subcommands share, and what they turn into."""

from collections.abc import Sequence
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

ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The room's devices and settings.")
]
ControlSocket = Annotated[
    Path,
    typer.Option("--control", metavar="PATH", envvar="TELECAPTION_CONTROL", help="The running box's socket."),
]
LapelChannel = Annotated[
    int | None,
    typer.Option(min=0, max=63, show_default="0", help="The doctor's microphone: 0 is left, 1 right."),
]
LineChannel = Annotated[
    int | None, typer.Option(min=0, max=63, show_default="1", help="The call's line-out.")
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
        help="The acoustic model's home, instead of $TELECAPTION_MODEL_DIR or ~/.local/share/telecaption.",
    ),
]
LanguageModel = Annotated[
    Path | None,
    typer.Option("--lm", metavar="FILE", help="A model from `lm build`, instead of the shipped one."),
]
ClinicDir = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="The clinic's words and profiles, instead of $TELECAPTION_CLINIC_DIR or the usual folder.",
    ),
]
ProfileName = Annotated[
    str | None, typer.Option(metavar="NAME", help="A doctor's, from `telecaption profile`.")
]
Threads = Annotated[
    int | None,
    typer.Option(min=1, max=64, help="For the acoustic model, instead of one a core up to four."),
]


def say(message: str) -> None:
    """Tell the user something that is not a caption."""
    typer.echo(message, err=True)


def config_from(path: Path | None) -> Config:
    return load_config(path) if path else Config()


def model_store(model_dir: Path | None) -> ModelStore:
    return ModelStore(model_dir or default_home())


def clinic_folder(clinic_dir: Path | None) -> ClinicFolder:
    return ClinicFolder(clinic_dir) if clinic_dir else ClinicFolder.default()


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


def refuse_to_overwrite(inputs: Sequence[Path | None], outputs: Sequence[Path | None]) -> None:
    taken = list(filter(None, inputs))
    for output in filter(None, outputs):
        for other in taken:
            is_linked = output.exists() and other.exists() and output.samefile(other)
            if is_linked or output.resolve() == other.resolve():
                raise DeviceError(f"writing {output} would overwrite {other}; give it another name")
        taken.append(output)
