"""What most subcommands share: messages, progress, the clinic's folder, and checks of output files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from hw.errors import DeviceError
from models.clinic.folder import ClinicFolder
from models.files import PRIVATE, ModelError, written_whole

ClinicDir = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="The folder of the clinic's words and profiles, instead of $TELECAPTION_CLINIC_DIR.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
ReportFile = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Also write a report, with plots.")
]


def say(message: str) -> None:
    """Tell the user something that is not a caption."""
    typer.echo(message, err=True)


def clinic_folder(clinic_dir: Path | None) -> ClinicFolder:
    return ClinicFolder(clinic_dir) if clinic_dir else ClinicFolder.default()


def no_better(profile: Path) -> str:
    kept = "the old profile" if profile.exists() else "the general model"
    return f"That is no better, so {kept} stays in use."


def refuse_to_overwrite(inputs: Sequence[Path | None], outputs: Sequence[Path | None]) -> None:
    taken = list(filter(None, inputs))
    for output in filter(None, outputs):
        for other in taken:
            is_linked = output.exists() and other.exists() and output.samefile(other)
            if is_linked or output.resolve() == other.resolve():
                raise DeviceError(f"writing {output} would overwrite {other}; give it another name")
        taken.append(output)


@contextmanager
def steps(description: str, total: int) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step."""
    progress = Progress(console=Console(stderr=True))
    task = progress.add_task(description, total=total)
    with progress:
        yield lambda: progress.advance(task)


def check_destination(path: Path) -> None:
    """Refuse a path that cannot be written. Callers check before long work, so that a typo costs nothing."""
    if not path.parent.is_dir():
        raise ModelError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise ModelError(f"cannot write {path}: it is not a plain file; give a name such as report.html")


def check_report(path: Path) -> None:
    """Requiring .html keeps a typo such as `--report visit.txt` from overwriting a transcript."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ModelError(f"--report {path} must end in .html")
    check_destination(path)


def save_privately(path: Path, text: str) -> None:
    """Write a file atomically, readable only by its owner."""
    check_destination(path)
    with written_whole(path, PRIVATE) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")  # a file's name may be in no encoding
