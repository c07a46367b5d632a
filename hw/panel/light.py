"""How a light shows each signal. Rhythm differs as well as colour, for a doctor who is colour-blind."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Generic, TypeVar

from hw.views import Signal

Look = TypeVar("Look")
Pattern = Sequence[tuple[Look, float]]  # a repeating cycle of looks, each with its seconds
Colour = tuple[int, int, int]  # as on a screen: sRGB, up to 255

OFF: Colour = (0, 0, 0)
GREEN, DIM_GREEN = (0, 255, 0), (0, 90, 0)
AMBER, DIM_AMBER = (255, 160, 0), (130, 82, 0)
BLUE, DIM_BLUE = (0, 90, 255), (0, 55, 160)
RED, WHITE, MAGENTA, CYAN = (255, 0, 0), (255, 255, 255), (255, 0, 255), (0, 255, 255)

# Three flashes in a second can set off a seizure, so no pattern has more than two.
COLOURS: Mapping[Signal, Pattern[Colour]] = {
    Signal.DARK: [(OFF, inf)],
    Signal.QUIET: [(DIM_GREEN, inf)],
    Signal.EASY: [(GREEN, inf)],
    Signal.BRISK: [(AMBER, 0.8), (DIM_AMBER, 0.4)],
    Signal.TOO_FAST: [(RED, 0.3), (OFF, 0.3)],
    Signal.PAUSED: [(DIM_BLUE, inf)],
    Signal.UNHEARD: [(BLUE, 0.6), (OFF, 0.6)],
    Signal.ENDING: [(WHITE, 0.3), (DIM_GREEN, 1.7)],
    Signal.DOUBT: [(WHITE, 0.8), (OFF, 0.2), (WHITE, 0.2), (OFF, 0.4)],
    Signal.HOLDING: [(CYAN, 2.0), (OFF, 1.0)],
    Signal.OVERDUE: [(CYAN, 0.3), (OFF, 0.3)] * 2 + [(CYAN, 0.3), (OFF, 1.0)],
    Signal.FAULT: [(MAGENTA, 0.2), (OFF, 0.2), (MAGENTA, 0.2), (OFF, 1.4)],
}


def look_at(pattern: Pattern[Look], elapsed_s: float) -> tuple[Look, float]:
    """The look at `elapsed_s` into the pattern, and the seconds for which it will stay."""
    remaining_s = -(elapsed_s % sum(seconds for _, seconds in pattern))
    for look, seconds in pattern:
        remaining_s += seconds
        if remaining_s > 0:
            return look, remaining_s
    return pattern[0]  # rounding carried it to the very end


def duty_cycles(colour: Colour, brightness: float = 1.0) -> tuple[int, ...]:
    """Gamma-corrected PWM duty cycles, out of 255. A lit channel never rounds down to 0."""
    return tuple(max(1, round(255 * brightness * (part / 255) ** 2.2)) if part else 0 for part in colour)


class Blinker(Generic[Look]):
    """Plays each signal's pattern from its start, so that a change shows at once."""

    def __init__(self, patterns: Mapping[Signal, Pattern[Look]]) -> None:
        self._patterns = patterns
        self._signal, self._began = Signal.DARK, 0.0

    def look(self, signal: Signal, now: float) -> tuple[Look, float]:
        if signal is not self._signal:
            self._signal, self._began = signal, now
        return look_at(self._patterns[signal], now - self._began)
