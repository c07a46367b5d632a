"""What the room knows of recognition, from its pulses or their absence."""

from dataclasses import replace

from daemon.link import CANNOT_START, DEAD_DB, SILENCE_DB, STARTING, STOPPED, Health, Pulse
from daemon.room.visit import NEVER
from daemon.separation.speakers import Speaker

LOST_AFTER_S = 1.5  # with no pulse
NO_PULSE = Pulse(visit=0.0, sent=NEVER, lapel_db=SILENCE_DB)


class RecognitionWatch:
    def __init__(self) -> None:
        self._pulse = replace(NO_PULSE, fault=STARTING)
        self._lapel_heard_at = NEVER

    @property
    def health(self) -> Health:
        return self._pulse.health

    @property
    def was_working(self) -> bool:
        return self._pulse.sent > NEVER and not self._pulse.fault

    @property
    def has_listed_profiles(self) -> bool:
        return self._pulse.fault not in (STARTING, CANNOT_START)

    def hear(self, pulse: Pulse, now: float) -> None:
        if pulse.lapel_db > DEAD_DB or self.fault(now):
            self._lapel_heard_at = now
        self._pulse = replace(pulse, events=())

    def hang_up(self) -> None:
        fault = self._pulse.fault if self._pulse.fault in (STARTING, CANNOT_START) else ""
        health = Health(profile=self.health.profile, profiles=self.health.profiles)
        self._pulse = replace(NO_PULSE, fault=fault, health=health)

    def fault(self, now: float) -> str:
        return self._pulse.fault or (STOPPED if self._is_lost(now) else "")

    def lapel_dead_s(self, now: float) -> float:
        return now - self._lapel_heard_at

    def sound(self, now: float) -> tuple[Speaker, float]:
        """Who speaks, and the lapel's level."""
        pulse = NO_PULSE if self._is_lost(now) else self._pulse
        return pulse.speaker, pulse.lapel_db

    def _is_lost(self, now: float) -> bool:
        return now - self._pulse.sent > LOST_AFTER_S
