"""What is wrong in the room at one moment, in words."""

from collections.abc import Container
from typing import NamedTuple

from daemon.room.switches import Switches
from daemon.room.visit import Visit
from daemon.room.watch import RecognitionWatch
from hw.device import DeviceSettings

DEAD_LAPEL, NO_BUTTON = "No sound from lapel mic", "No pause button: run telecaption resume"


class Alerts(NamedTuple):
    has_captions: bool
    fault: str  # a patient's output that is down is one too, though the others carry on
    warning: str  # of what does not stop captions
    may_mislead: bool  # the captions go on, but are late or may be wrong


def alerts_of(
    recognition: RecognitionWatch,
    visit: Visit,
    switches: Switches,
    outputs: Container[DeviceSettings],
    *,
    testing: str,
    saving: str,
    now: float,
) -> Alerts:
    """`testing` and `saving` are the warnings of a technician's test and of a transcript, if any."""
    is_dead = visit.is_live and recognition.lapel_dead_s(now) > visit.rules.dead_lapel_seconds
    no_captions = recognition.fault(now) or (DEAD_LAPEL if is_dead else "")
    down = (trouble for device, trouble in switches.troubles.items() if trouble and device in outputs)
    health = recognition.health
    warnings = [testing, health.warning, *switches.troubles.values(), saving]
    if visit.is_paused:  # while captions are live, the display has room only for the doctor's
        warnings += ["" if switches.has_pause_button else NO_BUTTON, health.problem]
    return Alerts(
        has_captions=not no_captions,
        fault=no_captions or next(down, ""),
        warning=next(filter(None, warnings), ""),
        may_mislead=visit.is_live and bool(health.warning),
    )
