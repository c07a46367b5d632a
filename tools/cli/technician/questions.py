"""Setup's questions: which device is which."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from daemon.common.errors import ConfigError
from daemon.config import Config
from daemon.room.main import require_pause_button
from hw.device import Control
from hw.errors import DeviceError
from tools.cli.common import say
from tools.cli.technician.config_draft import ConfigDraft
from tools.cli.technician.dialogue import FAR, NEAR, Dialogue
from tools.cli.technician.discovery import Machine
from tools.cli.technician.matching import Input, lapel_and_line
from tools.cli.technician.recording import open_card, record_cards
from tools.cli.technician.signal_analysis import channels_of

NONE = "none"


class DeviceKind(NamedTuple):
    key: str
    title: str
    find: Callable[[Machine], list[str]]


# A serial port is never probed: the bytes could be shown as captions, and opening it resets an Arduino.
KINDS = {
    "burn_in": DeviceKind("camera", "the camera to burn captions into", Machine.cameras),
    "framebuffer": DeviceKind("device", "the screen for captions alone, with no camera", Machine.screens),
    "board": DeviceKind("port", "the Arduino with the light and the buttons", Machine.serial_ports),
    "encoder": DeviceKind("port", "the caption encoder", Machine.serial_ports),
    "tower_light": DeviceKind("port", "the tower light", Machine.serial_ports),
    "keypad": DeviceKind("port", "the pedal or keypad (a keyboard would stop typing)", Machine.keypads),
}


def listing(machine: Machine) -> str:
    found = {
        "Sound cards": list(machine.sound_cards()),
        "Serial ports": machine.serial_ports(),
        "Cameras": machine.cameras(),
        "Screens": machine.screens(),
        "Keypads": machine.keypads(),
    }
    return "\n".join("\n  ".join([f"{title}:", *(names or [NONE])]) for title, names in found.items())


def choose_devices(
    draft: ConfigDraft, named: Mapping[str, str | None], machine: Machine, dialogue: Dialogue
) -> None:
    """Set each device from its flag in `named`, or else by asking. With no answer, it stays as it is."""
    taken = set(named.values())
    for section, kind in KINDS.items():
        path, present = named[section], draft.values(section, kind.key)
        free = [each for each in kind.find(machine) if each not in taken]
        if section == "framebuffer" and draft.values("burn_in", "camera"):
            free = []  # burn-in already uses the screen
        if path is None and dialogue.can_ask and (free or present):
            path = dialogue.choose(f"Which is {kind.title}?", [*free, NONE], ", ".join(present) or NONE)
        if path is not None and path.lower() == NONE:
            draft.remove(section)
        elif path is not None and path not in present:
            draft.set(section, {kind.key: path}, is_device=True)
        taken.update(draft.values(section, kind.key))


def choose_hold_button(draft: ConfigDraft, pin: str | None, key: str | None, dialogue: Dialogue) -> None:
    """No hold button is assumed: text held for a button that does not exist would never be sent."""
    has_board = bool(draft.values("board", "port"))
    if pin is not None and not has_board:
        raise ConfigError("--hold-pin needs a --board")
    if key is not None and not draft.values("keypad", "port"):
        raise ConfigError("--hold-key needs a --keypad")
    if pin is None and key is None and has_board and not has_hold_button(draft.validated()):
        pin = dialogue.ask("Which pin has the hold button? Its number, or Enter for none:") or None
    if pin is not None:
        draft.set("board", {"hold_pin": int(pin) if pin.isdecimal() else pin})
    if key is not None:
        draft.set("keypad", {"hold_keys": [] if key.lower() == NONE else [key]})


def has_hold_button(config: Config) -> bool:
    return any(Control.HOLD in each.controls for each in (*config.board, *config.keypad))


def settle_pausing(draft: ConfigDraft, dialogue: Dialogue, *, start_live: bool) -> None:
    """Make sure that the room has a pause button or starts live. Otherwise it could never caption."""
    config = draft.validated()
    has_button = any(Control.PAUSE in settings.controls for _, settings in config.devices())
    if config.visit.start_paused and not (start_live or has_button):
        question = "There is no pause button. Caption all that the lapel hears, from boot? y or n:"
        if not (start_live := dialogue.ask(question).lower().startswith("y")):
            raise ConfigError(
                "the room has no pause button; name a --board or --keypad, or give --start-live"
            )
    if start_live:
        draft.set("visit", {"start_paused": False})
    require_pause_button(draft.validated())


def find_inputs(names: Sequence[str], seconds: int, dialogue: Dialogue) -> tuple[Input, Input]:
    takes, usable = [], list(dict.fromkeys(names))
    for turn in (NEAR, FAR):
        dialogue.prepare(turn, seconds)
        with ExitStack() as opened:
            cards = []
            for name in usable:
                try:
                    cards.append(opened.enter_context(closing(open_card(name))))
                except DeviceError as error:
                    if not cards and name == usable[-1]:
                        raise
                    say(f"Leaving out {name}: {error}")
            usable = [card.name for card in cards]
            dialogue.cue(turn, seconds)
            takes.append(dict(zip(usable, record_cards(cards, seconds), strict=True)))
    near, far = takes
    return lapel_and_line(
        {Input(name, n): each for name in usable for n, each in enumerate(channels_of(near[name], far[name]))}
    )
