"""What is wrong in the room: the recogniser's state, and the faults and warnings to show."""

from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from daemon.common.clock import NEVER
from daemon.protocol.events import Speaker
from daemon.protocol.health import DEAD_DB, SILENCE_DB, Fault, RecogniserHealth
from daemon.protocol.ids import NO_STREAM
from daemon.protocol.recogniser import RecogniserUpdate
from daemon.room.visit.state import Switches, Visit
from hw.device import DeviceSettings

NO_BUTTON = "No pause button: run telecaption resume"

LOST_AFTER_S = 1.5  # the recogniser counts as stopped after this long with no update
NO_UPDATE = RecogniserUpdate(stream=NO_STREAM, sent=NEVER, lapel_db=SILENCE_DB)


class RecogniserMonitor:
    def __init__(self) -> None:
        self._update = replace(NO_UPDATE, fault=Fault.STARTING)
        self._lapel_heard_at = NEVER

    @property
    def health(self) -> RecogniserHealth:
        return self._update.health

    @property
    def was_working(self) -> bool:
        return self._update.sent > NEVER and not self._update.fault

    @property
    def has_listed_profiles(self) -> bool:
        return self._update.fault not in (Fault.STARTING, Fault.CANNOT_START)

    def on_update(self, update: RecogniserUpdate, now: float) -> None:
        if update.lapel_db > DEAD_DB or self.fault(now):
            self._lapel_heard_at = now
        self._update = replace(update, events=(), patient=())

    def hang_up(self) -> None:
        fault = self._update.fault if self._update.fault in (Fault.STARTING, Fault.CANNOT_START) else None
        health = RecogniserHealth(profile=self.health.profile, profiles=self.health.profiles)
        self._update = replace(NO_UPDATE, fault=fault, health=health)

    def fault(self, now: float) -> Fault | None:
        return self._update.fault or (Fault.STOPPED if self._is_lost(now) else None)

    def lapel_dead_s(self, now: float) -> float:
        return now - self._lapel_heard_at

    def sound(self, now: float) -> tuple[Speaker, float]:
        """Who speaks, and the lapel's level."""
        update = NO_UPDATE if self._is_lost(now) else self._update
        return update.speaker, update.lapel_db

    def _is_lost(self, now: float) -> bool:
        return now - self._update.sent > LOST_AFTER_S


class Alerts(NamedTuple):
    has_captions: bool
    fault: str  # includes a failed output of the patient's, though the others carry on
    warning: str  # a problem that does not stop captions
    may_mislead: bool  # the captions go on, but are late or may be wrong


def alerts_of(
    recogniser: RecogniserMonitor,
    visit: Visit,
    switches: Switches,
    outputs: Container[DeviceSettings],
    *,
    testing: str,
    saving: str,
    restart: str,
    now: float,
) -> Alerts:
    """`testing` and `saving` are the warnings of a technician's test and of a transcript, if any."""
    is_dead = visit.is_live and recogniser.lapel_dead_s(now) > visit.rules.dead_lapel_seconds
    no_captions = recogniser.fault(now) or (Fault.DEAD_LAPEL if is_dead else None)
    down = (trouble for device, trouble in switches.troubles.items() if trouble and device in outputs)
    health = recogniser.health
    warnings = [testing, restart, health.warning, *switches.troubles.values(), saving]
    if visit.is_paused:  # while captions are live, the display omits warnings for the technician
        warnings += ["" if switches.has_pause_button else NO_BUTTON, health.problem]
    return Alerts(
        has_captions=not no_captions,
        fault=no_captions or next(down, ""),
        warning=next(filter(None, warnings), ""),
        may_mislead=visit.is_live and bool(health.warning),
    )
