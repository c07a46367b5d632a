"""The `support` command."""

import json
import platform
import zipfile
from collections.abc import Callable
from contextlib import closing
from importlib.metadata import distributions
from pathlib import Path
from typing import Annotated, Any

import typer
from systemd.journal import Reader

from daemon.common.errors import REFUSALS
from daemon.config import INSTALLED, load_config
from daemon.protocol.control import USUAL_PATH, ControlClient, ControlRequest
from hw.errors import DeviceError
from tools.cli.commands.box import ControlSocket
from tools.cli.technician.host import UNITS

MOST_ENTRIES = 5000
MACHINE_FILES = ("/etc/os-release", "/proc/cpuinfo", "/proc/meminfo", "/proc/swaps", "/proc/asound/cards")
STABLE_NAMES = ("serial/by-id", "serial/by-path", "v4l/by-id", "input/by-id", "snd/by-id", "dri/by-path")


def support(
    output: Annotated[Path, typer.Argument(help="A new .zip file.")] = Path("telecaption-support.zip"),
    config: Annotated[Path, typer.Option(metavar="FILE", help="The box's config.")] = INSTALLED,
    control: ControlSocket = USUAL_PATH,
) -> None:
    """Collect diagnostics into a .zip file that holds no speech.

    It has the status, settings, journal and versions.
    """

    def status() -> str:
        with closing(ControlClient(control)) as box:
            return json.dumps(box.ask(ControlRequest("status")).as_json(), indent=2)

    parts: dict[str, Callable[[], str]] = {
        "status.json": status,
        "config.json": lambda: load_config(config).model_dump_json(indent=2),  # drops the file's comments
        "journal.txt": _journal,
        "versions.txt": lambda: "\n".join(
            [platform.platform(), *sorted(f"{each.name} {each.version}" for each in distributions())]
        ),
        "devices.txt": lambda: "\n".join(
            str(path) for folder in STABLE_NAMES for path in Path("/dev", folder).glob("*")
        ),
        **{Path(name).name: Path(name).read_text for name in MACHINE_FILES},
    }
    if output.exists():
        raise DeviceError(f"{output} is already there; give another name")
    with zipfile.ZipFile(output, "x", zipfile.ZIP_DEFLATED) as bundle:
        for name, read in parts.items():
            try:
                bundle.writestr(name, read())
            except REFUSALS as error:
                bundle.writestr(f"{name}.missing", str(error))
    typer.echo(f"Wrote {output}.")


def is_safe(entry: dict[str, Any]) -> bool:
    """Whether a journal entry is free of speech. A custom unit could log captions from standard output."""
    return entry.get("_TRANSPORT") != "stdout" or str(entry.get("MESSAGE")).startswith("telecaption: ")


def _journal() -> str:
    with closing(Reader()) as reader:
        for unit in UNITS:
            for field in ("_SYSTEMD_UNIT", "UNIT"):  # the unit's messages, and systemd's about it
                reader.add_match(**{field: unit})
                reader.add_disjunction()
        reader.seek_tail()
        entries = [entry for _ in range(MOST_ENTRIES) if (entry := reader.get_previous())]
    return "".join(
        f"{each['__REALTIME_TIMESTAMP']} {each.get('MESSAGE')}\n"
        for each in reversed(entries)
        if is_safe(each)
    )
