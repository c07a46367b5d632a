"""The `compare` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from hw.text.folding import harmless
from models.files import ModelError
from tools.cli.analysis import tables
from tools.cli.analysis.sides import compare_paths
from tools.cli.commands.score import Speaker
from tools.cli.common import AsJson, ReportFile, check_report, refuse_to_overwrite, say


def compare(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="REFERENCE A B",
            help="Files or folders. For two groups of visits, REFERENCE_A A REFERENCE_B B. "
            "Or two files that `score --json` printed.",
        ),
    ],
    unpaired: Annotated[
        bool, typer.Option("--unpaired", "--welch", help="A and B are different visits: use Welch's test.")
    ] = False,
    speaker: Speaker = None,
    as_json: AsJson = False,
    report: ReportFile = None,
) -> None:
    """Test whether one system makes fewer errors than another."""

    if not 2 <= len(paths) <= 4:
        raise ModelError(
            "give REFERENCE A B, or REFERENCE_A A REFERENCE_B B, or two files from `score --json`"
        )
    if report:
        check_report(report)
        refuse_to_overwrite(paths, [report])
    comparison, notes = compare_paths(paths, speaker, unpaired)
    if as_json:
        typer.echo(json.dumps(comparison.record() | {"notes": notes}))
    else:
        parts = (
            tables.as_text(tables.side_table(comparison)),
            "\n".join(tables.evidence(comparison)),
            comparison.verdict,
        )
        typer.echo("\n\n".join(filter(None, parts)))
    for note in notes:
        say(harmless(note))
    if report:
        from tools.cli.analysis.comparison_report import comparison_report  # matplotlib is slow to import

        comparison_report(comparison, notes).save(report)
        say(f"Wrote {report}.")
