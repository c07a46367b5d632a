"""Which transcript goes with which reference."""

from dataclasses import dataclass, field
from pathlib import Path

from models.files import ModelError

# Of several files with one name, that with the earliest of these suffixes is read.
SUFFIXES = (".txt", ".tsv", ".csv", ".json", ".vtt", ".srt", ".jsonl", ".ev")
SOUND = (".wav", ".mp3", ".flac", ".ogg", ".opus", ".m4a", ".mp4")


@dataclass(frozen=True)
class Pair:
    name: str
    reference: Path
    hypothesis: Path


@dataclass(frozen=True)
class Pairing:
    pairs: list[Pair]
    unpaired: dict[Path, str] = field(default_factory=dict)  # each with the reason

    @property
    def notes(self) -> list[str]:
        return [f"Not scored: {path} ({why})." for path, why in self.unpaired.items()]


def pair_up(reference: Path, hypothesis: Path) -> Pairing:
    """Pair two folders' files by name, ignoring case and suffix. Two single files are always a pair."""
    for path in (reference, hypothesis):
        path.stat()
    if not reference.is_dir() and not hypothesis.is_dir():
        return Pairing([Pair(reference.stem, reference, hypothesis)])
    unpaired: dict[Path, str] = {}
    references, hypotheses = _by_name(reference, unpaired), _by_name(hypothesis, unpaired)
    pairs = [
        Pair(name, path, hypotheses[key][1]) for key, (name, path) in references.items() if key in hypotheses
    ]
    if not pairs:
        raise ModelError(f"no transcript in {reference} has the same name as one in {hypothesis}")
    for ours, theirs, other in ((references, hypotheses, hypothesis), (hypotheses, references, reference)):
        unpaired |= {
            path: f"nothing of that name in {other}" for key, (_, path) in ours.items() if key not in theirs
        }
    return Pairing(pairs, unpaired)


def _by_name(root: Path, unpaired: dict[Path, str]) -> dict[str, tuple[str, Path]]:
    if not root.is_dir():
        return {root.stem.casefold(): (root.stem, root)}
    transcripts = []
    for path in sorted(root.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
        if is_hidden or path.is_dir() or path.suffix.lower() in SOUND:
            continue
        if path.suffix.lower() in SUFFIXES:
            transcripts.append(path)
        else:
            unpaired[path] = "not named like a transcript; save it as plain text, ending in .txt"
    found: dict[str, tuple[str, Path]] = {}
    for path in sorted(transcripts, key=lambda path: SUFFIXES.index(path.suffix.lower())):
        name = str(path.relative_to(root).with_suffix(""))
        if (first := found.setdefault(name.casefold(), (name, path))[1]) != path:
            unpaired[path] = f"{first.name} is read instead"
    return dict(sorted(found.items()))
