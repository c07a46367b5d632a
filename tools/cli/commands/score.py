"""The `score` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from hw.text.folding import harmless
from models.clinic.word_list import all_terms
from tools.cli import options
from tools.cli.analysis.kinds import misses_by_kind
from tools.cli.analysis.pairing import pair_up
from tools.cli.analysis.score_record import score_record
from tools.cli.analysis.scoring import Scope, score_pairs
from tools.cli.analysis.tables import score_paragraphs
from tools.cli.common import AsJson, ClinicDir, ReportFile, check_report, refuse_to_overwrite, say

ALIGNED_IN_A_REPORT, MOST_ALIGNED = 100_000, 1_000_000  # words

Speaker = Annotated[
    Scope | None,
    typer.Option(
        case_sensitive=False,
        show_default="each one that the transcript holds",
        help="Score one speaker alone, or all words whoever is said to have spoken them.",
    ),
]


def score(
    reference: Annotated[
        Path, typer.Argument(help="What was said: a corrected transcript, or a folder of them.")
    ],
    hypothesis: Annotated[
        Path, typer.Argument(help="What was written: a file, or a folder with the same names.")
    ],
    speaker: Speaker = None,
    aligned: Annotated[bool, typer.Option("--aligned", help="Also show the two, word against word.")] = False,
    as_json: AsJson = False,
    report: ReportFile = None,
    clinic_dir: ClinicDir = None,
) -> None:
    """Count a transcript's errors against a corrected one."""

    terms = all_terms(options.existing_clinic(clinic_dir))
    pairing = pair_up(reference, hypothesis)
    if report:
        check_report(report)
        refuse_to_overwrite([reference, hypothesis], [report])
    scores = score_pairs(
        pairing.pairs, speaker, MOST_ALIGNED if aligned else ALIGNED_IN_A_REPORT if report else 0
    )
    misses = misses_by_kind(scores.said, scores.confusions, terms)
    notes = [*pairing.notes, *scores.notes]
    if aligned and scores.room < 0:
        notes.append(f"Only the first {MOST_ALIGNED:,} words are shown aligned.")
    if as_json:
        typer.echo(json.dumps(score_record(scores, misses, pairing, aligned)))
    else:
        typer.echo("\n\n".join(score_paragraphs(scores, misses, aligned)))
    for note in notes:
        say(harmless(note))
    if report:
        from tools.cli.analysis.score_report import score_report  # matplotlib is slow to import

        score_report(scores, misses, f"{hypothesis} against {reference}", notes).save(report)
        say(f"Wrote {report}.")
