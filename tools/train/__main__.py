"""python -m tools.train [PART]...    Rebuilds the statistics in models/data from the shared corpus."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from models.language.mixture import SHIPPED_MIXTURE
from tools.commands.lm import build
from tools.commands.options import say
from tools.measure.yardstick import SHARED
from tools.train.confidence import train_confidence
from tools.train.mishearing import train_mishearing
from tools.train.punctuation import train_punctuation
from tools.train.speech_statistics import train_speech_statistics
from tools.train.topics import train_topics

PARTS: dict[str, Callable[[Path], None]] = {
    "speech-statistics": train_speech_statistics,
    "language": lambda corpus: build(corpus / "text", SHIPPED_MIXTURE),
    "punctuation": train_punctuation,
    "topics": train_topics,
    "mishearing": train_mishearing,
    "confidence": train_confidence,  # last, since all the others change what is shown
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
