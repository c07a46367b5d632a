"""The `corpus` command."""

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from tools.cli.analysis.corpus import interpretation
from tools.cli.analysis.corpus.contrast import STEPS, contrast
from tools.cli.analysis.corpus.texts import files_of, in_one_vocabulary, read_sentences
from tools.cli.common import AsJson, ReportFile, check_report, refuse_to_overwrite, steps

JSON_FORMAT = 1


class CorpusSpeaker(StrEnum):
    DOCTOR = "doctor"
    PATIENT = "patient"


def corpus(
    a: Annotated[Path, typer.Argument(help="Transcripts or notes: a text file, or a folder of .txt.")],
    b: Annotated[Path, typer.Argument(help="The second collection, in the same form.")],
    speaker: Annotated[
        CorpusSpeaker | None,
        typer.Option(case_sensitive=False, help="Keep only this speaker's lines. A note is the doctor's."),
    ] = None,
    as_json: AsJson = False,
    report: ReportFile = None,
    seed: Annotated[int, typer.Option(min=0, help="The random seed for sampling and shuffling.")] = 0,
) -> None:
    """Measure how far two collections of text differ.

    The result shows whether a separate profile is worth making.
    """

    files = {path: files_of(path) for path in (a, b)}
    refuse_to_overwrite(files[a] + files[b], [report])
    if report:
        check_report(report)
    whose = f" ({speaker})" if speaker else ""
    texts = ((f"{path}{whose}", read_sentences(files[path], speaker)) for path in (a, b))
    words, bodies = in_one_vocabulary(texts)
    with steps("Comparing", STEPS) as step:
        found = contrast(words, bodies, seed, step)
    if as_json:
        figures: dict[str, Any] = {
            "format": JSON_FORMAT,
            "seed": seed,
            "differ": interpretation.differ(found),
            **asdict(found),
        }
        for each, side in zip(figures["sides"], found.sides, strict=True):
            each["perplexity"] = side.perplexity
        typer.echo(json.dumps(figures))
    else:
        typer.echo(interpretation.summary(found))
    if report:
        from tools.cli.analysis.corpus.page import write_page  # matplotlib is slow to import

        write_page(found, report)
