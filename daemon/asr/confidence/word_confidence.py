"""What the confidence stage hands the writer with each word. It loads no model, so the room may import it."""

from dataclasses import dataclass

from daemon.protocol.events import Stake


@dataclass(frozen=True)
class WordConfidence:
    confidence: float = 1.0
    stake: Stake | None = None
    is_doubtful: bool = False
    rivals: tuple[tuple[str, float], ...] = ()  # spoken phrases with their chances, likeliest first
