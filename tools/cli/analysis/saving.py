"""Files that hold speech."""

from pathlib import Path

from models.files import PRIVATE, ModelError, written_whole


def check_destination(path: Path) -> None:
    """Call it before long work, so that a slip in the name costs nothing."""
    if not path.parent.is_dir():
        raise ModelError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise ModelError(f"cannot write {path}: it is not a plain file; give a name such as report.html")


def check_report(path: Path) -> None:
    """The suffix keeps a slip such as `--report visit.txt` from costing someone's corrections."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ModelError(f"--report {path} must end in .html")
    check_destination(path)


def save_privately(path: Path, text: str) -> None:
    """Whole or not at all, and readable by its owner alone."""
    check_destination(path)
    with written_whole(path, PRIVATE) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")  # a file's name may be in no encoding
