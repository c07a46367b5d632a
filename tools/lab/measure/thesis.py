"""python -m tools.lab.measure.thesis [PART]...    Tries the findings of Gur's thesis on the shared corpus."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

import csv
import json
import random
import tempfile
from collections.abc import Iterator
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from scipy import stats

from daemon.asr.loader import DecoderModels
from daemon.protocol.events import json_line
from models.acoustic.network import AcousticModel
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge
from tools.cli.analysis.corpus.contrast import contrast
from tools.cli.analysis.corpus.texts import files_of, in_one_vocabulary, read_sentences
from tools.cli.commands.models import build, profile
from tools.cli.options import model_store
from tools.lab.measure.yardstick import SHARED, scorer, stage
from tools.lab.train.replays import STORED, replay, store_passes

CORPUS = SHARED / "corpus"
DIALOGUES = ["aci_dialogues", "mts_dialogues", "osce", "primock57"]
NOTES = ["aci_notes", "mts_notes"]
LEFT_OUT = {"notes-only": DIALOGUES, "without-osce": ["osce"]}


class ThesisPart(StrEnum):
    TEXTS = "texts"
    ADAPTING = "adapting"


def thesis(
    parts: Annotated[list[ThesisPart] | None, typer.Argument()] = None,
    passes: Annotated[
        Path | None, typer.Option(help="Holds dev's staged `office` recordings with their .passes.")
    ] = None,
    models: Annotated[Path, typer.Option(help="Keeps the language models between runs.")] = Path(
        "staged/models"
    ),
) -> None:
    """Print the figures that test the thesis's findings."""
    if ThesisPart.TEXTS in (parts or list(ThesisPart)):
        compare_texts()
    if ThesisPart.ADAPTING in (parts or list(ThesisPart)):
        staged = (stage("office", each, STORED / "office") for each in sorted(CORPUS.glob("dev/*.mp3")))
        wavs = sorted(passes.glob("*.wav")) if passes else store_passes(list(staged))
        if len(wavs) < 2:
            raise typer.BadParameter(f"{passes} must hold two staged recordings or more")
        compare_adapted(wavs, models)


def shuffled_files(*sources: str) -> list[Path]:
    files = [file for source in sources for file in files_of(CORPUS / "text" / source)]
    return random.Random(0).sample(files, len(files))


def pairs_of_texts() -> Iterator[list[tuple[str, list[list[str]]]]]:
    def text(name: str, files: list[Path], speaker: str | None = None) -> tuple[str, list[list[str]]]:
        return name, list(read_sentences(files, speaker))

    yield [text("all notes", shuffled_files(*NOTES)), text("all dialogues", shuffled_files(*DIALOGUES))]
    _, notes = aci_notes = text("ACI notes", shuffled_files("aci_notes"))
    _, talk = aci_talk = text("ACI dialogues", shuffled_files("aci_dialogues"))
    yield [aci_notes, aci_talk]
    as_long = int(np.searchsorted(np.cumsum([len(each) for each in talk]), sum(map(len, notes))))
    yield [aci_notes, ("ACI dialogues, cut to size", talk[:as_long])]
    osce, primock = shuffled_files("osce"), shuffled_files("primock57")
    for visits in (5, 50):
        doctors = text(f"doctors of {visits} osce visits", osce[:visits], "doctor")
        yield [doctors, text(f"of {visits} others", osce[-visits:], "doctor")]
        yield [doctors, text(f"of {visits} in PriMock57", primock[:visits], "doctor")]


def compare_texts() -> None:
    for pair in pairs_of_texts():
        found = contrast(*in_one_vocabulary(pair))
        welch = stats.ttest_ind(*(side.chunk_perplexities for side in found.sides), equal_var=False)
        print(f"KL {found.kl:.2f}, shuffled {found.chance:.2f}; the perplexities' Welch p {welch.pvalue:.2g}")
        for side in found.sides:
            print(
                f"  {side.name}: {side.words:,} words, "
                f"sampled KL {min(side.sampled_kl):.2f} to {max(side.sampled_kl):.2f}, "
                f"perplexity {side.perplexity:.1f} (median {np.median(side.chunk_perplexities):.1f})"
            )


def compare_adapted(wavs: list[Path], models: Path) -> None:
    pieces = AcousticModel(model_store(None), threads=1).pieces
    models.mkdir(parents=True, exist_ok=True)
    for name, without in LEFT_OUT.items():
        if not (model := models / f"{name}.npz").exists():
            build(CORPUS / "text", model, without)
        with tempfile.TemporaryDirectory() as scratch:
            clinic = ClinicFolder(Path(scratch))
            profile("train", [write_training_turns(clinic.path / "train.txt")], model, clinic.path)
            before, after = (
                caption(wavs, DecoderModels.of(Knowledge.of(clinic, doctor, model), pieces))
                for doctor in (None, "train")
            )
        score = scorer()["score"]
        wers = [[score([each])["wer"] for each in captioned] for captioned in (before, after)]
        for label, captioned, by_file in zip((name, "  adapted"), (before, after), wers, strict=True):
            pooled = score(captioned)
            print(f"{label}: WER {pooled['wer']} of {pooled['words']:,} words; by recording {by_file}")
        paired = stats.ttest_rel(wers[1], wers[0])
        low, high = paired.confidence_interval()
        print(
            f"  mean change {(low + high) / 2:+.2f} (95%: {low:+.2f} to {high:+.2f}), p {paired.pvalue:.2g}"
        )


def rows_of(tsv: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(tsv.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def write_training_turns(path: Path) -> Path:
    path.write_text(
        "".join(
            f"{speaker}: {' '.join(row['text'] for row in turn)}\n"
            for tsv in sorted(CORPUS.glob("train/*.tsv"))
            for speaker, turn in groupby(rows_of(tsv), lambda row: row["speaker"])
        )
    )
    return path


def caption(wavs: list[Path], words: DecoderModels) -> list[tuple[list[Any], list[Any]]]:
    """Each recording's reference and events, as the yardstick takes them."""
    return [
        (
            rows_of(wav.with_suffix(".tsv")),
            [json.loads(json_line(event)) for event in replay(wav, words.streaming_decoder())],
        )
        for wav in wavs
    ]


if __name__ == "__main__":
    typer.run(thesis)
