"""The `transcripts` commands."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.asr.offline.turns import clock
from daemon.common.clock import date_text
from daemon.room.archive.compaction import delete_transcript
from daemon.room.archive.file_format import SUFFIX, SavedUtterance, folder_to_read, read_transcript
from daemon.room.archive.retention import DAY_S
from hw.errors import DeviceError
from models.files import ModelError, save_new_privately
from tools.cli.common import say
from tools.cli.visit_export.large_print import large_print
from tools.cli.visit_export.plain import NOT_WHOLE, plain_text

FORMATS = {".txt": plain_text, ".html": large_print}

transcripts_commands = typer.Typer(help="List, export or delete the saved transcripts of visits.")

Name = Annotated[str, typer.Argument(help="A name from `transcripts list`.")]
Folder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The transcripts' folder.", show_default="the box's, or else your own"),
]


@transcripts_commands.command("list")
def list_transcripts(folder: Folder = None) -> None:
    """Print each transcript's name, length and deletion date."""
    stored = _stored(folder)
    for name, path in stored.items():
        try:
            transcript = read_transcript(path)
        except ModelError as error:
            typer.echo(f"{name}  {error}")
            continue
        heading, records = transcript.heading, transcript.records
        length = clock(max((each.start for each in records), default=0))
        sentences = sum(isinstance(each, SavedUtterance) for each in records)
        last_day = date_text(heading.began.wall + heading.keep_days * DAY_S, "%Y-%m-%d")
        state = "" if transcript.is_whole else "  still open, or cut short"
        typer.echo(f"{name}  {length}  {sentences:4} sentences  deleted by {last_day}{state}")
    if not stored:
        say("There are no transcripts.")


@transcripts_commands.command()
def show(name: Name, folder: Folder = None) -> None:
    """Print both speakers' words, as `score` and `profile` read them."""
    typer.echo(plain_text(read_transcript(_named(name, folder))), nl=False)


@transcripts_commands.command()
def export(
    name: Name,
    file: Annotated[
        Path, typer.Argument(help="A new .txt of both speakers, or .html for the patient to keep.")
    ],
    folder: Folder = None,
) -> None:
    """Write the text, or a large-print copy of what the doctor said."""
    if (written := FORMATS.get(file.suffix.lower())) is None:
        raise DeviceError(f"{file} must end in .txt for both speakers, or .html for the patient's copy")
    transcript = read_transcript(_named(name, folder))
    try:
        save_new_privately(file, written(transcript))
    except FileExistsError:
        raise DeviceError(f"{file} is already there; give another name") from None
    if not transcript.is_whole:
        say(NOT_WHOLE)
    typer.echo(f"Wrote {file}. The box will not delete this copy.")


@transcripts_commands.command()
def delete(
    names: Annotated[list[str], typer.Argument(help="Names from `transcripts list`.")], folder: Folder = None
) -> None:
    """Delete transcripts now. If one is still being saved, saving stops."""
    for path in dict.fromkeys([_named(name, folder) for name in names]):
        try:
            delete_transcript(path)
        except PermissionError:
            raise DeviceError(f"only root may delete {path.stem}; use sudo") from None
        typer.echo(f"Deleted {path.stem}.")


def _stored(folder: Path | None) -> dict[str, Path]:
    if folder and not folder.is_dir():
        raise DeviceError(f"{folder} is not a folder")
    folder = folder or folder_to_read()
    try:
        return dict(sorted((path.stem, path) for path in folder.iterdir() if path.suffix == SUFFIX))
    except FileNotFoundError:
        return {}
    except PermissionError:
        raise DeviceError(f"only root and the group telecaption may read {folder}") from None


def _named(name: str, folder: Path | None) -> Path:
    if path := _stored(folder).get(name.strip().removesuffix(SUFFIX)):
        return path
    raise DeviceError(f"there is no transcript {name!r}; `telecaption transcripts list` names them")
