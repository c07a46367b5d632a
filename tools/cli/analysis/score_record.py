"""What `score --json` prints, and `compare` reads."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from models.files import ModelError
from models.language.documents import read_text
from tools.cli.analysis.error_counts import ErrorCounts
from tools.cli.analysis.kinds import Confusions, Misses
from tools.cli.analysis.pairing import Pairing
from tools.cli.analysis.reading import Who
from tools.cli.analysis.scoring import FileScore, Scores
from tools.cli.analysis.topics import shipped_topics

VERSION = 1
MOST_CONFUSIONS = 50


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 3)


def tally_record(tally: ErrorCounts) -> dict[str, Any]:
    return {
        "words": tally.words,
        **{name: rounded(rate) for name, rate in tally.rates.items()},
        **asdict(tally),
    }


def score_record(
    scores: Scores, misses: dict[str, Misses], pairing: Pairing, aligned: bool
) -> dict[str, Any]:
    return {
        "version": VERSION,
        **tally_record(scores.tally),
        "semantic": rounded(scores.similarity),
        "semantic_unrelated": rounded(shipped_topics().unrelated),
        "speakers": _speakers(scores.speakers),
        "misses": {kind: _misses(each) for kind, each in misses.items()},
        "confusions": _confusions(scores.confusions),
        "files": [_file(file, aligned) for file in scores.files],
        "unpaired": [str(path) for path in pairing.unpaired],
    }


def load_tallies(path: Path) -> dict[str, dict[Who, ErrorCounts]]:
    """The error counts in a saved score, by file and speaker."""
    try:
        stored = json.loads(read_text(path, may_be_marked_up=True))
        if stored["version"] != VERSION:
            raise ModelError(f"{path} holds scores of another version; this release reads {VERSION}")
        return {
            str(file["name"]): {
                Who(who): ErrorCounts(*(int(counts[each.name]) for each in fields(ErrorCounts)))
                for who, counts in file["speakers"].items()
            }
            for file in stored["files"]
        }
    except (IsADirectoryError, ValueError, KeyError, TypeError, AttributeError):
        raise ModelError(
            f"{path} is not what `score --json` prints; to compare transcripts, give REFERENCE A B"
        ) from None


def _speakers(tallies: dict[Who, ErrorCounts]) -> dict[str, Any]:
    return {who: tally_record(tally) for who, tally in tallies.items()}


def _misses(misses: Misses) -> dict[str, Any]:
    counts = {
        "said": misses.said,
        "missed": misses.missed,
        "rate": rounded(misses.rate),
        "false": misses.false,
    }
    return counts | {"confusions": _confusions(misses.confusions)}


def _confusions(confusions: Confusions) -> list[dict[str, Any]]:
    return [
        {"said": said, "written": written, "times": times}
        for (said, written), times in confusions.most_common(MOST_CONFUSIONS)
    ]


def _file(file: FileScore, aligned: bool) -> dict[str, Any]:
    record = {"name": file.name, **tally_record(file.tally), "semantic": rounded(file.similarity)}
    record |= {"speakers": _speakers(file.speakers), "notes": file.notes}
    if aligned:
        record["aligned"] = [{"speaker": turn.who, "words": turn.words} for turn in file.aligned]
    return record
