"""What goes with a word from search to the writer."""

from dataclasses import dataclass

from daemon.protocol.events import Stake

MOST_RIVALS = 5


@dataclass(frozen=True)
class WordConfidence:
    confidence: float = 1.0
    stake: Stake | None = None
    is_doubtful: bool = False
    rivals: tuple[tuple[str, float], ...] = ()  # spoken phrases with their chances, likeliest first
