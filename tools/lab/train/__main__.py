"""python -m tools.lab.train [PART]...    Rebuilds the statistics in models/data from the shared corpus."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from tools.cli.common import say
from tools.lab.measure.yardstick import SHARED
from tools.lab.train.adapter import train_adapter
from tools.lab.train.confidence import train_confidence
from tools.lab.train.language import train_language
from tools.lab.train.mishearing import train_mishearing
from tools.lab.train.punctuation import train_punctuation
from tools.lab.train.sound_kinds import train_sound_kinds
from tools.lab.train.speech_statistics import train_speech_statistics
from tools.lab.train.topics import train_topics

PARTS: dict[str, Callable[[Path], None]] = {
    "speech-statistics": train_speech_statistics,
    "language": train_language,
    "topics": train_topics,
    "mishearing": train_mishearing,
    "adapter": train_adapter,  # those after it need `telecaption models fetch` to have merged it
    "sound-kinds": train_sound_kinds,
    "punctuation": train_punctuation,  # this and the next learn from the words that the others let through
    "confidence": train_confidence,
}


def train(parts: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(PARTS)}.")] = None) -> None:
    """Rebuild the named statistics, or all of them."""
    if unknown := set(parts or ()).difference(PARTS):
        raise typer.BadParameter(f"{min(unknown)} is none of {', '.join(PARTS)}")
    for part in parts or PARTS:
        say(f"Learning {part}")
        PARTS[part](SHARED / "corpus")


if __name__ == "__main__":
    typer.run(train)
