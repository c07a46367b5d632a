"""Chooses what the doctor's small display shows."""

from dataclasses import replace

from daemon.common.clock import NEVER
from daemon.protocol.commands import Hold
from daemon.room.status.checks import CheckQueue
from daemon.room.status.hold_button import HoldButton
from daemon.room.visit.view import LogView
from hw.views import Status

LEFT_OVER = "Old text is held: tap hold, or new visit"
CODE_TURN_S, LONGEST_CODE_S = 3, 600
LONGEST_TICK_S = 0.5  # a longer tick is a stall, and does not count as time on the display


class PairingCode:
    def __init__(self, code: str = "", since: float = NEVER) -> None:
        self._code, self._since = code, since

    def message(self, now: float, *, takes_turns: bool) -> str:
        age = now - self._since
        if not self._code or age > LONGEST_CODE_S or (takes_turns and age // CODE_TURN_S % 2):
            return ""
        return f"Pairing code {self._code}"


class Display:
    """Shows urgent messages first, then held text, then doses to check, and last any other message."""

    def __init__(self) -> None:
        self.button, self._checks = HoldButton(), CheckQueue()
        self._checks_since: float | None = None

    def fill(
        self, status: Status, log: LogView, urgent: str, code: PairingCode, rows: int | None, now: float
    ) -> Status:
        """Completes `status`, which comes with the gauges and any routine message."""
        if self._checks_since is not None:
            self._checks.count_shown(min(now - self._checks_since, LONGEST_TICK_S))
        self._checks.follow(log)
        checks = () if log.held else self._checks.due

        # The room may be empty, or another patient's, so old words are hidden.
        urgent = urgent or (LEFT_OVER if log.has_left_over else "")
        if urgent or not any(check.is_doubtful for check in checks):
            urgent = code.message(now, takes_turns=bool(urgent or checks or log.held)) or urgent
        held = self.button.show(log, rows, now, is_hidden=bool(urgent) and not self.button.is_asked_for(now))
        checks = () if urgent else checks
        self._checks_since = now if checks else None
        return replace(
            status,
            message=urgent or status.message,
            caption="" if log.has_left_over else log.caption,
            is_idle=status.is_idle and not (urgent or held or checks),
            checks=checks,
            held=held and replace(held, is_overdue=log.is_overdue),
            is_holding=log.hold is Hold.ALL,
        )
