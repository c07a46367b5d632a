"""From the paths that `compare` is given to the two sets of counts that it tests."""

from pathlib import Path

from models.files import ModelError
from tools.cli.analysis.comparison import Comparison, Side
from tools.cli.analysis.error_counts import ErrorCounts
from tools.cli.analysis.pairing import pair_up
from tools.cli.analysis.reading import Who
from tools.cli.analysis.score_record import load_tallies
from tools.cli.analysis.scoring import Scope, score_pairs

Files = dict[str, dict[Who, ErrorCounts]]


def compare_paths(paths: list[Path], speaker: Scope | None, unpaired: bool) -> tuple[Comparison, list[str]]:
    """The comparison and its notes, from two saved scores, REFERENCE A B, or REFERENCE_A A REFERENCE_B B."""
    notes: list[str] = []
    if len(paths) == 2:
        sources = paths
        sides = [load_tallies(path) for path in paths]
        if speaker in (Scope.DOCTOR, Scope.PATIENT):
            sides = [_only(Who(speaker), files) for files in sides]
    else:
        sources = [paths[1], paths[-1]]
        references = [paths[0], paths[2] if len(paths) == 4 else paths[0]]
        sides = [_score(*each, speaker, notes) for each in zip(references, sources, strict=True)]
    is_paired = not unpaired and len(paths) < 4
    a, b = (_with_words(files, notes) for files in sides)
    if is_paired:
        a, b = _in_both(a, b, notes)
    else:
        notes += _unpaired_cautions(a, b)
    first, second = (
        Side(str(source), {name: sum(tallies.values(), ErrorCounts()) for name, tallies in files.items()})
        for source, files in zip(sources, (a, b), strict=True)
    )
    comparison = Comparison.of(first, second, is_paired)
    return comparison, [*dict.fromkeys(notes), *comparison.cautions]


def _score(reference: Path, hypothesis: Path, scope: Scope | None, notes: list[str]) -> Files:
    pairing = pair_up(reference, hypothesis)
    scores = score_pairs(pairing.pairs, scope)
    notes += pairing.notes + scores.notes
    return {file.name: file.speakers for file in scores.files}


def _only(who: Who, files: Files) -> Files:
    return {name: {who: tallies.get(who, ErrorCounts())} for name, tallies in files.items()}


def _words(tallies: dict[Who, ErrorCounts]) -> int:
    return sum(tally.words for tally in tallies.values())


def _with_words(files: Files, notes: list[str]) -> Files:
    kept = {name: tallies for name, tallies in files.items() if _words(tallies)}
    if not kept:
        raise ModelError("the reference has no words to score against")
    notes += [f"Not compared: {name} (its reference has no words)." for name in files if name not in kept]
    return kept


def _in_both(a: Files, b: Files, notes: list[str]) -> tuple[Files, Files]:
    names = [name for name in a if name in b]
    if not names:
        raise ModelError("A and B have no file in common; for two groups of visits, add --unpaired")
    notes += [f"Not compared: {name} (only one system has it)." for name in sorted(a.keys() ^ b.keys())]
    for name in names:
        if _words(a[name]) != _words(b[name]):
            raise ModelError(
                f"A and B were not scored on the same words of {name}; "
                "use one reference, and if only one has the patient's side, add --speaker doctor"
            )
    return {name: a[name] for name in names}, {name: b[name] for name in names}


def _unpaired_cautions(a: Files, b: Files) -> list[str]:
    first, second = ({who for tallies in files.values() for who in tallies} for files in (a, b))
    return ["A and B were not scored on the same speakers; see --speaker."] if first != second else []
