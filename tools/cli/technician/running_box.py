"""The tests that need the running box: its devices' health, its light, and the way to the patient."""

import os
import secrets
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from daemon.config import Config
from daemon.protocol.control import BoxStatus, ControlClient, ControlRequest, NotRunningError
from hw.views import Signal
from tools.cli.common import say
from tools.cli.technician.dialogue import Dialogue
from tools.cli.technician.findings import Finding, failed, passed, skipped

LIGHT, CAPTION = "light", "caption"
NO_BOX, NO_ANSWER = "no box is running", "nobody answered"
TESTING = "Testing"
COLOURS, COLOUR_S = (Signal.EASY, Signal.BRISK, Signal.TOO_FAST), 1.5


@contextmanager
def box_in_test_mode(control: Path) -> Iterator[tuple[ControlClient, BoxStatus] | None]:
    """Pause a running box and free its sound card. Yield it with its earlier status, or None if none runs."""
    try:
        box = ControlClient(control)
    except NotRunningError:
        yield None
        return
    with closing(box):
        try:
            before = box.ask(ControlRequest("status"))
            box.ask(ControlRequest("test", TESTING))
        except NotRunningError:
            yield None
        else:
            yield box, before


def check_devices(config: Config, status: BoxStatus | None, denied: Collection[Path]) -> Iterator[Finding]:
    problems = {each.path: each.problem for each in status.devices} if status else {}
    for name, settings in config.devices():
        path = settings.path
        if path.startswith("/") and not os.path.exists(path):  # noqa: PTH110 - Path.exists can raise
            yield failed(name, f"{path} is absent. Plug it in, or run setup again")
        elif status is None:
            yield skipped(name, f"{path} is named, but {NO_BOX} to try it")
        elif path not in problems:
            yield failed(name, f"the box does not know of {path}. Run systemctl reload telecaption")
        elif not problems[path]:
            yield passed(name, path)
        elif Path(path) in denied:
            yield skipped(name, '"permissions" must pass first')
        else:
            yield failed(name, problems[path])


def check_light(box: ControlClient, config: Config, dialogue: Dialogue) -> Finding:
    if not (config.tower_light or any(each.light != "none" for each in config.board)):
        return skipped(LIGHT, "the config has none")
    answer = "a"
    while answer == "a":
        say("Watch the doctor's light.")
        for signal in COLOURS:
            box.ask(ControlRequest("test", TESTING, signal))
            time.sleep(COLOUR_S)
        box.ask(ControlRequest("test", TESTING))
        answer = dialogue.ask("Was it green, then amber, then red? y, n, a for again, or Enter to skip:")
        answer = answer[:1].lower()
    if answer == "n":
        return failed(LIGHT, "it showed the wrong colours. Check its wires against light and light_pins")
    return passed(LIGHT, "green, amber and red were seen") if answer == "y" else skipped(LIGHT, NO_ANSWER)


def check_caption(box: ControlClient, config: Config, dialogue: Dialogue) -> Finding:
    """Show a random code only in the captions. If the far end reads it out, the whole video path works."""
    if not any(settings.layout() for _, settings in config.devices()):
        return failed(CAPTION, "the config has no output for the patient. Run setup, and name one")
    if not dialogue.can_ask:
        return skipped(CAPTION, "there is no terminal to type the code at; see --ask")
    code = f"{1000 + secrets.randbelow(9000)}"
    box.ask(ControlRequest("test", f"Read out {code}"))
    answer = dialogue.ask("Type the code that the far end reads out, n if they see none, or Enter to skip:")
    box.ask(ControlRequest("test", TESTING))
    if not answer:
        return skipped(CAPTION, NO_ANSWER)
    if "".join(filter(str.isdigit, answer)) == code:
        return passed(CAPTION, "the far end read the code")
    return failed(
        CAPTION,
        f"the far end did not read {code}. Make the box's picture the call's camera, turn off blur, "
        "auto-framing and mirroring, and set an encoder to open captions",
    )
