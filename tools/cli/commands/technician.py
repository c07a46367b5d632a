"""The `setup` and `check` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.common.errors import ConfigError
from daemon.config import INSTALLED
from daemon.protocol.control import USUAL_PATH
from hw.errors import DeviceError
from tools.cli import options
from tools.cli.commands.box import ControlSocket
from tools.cli.common import ClinicDir, clinic_folder
from tools.cli.technician.config_draft import ConfigDraft
from tools.cli.technician.dialogue import Dialogue
from tools.cli.technician.discovery import Machine
from tools.cli.technician.findings import Verdict
from tools.cli.technician.inspection import CheckPart, Inspection
from tools.cli.technician.matching import Input, capture_keys
from tools.cli.technician.questions import (
    choose_devices,
    choose_hold_button,
    find_inputs,
    listing,
    settle_pausing,
)
from tools.cli.technician.running_box import box_in_test_mode

RoomConfig = Annotated[Path, typer.Option(metavar="FILE", help="The room's config file.")]
Seconds = Annotated[int, typer.Option(min=5, max=60, help="How long the doctor and the far end each speak.")]
Root = Annotated[Path, typer.Option(metavar="DIR", help="Look for /dev, /proc and /sys under this folder.")]


def _device(what: str) -> Any:
    return typer.Option(metavar="PATH", help=f"{what}, or none.")


def _input(what: str) -> Any:
    return typer.Option(metavar="CARD:CHANNEL", help=f"{what}, such as hw:CARD=USB,DEV=0:1, if it is known.")


def setup(
    config: RoomConfig = INSTALLED,
    control: ControlSocket = USUAL_PATH,
    only_list: Annotated[bool, typer.Option("--list", help="List the devices, and change nothing.")] = False,
    card: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Listen to this ALSA device, not to every card. Repeat it for more."
        ),
    ] = None,
    lapel: Annotated[str | None, _input("The doctor's microphone")] = None,
    line: Annotated[str | None, _input("The call's line-out")] = None,
    keep_sound: Annotated[bool, typer.Option("--keep-sound", help="Leave [capture] as it is.")] = False,
    camera: Annotated[str | None, _device("The camera to burn captions into")] = None,
    screen: Annotated[str | None, _device("The framebuffer for captions alone")] = None,
    encoder: Annotated[str | None, _device("The caption encoder's serial port")] = None,
    board: Annotated[str | None, _device("The Arduino's serial port")] = None,
    tower_light: Annotated[str | None, _device("The tower light's serial port")] = None,
    keypad: Annotated[str | None, _device("The pedal or keypad")] = None,
    hold_pin: Annotated[
        str | None, typer.Option(metavar="PIN", help="The board's hold button, such as 12, or none.")
    ] = None,
    hold_key: Annotated[
        str | None, typer.Option(metavar="KEY", help="The keypad's hold key, such as KEY_C, or none.")
    ] = None,
    start_live: Annotated[
        bool, typer.Option("--start-live", help="Caption from boot, in a room with no pause button.")
    ] = False,
    seconds: Seconds = 6,
    root: Root = Path("/"),
) -> None:
    """Find the room's devices and inputs, and write the config."""
    machine, dialogue = Machine(root), Dialogue()
    if only_list:
        typer.echo(listing(machine))
        return
    if (lapel is None) != (line is None) or bool(card) + (lapel is not None) + keep_sound > 1:
        raise ConfigError("give only one of --card, --keep-sound, and --lapel together with --line")
    inputs = None if lapel is None or line is None else (Input.parse(lapel), Input.parse(line))
    draft = ConfigDraft(config)
    named = {"burn_in": camera, "framebuffer": screen, "encoder": encoder}
    named |= {"board": board, "tower_light": tower_light, "keypad": keypad}
    choose_devices(draft, named, machine, dialogue)
    choose_hold_button(draft, hold_pin, hold_key, dialogue)
    settle_pausing(draft, dialogue, start_live=start_live)
    if not (inputs or keep_sound):
        if not (cards := card or list(machine.sound_cards())):
            raise DeviceError("this machine has no sound card; plug one in, or name one with --card")
        with box_in_test_mode(control):
            inputs = find_inputs(cards, seconds, dialogue)
    if inputs:
        draft.set("capture", capture_keys(*inputs))
    draft.save()
    if inputs:
        typer.echo(f"lapel: {inputs[0]}\nline: {inputs[1]}")
    for name, settings in draft.validated().devices():
        typer.echo(f"{name}: {settings.path}")
    typer.echo(f"Wrote {config}. Now run `systemctl reload telecaption`, and then `telecaption check`.")


def check(
    config: RoomConfig = INSTALLED,
    control: ControlSocket = USUAL_PATH,
    skip: Annotated[list[CheckPart] | None, typer.Option(help="Skip this test. Repeat it for more.")] = None,
    ask: Annotated[
        bool, typer.Option("--ask", help="Read the light and caption tests' answers from standard input.")
    ] = False,
    seconds: Seconds = 10,
    user: Annotated[
        str, typer.Option(metavar="NAME", help="The user that the services run as.")
    ] = "telecaption",
    clinic_dir: ClinicDir = None,
    model_dir: options.ModelDir = None,
    root: Root = Path("/"),
) -> None:
    """Test the installation, and say how to fix each failure.

    Run it during a video call to a colleague, who speaks and reads the captions at the far end.
    """
    store, clinic = options.model_store(model_dir), clinic_folder(clinic_dir)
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
