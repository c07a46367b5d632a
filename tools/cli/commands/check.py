from pathlib import Path
from typing import Annotated

import typer

from daemon.config import INSTALLED
from daemon.protocol.control import USUAL_PATH
from tools.cli import options
from tools.cli.commands.setup import RoomConfig, Root, Seconds
from tools.cli.technician.dialogue import Dialogue
from tools.cli.technician.findings import Verdict
from tools.cli.technician.inspection import CheckPart, Inspection


def check(
    config: RoomConfig = INSTALLED,
    control: options.ControlSocket = USUAL_PATH,
    skip: Annotated[list[CheckPart] | None, typer.Option(help="Leave this out. Repeat it for more.")] = None,
    ask: Annotated[
        bool,
        typer.Option("--ask", help="Read the answers on the light and the code from a pipe, a line each."),
    ] = False,
    seconds: Seconds = 10,
    user: Annotated[str, typer.Option(metavar="NAME", help="The service's user.")] = "telecaption",
    clinic_dir: options.ClinicDir = None,
    model_dir: options.ModelDir = None,
    root: Root = Path("/"),
) -> None:
    """Test the whole installation, during a call to a colleague, and say what to do about each failure."""
    store, clinic = options.model_store(model_dir), options.clinic_folder(clinic_dir)
    dialogue = Dialogue(is_scripted=ask)
    verdicts = []
    for finding in Inspection(
        config, control, store, clinic, user, root, seconds, skip or (), dialogue
    ).findings():
        typer.secho(str(finding), fg="red" if finding.has_failed else None)
        verdicts.append(finding.verdict)
    counted = (each for each in Verdict if each in verdicts or each is not Verdict.WARNING)
    typer.echo(", ".join(f"{verdicts.count(each)} {each.lower()}" for each in counted))
    raise typer.Exit(int(Verdict.FAILED in verdicts))
